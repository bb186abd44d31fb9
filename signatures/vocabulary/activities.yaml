# What a thread can be doing. `says` completes "Rank 2 is ...". docs/entries.md defines the traits.
activities:
  collective: {says: 'in {operation}', needs_peers: true}
  backward: {says: in backward, needs_peers: true, traits: [step-work]}
  forward-sync: {says: in a collective of forward, needs_peers: true}
  send-recv: {says: 'in {operation}', needs_peers: true, traits: [pairwise]}
  pipeline-wait: {says: in an exchange between pipeline stages, needs_peers: true, traits: [pairwise]}
  gathering-state: {says: in a gather of sharded state, needs_peers: true}
  rendezvous: {says: in start-up rendezvous, needs_peers: true, traits: [joins]}
  teardown: {says: in process-group teardown, needs_peers: true}
  device-wait: {says: waiting for a result from the GPU, needs_peers: true, traits: [on-device]}
  compiled-call: {says: in a compiled JAX function, needs_peers: true, generic: true, traits: [step-work]}
  batch-wait: {says: waiting for a batch, traits: [waits-for-loader]}
  loader-shutdown: {says: shutting down its DataLoader workers, at_rest: true}
  pool-wait: {says: waiting for a pool's result, at_rest: true, traits: [waits-for-pool]}
  child-wait: {says: waiting for a child process, at_rest: true, traits: [waits-for-child]}
  file-lock: {says: waiting for a file lock, at_rest: true, traits: [polls], kernel_waits: [file-lock]}
  build-lock: {says: waiting for a build lock, at_rest: true}
  compiling: {says: compiling, at_rest: true, traits: [traces-steps]}
  logging: {says: waiting on a logging service, at_rest: true}
  download: {says: downloading, at_rest: true}
  input: {says: waiting for keyboard input, at_rest: true, kernel_waits: [terminal]}
  exiting: {says: exiting, at_rest: true, traits: [exits]}
  saving: {says: writing a checkpoint, at_rest: true}
  scheduling: {says: waiting for the cluster, at_rest: true}
  event-loop: {says: idle in its asyncio event loop, traits: [idles]}
  lock: {says: waiting for a lock, generic: true, traits: [lock, blocked, inherited-hang]}
  thread-wait: {says: waiting for a thread or an event, generic: true, traits: [blocked]}
  queue-get: {says: waiting on an empty queue, generic: true}
  queue-put: {says: writing to a full queue or pipe, generic: true}
  network: {says: waiting on the network, generic: true}
  file-io: {says: in file I/O, generic: true, kernel_waits: [storage]}
  printing: {says: writing its output, generic: true, kernel_waits: [output]}
  sleep: {says: sleeping, generic: true, traits: [polls, sleeps], kernel_waits: [sleep]}
  thread-pool: {says: in a native thread pool, generic: true, traits: [inherited-hang]}
  # Where no frame says more.
  computing: {says: computing, generic: true, traits: [step-work]}
  own-code: {says: blocked in its own code, generic: true, traits: [blocked]}
  library-call: {says: 'in {call}', generic: true}
  may-spin: {says: computing or waiting for the GPU, needs_peers: true, traits: [on-device, guessed]}
