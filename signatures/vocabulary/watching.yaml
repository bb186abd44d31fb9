# What `triage capture` and `triage run` ask of a live job's output, names and source.
lines:
  # What changes in a line while a job stands still. Any other number may be a count of work done.
  # These rules are joined into one pattern, so a flag covers a group: (?i:...).
  - means: incidental  # clocks
    pattern: '\d+:\d\d(?::\d\d)?(?:[.,]\d+)?|\b1\d{9}\.\d+|^\[ *\d+\.\d+\]'
    examples: ['10:00:07,113', '1767225600.25', '[  904.000000]']
  - means: incidental  # durations and rates
    pattern: '(?<![\d.])(?:\d+(?:\.\d+)?|\?) ?(?i:(?:(?-i:[mun]?s|m|h)|secs?|seconds?|min(?:ute)?s?|hours?)(?:/[a-z]+)?(?![a-z])|[a-z]+/s\b)'
    examples: ['after 12.5 s', '9.9it/s', '3 minutes']
    rejects: ['12M tokens', '12 samples']
  - means: incidental
    pattern: '(?i:\b(?:attempt|retry|retries|try|tries|pid|elapsed|waited)[ :=#]+\d+(?:\.\d+)?)'
    examples: ['attempt 7', 'try=3']
  - means: incidental
    pattern: '(?i:(?:PoolWorker|Process|Thread)-\d+|\b0x[0-9a-f]+)'
    examples: ['SpawnPoolWorker-12', 'at 0x7f3a']
  - means: incidental  # spinners
    pattern: '[\u2800-\u28ff]|(?<!\S)[-\\|/](?!\S)|\.{2,}|\.$'
    examples: ['loading ...', 'loading /']

  # Lines that come again and again.
  - means: tells-of-wait
    pattern: '(?i)\b(?:waiting|retry(?:ing)?|trying again|timed out|not acquired)\b'
    examples: ['Waiting in store based barrier']
    rejects: [tick]
  - means: tells-of-failure
    pattern: 'Traceback \(most|\wError\b|(?i:\b(?:failed|cannot|unable|refused|not ready|busy|lock(?:ed)?)\b)'
    examples: ['Connection refused', 'RuntimeError:']
    rejects: [tick]
  - means: counting-bar
    pattern: '(?:%\||[━█#=]{3}).{0,300}\b\d+/\d+\b'
    examples: [' 21%|##   | 21/100']

  # Names of programs.
  - means: remote-client  # its work is done where it cannot be seen
    pattern: '^(?:srun|ssh|pdsh|docker|podman|kubectl)$'
    examples: [ssh]
    rejects: [sshd]
  - means: shell
    pattern: '^(?:sh|bash|dash|zsh)$'
    examples: [bash]

  # Names of activities: a main thread that does this leaves the work to other threads.
  - means: waits-for-threads
    pattern: '^(?:thread-wait|queue-get|pool-wait)$'
    examples: [thread-wait]
