text: Does it run with num_workers=0 in the DataLoader?
effort: rerun
answers:
  - value: 'yes'
    label: It runs without loader workers
    given_by: [only-with-workers]
    causes: [opencv-fork-deadlock, openmp-fork-deadlock, lock-inherited-by-fork,
      dataloader-restart-deadlock, dataloader-worker-crash, shared-memory-exhausted,
      spawn-missing-main-guard, gpu-runtime-before-fork, cpu-starvation, host-out-of-memory]
  - value: 'no'
    label: It stops without loader workers too
    given_by: [also-without-workers]
    usual: true
    causes: [host-out-of-memory, openmp-fork-deadlock, lock-inherited-by-fork]
