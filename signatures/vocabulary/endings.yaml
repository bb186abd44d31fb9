# How runs end, beyond a script's own last words.
lines:
  - means: time-limit
    pattern:
      - 'CANCELLED AT \S+ DUE TO TIME LIMIT'
      - 'job killed: walltime|TERM_RUNLIMIT|MaxRuntimeExceeded'
      - 'was active (?:on the node )?longer than (?:the )?specified deadline'
    examples: ['slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT 2026-01-05T13:20:00 DUE TO TIME LIMIT ***']
  - means: preemption
    pattern: 'CANCELLED AT \S+ DUE TO (?:PREEMPTION|JOB REQUEUE)|TERM_PREEMPT|Preempted by (?:a )?[Pp]od'
    examples: ['slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT 2026-01-05T13:20:00 DUE TO PREEMPTION ***']
  # A step alone is also cancelled by srun, when one of its tasks has failed.
  - means: cancellation
    pattern: '\*\*\* JOB [\d.]+ ON \S+ CANCELLED AT \S+ \*\*\*'
    examples: ['slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT 2026-01-05T13:20:00 ***']
    rejects: ['slurmstepd: error: *** STEP 7.0 ON node1 CANCELLED AT 2026-01-05T13:20:00 ***']
  - means: outside-signal
    pattern: 'Received (?:1|15|Signals\.SIG(?:TERM|HUP)) death signal|SignalException: Process \d+ got signal: (?:1|15)\b'
    examples: ['Received 15 death signal, shutting down workers']
    rejects: ['Received 2 death signal, shutting down workers']
  - means: ctrl-c
    pattern: 'KeyboardInterrupt|SignalException: Process \d+ got signal: 2\b'
    examples: [KeyboardInterrupt]
  - means: expired
    pattern: '(?i)timed? ?out|monitoredBarrier'
    examples: ['RuntimeError: Socket Timeout']
    rejects: ['RuntimeError: Connection closed by peer']
  - means: finish
    pattern: 'Application shutdown complete'
    examples: ['INFO:     Application shutdown complete.']
  # A server shuts down in the same words after its engine has died.
  - means: run-failed
    pattern: 'EngineDeadError|EngineCore encountered a fatal error|Engine core .{0,30}died unexpectedly|MQLLMEngine is already dead'
    examples: ['vllm.v1.engine.exceptions.EngineDeadError: EngineCore encountered an issue.']
  - means: folded
    pattern: '--local[-_]ranks[-_]filter[ =]\d'
    examples: ['+ torchrun --nproc_per_node=8 --local-ranks-filter 0 --tee 3 train.py']
  # Asked of the text before a symptom's match: what follows is named, and has not happened.
  - means: names-an-error
    pattern:
      - '(?i)\b(?:can|could|may|might) (?:\w+ )?(?:cause|lead to|result in|trigger)\b(?:(?!\. ).){0,80}$'
      - '(?i)\bif you (?:see|get|hit|encounter|run into|experience)\b(?:(?!\. ).){0,80}$'
      - '(?i)\b(?:to|will) (?:avoid|prevent)\b(?:(?!\. ).){0,50}$'
      - '(?i)\b(?:common|potential|possible) (?:root )?(?:causes|reasons)\b.{0,20}\(1\)'
    examples:
      - 'This can cause fd limit errors like `OSError: '
      - 'There are some potential root causes. (1) The process is '
    rejects: ['This can cause trouble. OSError: ']
