text: Does it stop at the same step each time?
effort: known
only_if:
  any:
    - fact: stepped
    - fact: said-mid-run
answers:
  - value: 'yes'
    label: It stops at the same step each time
    given_by: [stops-at-the-same-step]
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, slow-rank-timeout, dataset-blocked, runaway-computation, endless-generation,
      blocked-at-exit, waiting-for-input, slow-not-stuck, slow-compilation, openmp-fork-deadlock,
      rank-crashed]
  - value: 'no'
    label: It stops at different steps, or only in some runs
    given_by: [happens-at-random]
    causes: [gpu-hardware-fault, gpu-driver-bug, rdma-fault, storage-stall, thread-deadlock,
      lock-inherited-by-fork, dataloader-restart-deadlock, cuda-graph-or-stream-deadlock,
      display-server-on-gpu, process-suspended, killed-from-outside, data-dependent-graph,
      dataset-blocked, rank-crashed]
