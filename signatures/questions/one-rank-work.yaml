text: Around where it stops, does one rank work alone, as under `if rank == 0`?
effort: known
only_if: {fact: distributed}
unless: {fact: odd-rank-enclosed-by}
answers:
  - value: 'yes'
    label: One rank evaluates, saves or prepares data alone there
    given_by: [work-on-rank-zero-only]
    causes: [rank-conditional-collective, slow-rank-timeout]
  - value: 'no'
    label: All ranks run the same code there
    usual: true
    causes: [slow-rank-timeout]
