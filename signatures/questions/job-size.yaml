text: How many GPUs does the job use?
effort: known
unless:
  any:
    - fact: distributed
    - fact: one-process
    - fact: works-on-one-gpu
    - fact: multi-node
answers:
  - value: one
    label: One GPU, or none
    causes: [opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork,
      queue-or-pipe-deadlock, pool-worker-died, thread-deadlock, event-loop-stalled,
      download-stalled, stale-build-lock, stale-file-lock, waiting-for-input,
      logger-backend-blocked, slow-not-stuck, slow-compilation, running-on-cpu, output-is-buffered,
      dataset-blocked, host-out-of-memory, runaway-computation, endless-generation,
      dataloader-restart-deadlock, spawn-missing-main-guard]
  - value: several
    label: Several GPUs in one machine
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, gpu-p2p-broken, nvlink-fabric-fault, rendezvous-unreachable,
      world-size-mismatch, port-in-use, wrong-device-binding, slow-rank-timeout, rank-crashed,
      sync-batchnorm-deadlock, cuda-graph-or-stream-deadlock, opencv-fork-deadlock,
      openmp-fork-deadlock, lock-inherited-by-fork, download-stalled, stale-build-lock,
      stale-file-lock, waiting-for-input, logger-backend-blocked, dataset-blocked,
      host-out-of-memory]
  - value: nodes
    label: Several machines
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, wrong-network-interface, rdma-fault, rendezvous-unreachable,
      world-size-mismatch, port-in-use, wrong-device-binding, slow-rank-timeout, rank-crashed,
      nvlink-fabric-fault]
