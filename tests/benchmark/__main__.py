"""Measure `triage` beside its baselines: `python -m tests.benchmark`. Needs ripgrep."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmark import watching
from tests.benchmark.synthetic import write_dumps, write_log, write_tracebacks, write_traces

MB = 2**20
CULPRIT = 1
TRIAGE = str(Path(sys.executable).with_name("triage"))
RIPGREP = ["rg", "--no-unicode", "-c", "-f", str(Path(__file__).with_name("baseline-patterns.txt"))]
UNPICKLE = """
import pathlib, pickle, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    with path.open("rb") as file:
        pickle.load(file)
"""


class Cost(NamedTuple):
    seconds: float  # of CPU, user and system
    megabytes: float


def run(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    peak = usage.ru_maxrss / (MB if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak)


def check_answer(path):
    """A fast wrong answer is no result. This run also warms the caches."""
    done = subprocess.run([TRIAGE, path, "--json"], capture_output=True, check=True)
    report = json.loads(done.stdout)
    if [CULPRIT] not in (report["silent_ranks"], report["suspect_ranks"]):
        raise SystemExit(f"{path}: the report does not single out rank {CULPRIT}")


def compare(title, path, baseline_name, baseline, runs, target, memory=None):
    """Print one row of the table, from runs that take turns. Returns whether it met its target."""
    check_answer(path)
    pairs = [(run([TRIAGE, path]), run(baseline)) for _ in range(runs)]
    ours, theirs = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    peak = max(cost.megabytes for cost, _ in pairs)
    met = ours <= target * theirs and (memory is None or peak <= memory)
    goal = f"{target:g}" + (f", {memory} MB" if memory else "") + ("" if met else " (missed)")
    print(
        f"| {title} | {ours:.3f} s | {baseline_name}: {theirs:.3f} s | {ours / theirs:.1f}"
        f" | {peak:.0f} MB | {goal} |"
    )
    return met


def measure(folder, size, runs):
    log, other = folder / "job.log", folder / "other.log"
    name = f"{size // MB} MB"
    write_log(log, 10_000, 4, CULPRIT)
    yield compare("10 KB", log, "`python -c pass`", [sys.executable, "-c", "pass"], runs * 5, 14)
    write_log(log, size, 1024, CULPRIT)
    yield compare(f"{name}, 1,024 ranks", log, "ripgrep", [*RIPGREP, log], runs, 2, 150)
    write_log(other, size, 1024, CULPRIT, flood=0.3)
    yield compare(f"{name}, 30% one warning", other, "ripgrep", [*RIPGREP, other], runs, 4)
    write_log(other, size, 16_384, CULPRIT)
    yield compare(f"{name}, 16,384 ranks", other, "ripgrep", [*RIPGREP, other], runs, 4)
    write_log(other, size * 10, 1024, CULPRIT)
    yield compare(f"{size * 10 // MB:,} MB", other, name, [TRIAGE, log], runs, 11, 150)
    few, many = folder / "few", folder / "many"
    write_dumps(few, 1024, CULPRIT)
    write_dumps(many, 4096, CULPRIT)
    yield compare("4,096 py-spy dumps", many, "1,024 dumps", [TRIAGE, few], runs, 4.4, 500)
    traces = folder / "traces"
    write_traces(traces, 256, 2000, CULPRIT)
    unpickle = [sys.executable, "-c", UNPICKLE, traces]
    yield compare("256 flight recorders", traces, "`pickle.load`", unpickle, runs, 2, 150)
    write_tracebacks(log, 400, CULPRIT)
    write_tracebacks(other, 4000, CULPRIT)
    yield compare("4,000 interleaved tracebacks", other, "400", [TRIAGE, log], runs, 11)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=256, help="needs 11 times as much disk")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if not shutil.which("rg"):
        parser.error("ripgrep (rg) is not installed")
    print("| Input | CPU time | Baseline | Ratio | Memory | Target |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode compiled, so a checkout is given the same.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(folder, "bytecode")
        met = list(measure(Path(folder), options.mb * MB, options.runs))
    met += watching.measure(options.runs)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
