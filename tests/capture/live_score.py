"""Scores `triage run` and `triage capture` on the lab's scenarios, run live.

    python -m tests.capture.live_score FOLDER --python LAB_PYTHON [NAME...]

Bundles are kept in FOLDER/NAME. A scenario that is already there is scored again without running.
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from triage import diagnose
from triage.capture.watch.run import KILLED
from triage.lab import LabError, end_job, load_scenario, load_scenarios, prepare
from triage.lab.run import ScenarioRun

TRIAGE = [sys.executable, "-P", "-m", "triage"]
STALL_AFTER, QUIET, LIMIT = 12, 2, 150


def run_live(scenario, kept, python):
    """One launch serves both: `triage capture` looks at a job that `triage run --kill` watches."""
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    result = {}
    with tempfile.TemporaryDirectory(prefix="lab") as name:
        folder = Path(name).resolve()
        launch = prepare(scenario, folder, python=python)
        watcher = [*TRIAGE, "run", "--kill", f"--stall-after={STALL_AFTER}", "-o", kept / "run"]
        with (folder / "output").open("ab") as log:
            process = subprocess.Popen(
                [*watcher, "--", *launch.command],
                env=launch.env | {"PYTHONPATH": str(Path.cwd())},
                cwd=launch.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        job = ScenarioRun(scenario, launch, process, folder, time.monotonic() + LIMIT)
        try:
            if scenario.outcome in ("hangs", "runs"):
                result["capture_seconds"] = capture(job, kept)
            wait_for_verdict(job)
        except LabError as error:
            result["error"] = str(error).splitlines()[0]
        finally:
            result["exit"] = process.poll()
            shutil.copy(job.log, kept / "output")
            process.kill()
            end_job(launch)
            process.wait()
    (kept / "result.json").write_text(json.dumps(result))


def capture(job, kept):
    job.wait_until_ready()
    if job.scenario.outcome == "hangs":
        job.wait_until_stalled(QUIET)
    else:
        time.sleep(QUIET)
    started = time.monotonic()
    command = [*TRIAGE, "capture", str(job.process.pid), "-o", kept / "capture.tar.gz"]
    subprocess.run(command, capture_output=True, check=False)
    return round(time.monotonic() - started, 1)


def wait_for_verdict(job):
    """Until the job ends, or has had time to be killed."""
    if job.scenario.outcome in ("dies", "finishes"):
        job.wait_for_exit()
    else:
        with contextlib.suppress(subprocess.TimeoutExpired):
            job.process.wait(STALL_AFTER + (20 if job.scenario.causes else 0))


def score(scenario, kept, tally):
    result = json.loads((kept / "result.json").read_text())
    bundles = {"run": sorted((kept / "run").glob("*.tar.gz"))}
    if scenario.outcome in ("hangs", "runs"):
        bundles["capture"] = list(kept.glob("capture.tar.gz"))
    killed = result["exit"] == KILLED
    remarks = [result["error"]] if "error" in result else []

    def count(what, right, instead):
        tally[what, bool(right)] += 1
        if not right:
            remarks.append(f"{what}: {instead}")

    if scenario.outcome == "hangs":
        count("run: hung job killed", killed, "no")
    if not scenario.causes:
        count("run: healthy job not killed", not killed, "killed")
    for door, paths in bundles.items():
        if not scenario.causes:
            verdicts = {diagnose(path).verdict for path in paths} - {"nothing-found"}
            count(f"{door}: healthy job not alarmed", not verdicts, verdicts)
            continue
        report = diagnose(paths[-1]) if paths else None
        first = report.causes[0].id if report and report.causes else None
        count(f"{door}: right cause first", first in scenario.causes, first)
        if scenario.culprit_ranks:
            suspects = list(report.suspect_ranks) if report else None
            count(f"{door}: right rank", suspects == scenario.culprit_ranks, suspects)
    if remarks:
        print(f"{scenario.name} {scenario.causes} {scenario.culprit_ranks}: {'; '.join(remarks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--python", help="an interpreter with the lab extra; else only re-score")
    args = parser.parse_intermixed_args()
    tally = Counter()
    for scenario in map(load_scenario, args.names) if args.names else load_scenarios():
        kept = args.folder.resolve() / scenario.name
        if args.python and not (kept / "result.json").exists():
            run_live(scenario, kept, args.python)
        if (kept / "result.json").exists():
            score(scenario, kept, tally)
            sys.stdout.flush()
    for what in sorted({what for what, _ in tally}):
        print(f"{what:36} {tally[what, True]} of {tally[what, True] + tally[what, False]}")


if __name__ == "__main__":
    main()
