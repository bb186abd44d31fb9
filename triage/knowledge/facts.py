"""Every fact that the analysis states or reads. docs/entries.md has the same table.

Entries may also use the `means` of any vocabulary rule as a fact.
"""

from __future__ import annotations

from enum import StrEnum


class Fact(StrEnum):
    """A fact's name, with its meaning and the type of its value, if it has one."""

    meaning: str
    value_type: type[str] | type[int] | None

    def __new__(
        cls, name: str, meaning: str = "", value_type: type[str] | type[int] | None = None
    ) -> Fact:
        member = str.__new__(cls, name)
        member._value_, member.meaning, member.value_type = name, meaning, value_type
        return member

    # The job's shape, and what was collected.
    DISTRIBUTED = "distributed", "The job has several ranks."
    MULTI_NODE = "multi-node", "It spans several nodes."
    WORLD_SIZE = "world-size", "The number of ranks.", int
    NODE_COUNT = "node-count", "The number of nodes.", int
    PYTORCH_VERSION = "pytorch-version", "PyTorch's release.", str
    NCCL_VARIABLE = "nccl-variable", "One of NCCL's variables is set, to the value.", str
    DUMPED = "dumped", "Stacks were taken from a live process."
    CAPTURED = "captured", "The input holds a capture's bundle."
    RECORDED = "recorded", "The input holds flight-recorder dumps."
    ONE_RAS_REPORT = "one-ras-report", "It holds a single report of NCCL's RAS subsystem."

    # How far it got.
    PHASE = (
        "phase",
        "`startup`, `checkpoint-load`, `epoch-start`, `training`, `epoch-end`, `validation`,"
        " `saving` or `serving`.",
        str,
    )
    STEPPED = "stepped", "A training step was logged."
    ENDING = (
        "ending",
        "`finished`, `crashed`, `interrupted`, `timed-out` or `stops`; or, where something outside"
        " ended the run, `ended-working`, `ended-stalled` or just `ended`.",
        str,
    )
    HUNG_AFTER_FAILURE = "hung-after-failure", "A process failed, and the job lived on in silence."
    FINISHED = "finished", "The run came to its end."
    RUN_END = "run-end", "A launcher, a scheduler or a signal ended the run."
    TOLD_TO_STOP = "told-to-stop", "A launcher or a scheduler signalled its processes."
    STOPPED_MID_EPOCH = (
        "stopped-mid-epoch",
        "The last step, and one logging interval more, is under 70% of the epoch.",
    )
    SILENT_BEFORE_END = (
        "silent-before-end",
        "The minutes, over thirty, for which the output had stopped when the job was ended.",
        int,
    )
    RANKS_DIFFER_IN_STEPS = "ranks-differ-in-steps", "The ranks' last logged steps differ."
    RANKS_DIFFER_IN_TOTALS = "ranks-differ-in-totals", "Their loaders' lengths differ."
    PROGRESS_LASTS_AS_LONG_AS_TIMEOUT = (
        "progress-lasts-as-long-as-timeout",
        "A progress bar ran for about the length of the timeout.",
    )

    # Timeouts. A flight recorder's unfinished operations count for the last five.
    TIMED_OUT = "timed-out", "A collective timed out."
    RANKS_SILENT = "ranks-silent", "Some ranks did not report the timeout."
    ONLY_RANK_ZERO_TIMED_OUT = "only-rank-zero-timed-out", "Only rank 0 did."
    TIMEOUT_IN_FIRST_COLLECTIVES = (
        "timeout-in-first-collectives",
        "The unfinished operation's sequence number is at most 10.",
    )
    TIMEOUT_AFTER_MANY_COLLECTIVES = "timeout-after-many-collectives", "It is at least 100."
    TIMEOUTS_DIFFER_IN_SEQUENCE = (
        "timeouts-differ-in-sequence",
        "Ranks stopped at sequence numbers that are 1 to 10 apart.",
    )
    TIMEOUT_IN_BARRIER = "timeout-in-barrier", "The unfinished operation is a barrier."
    TIMEOUT_IN_SEND_RECV = "timeout-in-send-recv", "It is a send or a receive."

    # Who waits for whom.
    ALL_RANKS_SAME_COLLECTIVE = (
        "all-ranks-same-collective",
        "Every rank waits in one operation, which is the value.",
        str,
    )
    RANKS_IN_DIFFERENT_COLLECTIVES = (
        "ranks-in-different-collectives",
        "The ranks wait in different operations, or at different places.",
    )
    RANKS_WAIT_IN_DIFFERENT_GROUPS = (
        "ranks-wait-in-different-groups",
        "Two process groups wait for each other.",
    )
    RANKS_WAIT_FOR_EACH_OTHERS_SENDS = (
        "ranks-wait-for-each-others-sends",
        "The recorded sends and receives form a cycle.",
    )
    RANKS_MISSING_AT_RENDEZVOUS = (
        "ranks-missing-at-rendezvous",
        "Every rank that was seen waits to join, and the world size expects more.",
    )
    RANKS_DIFFER_IN_SIZE = "ranks-differ-in-size", "One operation, with very different sizes."
    RANKS_DIFFER_IN_SHAPE = "ranks-differ-in-shape", "One operation, with other differing shapes."
    RANKS_SPLIT_INSIDE_STEP = "ranks-split-inside-step", "Both sides are in forward or backward."
    RANKS_PART_WITHIN_ONE_CALL = (
        "ranks-part-within-one-call",
        "The ranks differ only inside a helper that the loop called on all of them.",
    )
    ODD_RANK_LEFT_STEP = "odd-rank-left-step", "Only the other ranks are in a training step."
    ODD_RANK_STILL_IN_STEP = "odd-rank-still-in-step", "Only the odd rank is."
    ODD_RANK_IS_ZERO = "odd-rank-is-zero", "Rank 0 went its own way."
    ODD_RANK_NOT_ZERO = "odd-rank-not-zero", "Another rank did."
    ODD_RANK_LEFT_LOOP = (
        "odd-rank-left-loop",
        "It has returned from the function in which the others train; the value counts the calls"
        " that it has left.",
        int,
    )
    ODD_RANK_IN_EXTRA_CALL = (
        "odd-rank-in-extra-call",
        "It is in a call, made earlier in the same function, that the others have skipped.",
    )
    ODD_RANK_ENCLOSED_BY = (
        "odd-rank-enclosed-by",
        "What encloses its line and not the others': `rank-test`, `test`, `except`, `finally` or"
        " `after-loop`.",
        str,
    )
    RANK_AHEAD = "rank-ahead", "One rank entered a collective that no other has entered."
    RANK_BEHIND = "rank-behind", "A rank has not entered the collective that others wait in."
    RANK_COMPLETED_LESS = "rank-completed-less", "A rank enqueues, but has stopped completing."
    RANKS_WAIT_FOR_ABSENT_RANK = (
        "ranks-wait-for-absent-rank",
        "All ranks but one wait, or all but a few of which nothing is seen.",
    )
    NODE_SILENT = "node-silent", "Whole nodes printed nothing, while all other ranks waited."
    RANK_GONE = "rank-gone", "A rank's process has ended, or does not answer NCCL."
    THREADS_SHARE_COLLECTIVES = (
        "threads-share-collectives",
        "Two threads of one rank wait for other ranks.",
    )

    # Failures that are not consequences of another's.
    RANK_RAISED = "rank-raised", "Some ranks raised an exception."
    ALL_RANKS_RAISED = "all-ranks-raised", "Every rank did."
    RANK_EXITED = "rank-exited", "A rank exited with an error code, and no traceback."
    RANK_KILLED_BY_SIGNAL = "rank-killed-by-signal", "The name of the signal that ended one.", str
    SUSPECT_REPORTS_PROGRESS = (
        "suspect-reports-progress",
        "The log ends with the suspect counting through some work.",
    )
    SUSPECT_ENDED_BY_LAUNCHER = "suspect-ended-by-launcher", "The launcher had to terminate it."

    # Stacks.
    PROCESS_BLOCKED = "process-blocked", "Stacks show a job that is stuck."
    STACKS_STILL = "stacks-still", "Nothing moved between two rounds of dumps."
    STACKS_MOVING = "stacks-moving", "The job as a whole makes progress."
    SUSPECT_OUTSIDE_COLLECTIVES = (
        "suspect-outside-collectives",
        "The rank that is waited for waits for no other.",
    )
    SUSPECT_BUSY = "suspect-busy", "That rank is running."
    SUSPECT_MOVING = "suspect-moving", "The stack where the waiting ends changed between dumps."
    SUSPECT_COUNTING = "suspect-counting", "A loop counter in that stack rose."
    WORKERS_ALL_IDLE = "workers-all-idle", "A process waits for a batch, and its workers are idle."
    WORKERS_ALL_STUCK = "workers-all-stuck", "Its workers all stand in one place."
    ONE_WORKER_STUCK = "one-worker-stuck", "Only some of them are busy."
    POOL_WORKERS_ALL_IDLE = "pool-workers-all-idle", "It waits for a pool whose workers are idle."
    THREADS_WAIT_FOR_LOCKS = (
        "threads-wait-for-locks",
        "Several threads are blocked in the user's code.",
    )
    FORKED_CHILD_WAITS_ALONE = (
        "forked-child-waits-alone",
        "A forked child is blocked; the value is its activity.",
        str,
    )
    PROCESS_STATE = "process-state", "A process is in state `D`, `T` or `Z`.", str

    # What a capture measured.
    KERNEL_WAIT = (
        "kernel-wait",
        "What a process slept on at every look: `storage`, `file-lock`, `output`, `pipe-write`,"
        " `terminal` and so on.",
        str,
    )
    AWAITED_CHILD_WAITS = (
        "awaited-child-waits",
        "The same, for a child whose parent waits for it to end.",
        str,
    )
    HOLDS_FILE_LOCK = "holds-file-lock", "A process of the job holds a lock on a file."
    EXHAUSTED = "exhausted", "`shm`, `disk`, `memory` or `descriptors` is used up.", str
    PLENTIFUL = "plentiful", "One of those is under half used on every node.", str
    CPUS_CROWDED = "cpus-crowded", "Over four processes for each allowed CPU are runnable."
    GPU_UNRESPONSIVE = "gpu-unresponsive", "nvidia-smi gave no answer."
    PROGRESS = (
        "progress",
        "What advanced during the capture: `batches`, `steps`, `collectives`, `log`, `file`,"
        " `counters` or `event-loop`.",
        str,
    )
    BATCHES_FLOWING = "batches-flowing", "That progress is of a kind that takes every rank."
    COMMAND_ENDED = "command-ended", "The command's exit status, negative for a signal.", int
    NO_STACKS = "no-stacks", "Why no stack could be read, such as `denied`.", str
    HOST_UNREACHABLE = "host-unreachable", "A node did not answer the capture."

    # What an experiment measured.
    FIX_WORKED = "fix-worked", "The id of a fix under which the job got past its stall.", str
    FIX_FAILED = "fix-failed", "The id of one under which it did not.", str
    DOCTOR = "doctor", "A finding of `triage doctor`; docs/experiments.md lists them.", str

    # What the reporter says.
    SAYS_STUCK = "says-stuck", "The reporter says that the job is stuck."
    PLAINLY_STUCK = "plainly-stuck", "The reporter says so in words that can mean nothing else."
    SAYS_KILLED = "says-killed", "The reporter says that it was killed."
    SAYS_TIMEOUT = "says-timeout", "The reporter says that it timed out."
    ASKS_FOR_A_CHANGE = "asks-for-a-change", "A sentence is a request, not a report."
