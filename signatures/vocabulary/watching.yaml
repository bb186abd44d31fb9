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

  # A trial that says this, and exits with 0, has not worked.
  - means: skips-work
    pattern:
      - '(?i)\bnothing (?:left )?to (?:do|train|run)|\bskip(?:ping|ped)? (?:the |all )?(?:training|run|job|work)\b|\btraining (?:is |was )?skipped'
      - '(?i)(?<![\w.,])(?:0|no) (?:training )?(?:samples|examples|batches|steps|data)\b(?! (?:skipped|dropped|failed|left))|\bdataset is empty'
      - '(?i)\b(?:training|run|job) (?:is |has |was )?already (?:finished|complete|done)'
    examples: ['No samples found, nothing to do', 'trained on 0 batches', 'Training is already complete']
    rejects: ['10 samples', '0 batches skipped']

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
    pattern: '^(?:thread-wait|queue-get|pool-wait|exiting)$'
    examples: [thread-wait]
  - means: waits-for-children  # or to other processes
    pattern: '^(?:child-wait|batch-wait|pool-wait|queue-get|thread-wait|exiting|compiling)$'
    examples: [child-wait]
  - means: takes-in-data  # a thread that wakes here may have been given some
    pattern: '^(?:network|download|file-io|saving)$'
    examples: [download]

  # Names of functions.
  - means: joins-threads  # its caller waits for the work of other threads, and for nothing else
    pattern: '(?:^|\.)(?:join|result|as_completed)$'
    examples: [Thread.join]

  # Names of threads, of tasks, and of the functions that they start in.
  - means: monitor
    pattern: '(?i)heart_?beat|(?:\b|_)(?:beat|pulse|ping|remind\w*|ticker|chatter)(?:\b|_)|monitor|watchdog|keep_?alive|telemetry|(?:report|log|sample|poll)_?(?:stats|status|usage|memory|gpu|health)'
    examples: [heartbeat, _monitor_gpus, 'Thread-1 (beat)', log_memory]
    rejects: [train, mapping, MainThread]

  # Paths.
  - means: routine-file  # it grows whether or not the job gets on
    pattern: '/triage-(?:hook-|[^/]*\.tar\.gz)|^/(?:dev|proc|sys|memfd:)|/(?:wandb|__pycache__|\.neptune)/|/ray/session_|(?i:heart_?beat|nccl[^/]*\.(?:log|txt)$)|_trace_rank_\d'
    examples: [/home/a/wandb/run-1/logs/debug-internal.log, /tmp/heartbeat.txt]
    rejects: [/home/a/train.log]

  # Source: one term of a test, as `ast.unparse` writes it, or a decorator.
  - means: rank-test
    pattern: '(?i)(?:rank|rank_id|process_index|procid|proc_id)(?:\([\w.=]*\)|''(?:\]|(?:, [^()]*)?\)))?\)?(?: % \S+)? (?:[=!]=|[<>]=?|in|not in) '
    unless: '(?i)(?:lora|low|matrix|tensor|svd|re|f|c)_?(?<!proc_)rank|rank\S* (?:[=!]= -1|> -1|>= 0|< 0)$|^''\w+'' (?:not )?in '
    examples: ['rank == 0', 'dist.get_rank() != 0', "int(os.environ['LOCAL_RANK']) == 0", 'args.local_rank in (-1, 0)', 'rank % 2 == 0', "os.environ.get('RANK', '0') == '0'"]
    rejects: ['args.local_rank != -1', 'lora_rank > 0', 'losses[rank] > 3', "'RANK' in os.environ"]
  - means: rank-test
    pattern: '(?i)^(?:\d+ [=!]= )?(?:[\w.]+[._])?(?:rank|process_index)(?:\(\))?(?: % \d+)?$'
    unless: '(?i)lora|low_rank'
    examples: [rank, '0 == self.global_rank', 'rank % 2']
    rejects: [config.lora_rank]
  - means: rank-test
    pattern: '(?i)(?:\b|_)is_(?:\w+_)?(?:main|master|chief|primary|leader|root|zero|rank_?0|(?:first|last)_(?:rank|stage))(?:_(?:process|rank|node|worker))?\b'
    examples: [accelerator.is_local_main_process, trainer.is_global_zero, 'self.is_world_process_zero()']
    rejects: ['threading.is_main_thread()']
  - means: rank-test
    pattern: '(?i)(?:\b|_)(?:(?:main|master)_(?:process|only)|rank_?(?:zero|0)_only|args\.should_save)\b'
    examples: [master_process, '@rank_zero_only', '@accelerator.on_main_process']
    rejects: ["__name__ == '__main__'"]

  # Source: names of variables, and what a loop calls.
  - means: counts-work
    pattern: '(?i)^(?:self\.)?_?(?:(?:global|train|cur|current|completed|micro)_)?(?:steps?|epoch|iter|iteration|batch|episode|update|shard|sample)(?:_(?:i|id|idx|index|num|no|count))?$'
    examples: [step, global_step, batch_idx, self.iteration]
    rejects: [i, batch_size]
  - means: counts-waiting
    pattern: '(?i)attempt|retr(?:y|ies)|(?:\b|_)tries|wait|poll|beat|elapsed|timeout|backoff|delay|spin|fail|error'
    examples: [attempt, n_tries, waited]
    rejects: [entries]
  - means: pauses
    pattern: '(?:\b|_)(?:sleep|wait)$'
    examples: [time.sleep]
  - means: reads-clock
    pattern: '\b(?:time|monotonic|perf_counter|now)\(\)'
    examples: ['time.time() < end']
