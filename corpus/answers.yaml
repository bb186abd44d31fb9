# What the owner of each lab job would answer, model-labelled from the scenario's summary.
# The jobs ran without GPUs, so nothing answers gpu-load. `null` is "I cannot tell".
usual:
  after-upgrade: 'no'
  branching: 'no'
  earlier-run: 'no'
  unequal-batches: 'no'
  one-rank-work: 'no'
  outside-service: 'no'
  own-concurrency: 'no'
  ram-full: 'no'
  same-step: 'yes'
  still-writing: 'no'
scenarios:
  accelerate-main-gather: {job-size: several, stops-when: boundary, one-gpu: 'yes', one-rank-work: 'yes'}
  accelerate-retry-forever: {job-size: several, stops-when: middle, one-gpu: 'no', no-workers: 'no'}
  best-model-broadcast: {job-size: several, stops-when: boundary, one-gpu: 'yes', one-rank-work: 'yes'}
  cache-lock-held: {job-size: several, stops-when: start, earlier-run: 'yes'}
  cache-outgrows-memory: {job-size: several, stops-when: middle, ram-full: 'yes'}
  crash-before-joining: {job-size: several, stops-when: start}
  crash-into-finally: {job-size: several, stops-when: middle, one-gpu: 'no'}
  debug-mode-segfault: {job-size: several, stops-when: start}
  eight-ranks-label-retry: {job-size: several, stops-when: middle, one-gpu: 'no', no-workers: 'no'}
  ema-lock-order: {job-size: one, stops-when: middle, own-concurrency: 'yes', cpu-load: asleep, same-step: null}
  empty-boxes: {job-size: several, stops-when: middle, one-gpu: 'yes', branching: 'yes'}
  filtered-shards: {job-size: several, stops-when: boundary, one-gpu: 'yes', unequal-batches: 'yes'}
  first-step-compiles: {job-size: one, stops-when: start, cpu-load: busy, still-writing: 'yes'}
  fork-during-refresh: {job-size: several, stops-when: boundary, own-concurrency: 'yes', no-workers: 'yes'}
  fsdp-save-on-zero: {job-size: several, stops-when: boundary, one-gpu: 'yes', one-rank-work: 'yes'}
  generate-stops-early: {job-size: several, stops-when: middle, one-gpu: 'yes', branching: 'yes'}
  groups-out-of-order: {job-size: several, stops-when: middle, one-gpu: 'yes'}
  idle-expert: {job-size: several, stops-when: middle, branching: 'yes'}
  lightning-iterable: {job-size: several, stops-when: boundary, one-gpu: 'yes', unequal-batches: 'yes'}
  lightning-sync-on-zero: {job-size: several, stops-when: boundary, one-gpu: 'yes', one-rank-work: 'yes'}
  local-early-stop: {job-size: several, stops-when: boundary, one-gpu: 'yes', unequal-batches: 'yes'}
  meter-relocks: {job-size: several, stops-when: middle}
  pipeline-both-receive: {job-size: several, stops-when: start}
  silent-fuse-mount: {job-size: several, stops-when: middle, one-gpu: 'no', cpu-load: disk}
  streamed-files: {job-size: several, stops-when: middle, one-gpu: 'yes', unequal-batches: 'yes'}
  token-budget-batches: {job-size: several, stops-when: boundary, one-gpu: 'yes', unequal-batches: 'yes'}
  tracker-never-answers: {job-size: several, stops-when: middle, one-gpu: 'no', outside-service: 'yes', one-rank-work: 'yes'}
  trainer-callback-barrier: {job-size: several, stops-when: middle, one-gpu: 'yes', one-rank-work: 'yes'}
  weights-download-stops: {job-size: several, stops-when: start, one-gpu: 'no', outside-service: 'yes', one-rank-work: 'yes'}
