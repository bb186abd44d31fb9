text: Does it run on one GPU, as a single process?
effort: rerun
only_if: {fact: distributed}
unless: {tried: run-on-one-gpu}
answers:
  - value: 'yes'
    label: It runs on one GPU
    given_by: [works-on-one-gpu]
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, wrong-network-interface, rdma-fault, gpu-p2p-broken, nvlink-fabric-fault,
      rendezvous-unreachable, world-size-mismatch, port-in-use, wrong-device-binding,
      slow-rank-timeout, sync-batchnorm-deadlock, cuda-graph-or-stream-deadlock]
  - value: 'no'
    label: It stops or fails on one GPU too
    causes: [opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork,
      queue-or-pipe-deadlock, pool-worker-died, thread-deadlock, event-loop-stalled, slow-not-stuck,
      slow-compilation, running-on-cpu, output-is-buffered, download-stalled, stale-build-lock,
      waiting-for-input, logger-backend-blocked, dataset-blocked, dataloader-restart-deadlock,
      storage-stall, runaway-computation, endless-generation, disk-full, spawn-missing-main-guard,
      rank-crashed]
