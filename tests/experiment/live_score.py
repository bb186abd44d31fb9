"""Scores `triage try` on the lab's scenarios, run live.

    python -m tests.experiment.live_score FOLDER --python LAB_PYTHON [--new] [NAME...]

Results are kept in FOLDER/NAME. A scenario that is already there is scored again without running.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from triage.lab import end_job, load_scenario, prepare

LAB, NEW = Path("corpus/scenarios"), Path(__file__).with_name("scenarios")
# Every scenario of the lab that stalls or dies, and that some switch ends.
SWITCHABLE = (
    "dead-executor-after-fork",
    "fork-during-refresh",
    "kept-batches",
    "opencv-in-workers",
    "openmp-in-loader",
    "openmp-in-pool",
    "small-dev-shm",
)
# A sample of the others.
OTHERS = (
    "ema-lock-order",
    "extension-lock-left",
    "filtered-shards",
    "healthy-uneven-join",
    "join-before-get",
    "pipeline-both-receive",
    "pool-worker-exits",
    "tracker-never-answers",
    "worker-segfault",
)
STALL_AFTER, LIMIT = 6, 900


def try_scenario(scenario, kept, python):
    """`triage try` runs inside the scenario's namespaces, after its set-up. Returns the JSON."""
    kept.mkdir(parents=True, exist_ok=True)
    options = ["--yes", "--json", f"--stall-after={STALL_AFTER}", f"--budget={LIMIT}", "-o", kept]
    command = shlex.join(map(str, [sys.executable, "-m", "triage", "try", *options]))
    with tempfile.TemporaryDirectory(prefix="lab") as folder:
        wrapped = replace(scenario, command=f"{command} -- {scenario.command}")
        launch = prepare(wrapped, Path(folder), python=python)
        with (kept / "report.json").open("w") as out, (kept / "progress").open("w") as errors:
            try:
                streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": errors}
                subprocess.run(
                    launch.command, env=launch.env, cwd=launch.cwd, check=False, **streams
                )
            finally:
                end_job(launch)
    return json.loads((kept / "report.json").read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--python", required=True, help="an interpreter with the lab extra")
    parser.add_argument("--new", action="store_true", help=f"run the scenarios in {NEW}")
    args = parser.parse_intermixed_args()
    every = sorted(path.name for path in NEW.iterdir()) if args.new else [*SWITCHABLE, *OTHERS]
    credited, wrongly, counts = [], [], []
    for name in args.names or every:
        scenario = load_scenario(name, NEW if args.new else LAB)
        kept = args.folder.resolve() / name
        if not (kept / "report.json").exists():
            try_scenario(scenario, kept, args.python)
        report = json.loads((kept / "report.json").read_text())
        trials = sum(trial["fix"] is not None for trial in report["trials"])
        switchable = bool(scenario.fix) if args.new else name in SWITCHABLE
        (credited if switchable else wrongly).append(report["fixed_by"] is not None)
        counts += [trials] * switchable
        cause = next((cause["id"] for cause in report["causes"]), None)
        right = "right" if cause in (scenario.causes or [None]) else "wrong"
        print(f"{name}: {report['fixed_by']} in {trials} trials; {cause} ({right})", flush=True)
    print(f"Credited where a switch ends it: {sum(credited)} of {len(credited)}")
    print(f"Median number of trials there: {statistics.median(counts or [0])}")
    print(f"Credited elsewhere: {sum(wrongly)} of {len(wrongly)}")


if __name__ == "__main__":
    main()
