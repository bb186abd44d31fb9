text: Does it run on the GPUs of one machine?
effort: rerun
only_if: {fact: multi-node}
answers:
  - value: 'yes'
    label: It runs on one machine
    given_by: [works-on-one-node]
    causes: [wrong-network-interface, rdma-fault, rendezvous-unreachable, world-size-mismatch,
      proxy-intercepts-connection]
  - value: 'no'
    label: It stops on one machine too
    causes: [uneven-batches, rank-conditional-collective, data-dependent-graph, collective-mismatch,
      send-recv-order, gpu-p2p-broken, nvlink-fabric-fault, opencv-fork-deadlock,
      openmp-fork-deadlock, lock-inherited-by-fork, queue-or-pipe-deadlock, pool-worker-died,
      thread-deadlock, event-loop-stalled, dataset-blocked, wrong-device-binding, rank-crashed]
