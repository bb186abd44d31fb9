text: Can a rank skip a batch or a part of the model, depending on its data?
effort: known
only_if: {fact: distributed}
answers:
  - value: 'yes'
    label: A rank's path depends on its data
    given_by: [conditional-modules, batch-is-skipped, mixture-of-experts]
    causes: [data-dependent-graph]
  - value: 'no'
    label: Every rank runs the whole model on every batch
    usual: true
