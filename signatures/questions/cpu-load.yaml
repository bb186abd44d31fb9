text: While it hangs, what do its processes do in top?
effort: look
unless:
  any:
    - fact: dumped
    - fact: distributed
    - fact: run-end
answers:
  - value: busy
    label: At least one process keeps a core busy
    given_by: [cpu-at-full-load]
    causes: [slow-not-stuck, slow-compilation, running-on-cpu, output-is-buffered, dataset-blocked,
      runaway-computation, endless-generation, cpu-starvation, gpu-kernel-stuck, gpu-p2p-broken,
      gpu-driver-bug]
  - value: asleep
    label: All processes sleep, at 0%
    causes: [opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork,
      queue-or-pipe-deadlock, pool-worker-died, thread-deadlock, event-loop-stalled,
      download-stalled, stale-build-lock, stale-file-lock, waiting-for-input,
      logger-backend-blocked, dataloader-restart-deadlock, blocked-at-exit,
      cluster-resources-pending, rendezvous-unreachable, world-size-mismatch,
      sync-batchnorm-deadlock, proxy-intercepts-connection, dataset-blocked]
  - value: disk
    label: A process stays in state D
    given_by: [said-to-be-in-disk-sleep]
    causes: [storage-stall, host-out-of-memory, gpu-driver-bug]
  - value: stopped
    label: A process is in state T
    causes: [process-suspended]
