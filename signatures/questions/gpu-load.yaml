text: While it hangs, are the GPUs at 100% or at 0% in nvidia-smi?
effort: look
unless: {fact: captured}
answers:
  - value: busy
    label: The GPUs all stay at 100%
    given_by: [gpus-at-full-load]
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, gpu-p2p-broken, nvlink-fabric-fault, rdma-fault,
      cuda-graph-or-stream-deadlock, gpu-kernel-stuck, gpu-driver-bug, wrong-device-binding,
      endless-generation]
  - value: idle
    label: The GPUs all stay at 0%
    given_by: [gpus-idle]
    causes: [opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork,
      queue-or-pipe-deadlock, pool-worker-died, thread-deadlock, event-loop-stalled,
      download-stalled, stale-build-lock, stale-file-lock, waiting-for-input,
      logger-backend-blocked, rendezvous-unreachable, world-size-mismatch, port-in-use,
      proxy-intercepts-connection, cluster-resources-pending, dataset-blocked, storage-stall,
      dataloader-restart-deadlock, host-out-of-memory, slow-compilation, slow-not-stuck,
      running-on-cpu, runaway-computation, spawn-missing-main-guard, blocked-at-exit,
      wrong-network-interface, process-suspended]
  - value: mixed
    label: Some GPUs stay at 100%, and others at 0%
    given_by: [one-gpu-differs]
    causes: [slow-rank-timeout, rank-crashed, dataset-blocked, rank-conditional-collective,
      uneven-batches, gpu-out-of-memory, storage-stall, waiting-for-input, logger-backend-blocked,
      process-suspended]
  - value: varying
    label: Their load goes up and down
    causes: [output-is-buffered, slow-not-stuck, cpu-starvation, endless-generation]
