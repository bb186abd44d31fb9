text: Can the ranks get different numbers of batches, through streaming, filtering or stopping early?
effort: known
only_if: {fact: distributed}
answers:
  - value: 'yes'
    label: The ranks can get different numbers of batches
    given_by: [ranks-have-unequal-data, iterable-dataset-on-several-ranks]
    causes: [uneven-batches]
  - value: 'no'
    label: Every rank gets the same number of batches
    usual: true
