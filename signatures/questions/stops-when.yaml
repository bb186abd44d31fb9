text: When does it stop?
effort: known
unless:
  any:
    - fact: phase
    - fact: stepped
    - fact: dumped
    - fact: said-at-startup
    - fact: said-before-first-step
    - fact: said-at-epoch-end
    - fact: said-mid-run
    - fact: said-in-evaluation
    - fact: said-in-saving
    - fact: said-at-exit
answers:
  - value: start
    label: Before the first step is done
    causes: [wrong-network-interface, rdma-fault, gpu-p2p-broken, nvlink-fabric-fault,
      rendezvous-unreachable, world-size-mismatch, port-in-use, wrong-device-binding,
      slow-not-stuck, slow-compilation, running-on-cpu, output-is-buffered, download-stalled,
      stale-build-lock, stale-file-lock, waiting-for-input, cluster-resources-pending,
      proxy-intercepts-connection, spawn-missing-main-guard, gpu-runtime-before-fork,
      opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork, dataset-blocked,
      send-recv-order, slow-rank-timeout, library-version-bug, host-out-of-memory]
  - value: middle
    label: In the middle of an epoch
    causes: [data-dependent-graph, dataset-blocked, rank-crashed, gpu-hardware-fault,
      cuda-kernel-error, gpu-out-of-memory, host-out-of-memory, killed-from-outside, rdma-fault,
      thread-deadlock, runaway-computation, endless-generation, library-version-bug]
  - value: boundary
    label: Between epochs, in evaluation or in saving
    causes: [uneven-batches, rank-conditional-collective, slow-rank-timeout,
      dataloader-restart-deadlock, collective-mismatch, disk-full, host-out-of-memory,
      opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork]
  - value: exit
    label: After its work is done
    causes: [blocked-at-exit, logger-backend-blocked, queue-or-pipe-deadlock,
      rank-conditional-collective, uneven-batches]
