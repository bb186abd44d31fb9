text: Does your own code start processes, pools or threads, beside the DataLoader's?
effort: known
unless:
  any:
    - fact: dumped
    - fact: child-processes
answers:
  - value: 'yes'
    label: The code starts processes or threads of its own
    causes: [queue-or-pipe-deadlock, pool-worker-died, thread-deadlock, event-loop-stalled,
      lock-inherited-by-fork, openmp-fork-deadlock, blocked-at-exit, spawn-missing-main-guard]
  - value: 'no'
    label: The code starts no processes or threads of its own
    usual: true
    causes: [openmp-fork-deadlock, spawn-missing-main-guard]
