"""What `triage run` costs a job: `python -m tests.benchmark.watching`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from triage.capture.stacks.hooked import HOOK

MB = 2**20
HOOK_TARGET_MS, RELAY_TARGET_MB = 5, 100
WRITER = """
import os, sys
block = b"".join(b"epoch 0 step %d loss 0.5\\n" % n for n in range(2048))
for _ in range(int(sys.argv[1]) // len(block)):
    os.write(1, block)
"""


def cpu_ms(env):
    process = subprocess.Popen([sys.executable, "-c", "pass"], env=env)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def hook_cost(runs, folder):
    """The median CPU time that the hook adds to one Python process, from start to exit."""
    bare = os.environ | {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
    bare.pop("PYTHONDONTWRITEBYTECODE", None)
    hooked = bare | {"PYTHONPATH": HOOK, "TRIAGE_HOOK_FOLDER": f"{folder}/hook"}
    check = "import os; assert os.listdir(os.environ['TRIAGE_HOOK_FOLDER'])"
    subprocess.run([sys.executable, "-c", check], env=hooked, check=True)
    pairs = [(cpu_ms(hooked), cpu_ms(bare)) for _ in range(runs)]
    return [statistics.median(side) for side in zip(*pairs, strict=True)]


def throughput(before, size):
    """Megabytes a second, from the first byte to the last."""
    command = [*before, sys.executable, "-c", WRITER, str(size)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
        total, started = len(process.stdout.read(1)), time.monotonic()
        while data := process.stdout.read(MB):
            total += len(data)
            ended = time.monotonic()
    assert total > 0.99 * size
    return total / MB / (ended - started)


def measure(runs=5):
    """Print two rows of the benchmark's table. Yields whether each met its target."""
    with tempfile.TemporaryDirectory() as folder:
        hooked, bare = hook_cost(runs * 20, folder)
    yield (met := hooked - bare < HOOK_TARGET_MS)
    print(
        f"| Python's start with the hook | {hooked:.1f} ms | `python -c pass`: {bare:.1f} ms"
        f" | {hooked / bare:.2f} | | {HOOK_TARGET_MS} ms more{'' if met else ' (missed)'} |"
    )
    watcher = [sys.executable, "-m", "triage", "run", "--"]
    pairs = [(throughput(watcher, 512 * MB), throughput([], 512 * MB)) for _ in range(runs)]
    ours, direct = (statistics.median(side) for side in zip(*pairs, strict=True))
    yield (met := ours >= RELAY_TARGET_MB)
    print(
        f"| Output through `triage run` | {ours:,.0f} MB/s | a plain pipe: {direct:,.0f} MB/s"
        f" | {direct / ours:.1f} | | {RELAY_TARGET_MB} MB/s{'' if met else ' (missed)'} |"
    )


if __name__ == "__main__":
    sys.exit(0 if all(list(measure())) else 1)
