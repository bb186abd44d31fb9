"""Scores `triage run --kill` on the lab's scenarios, run live with ptrace denied.

    python -m tests.capture.live_score FOLDER --python LAB_PYTHON [NAME...]

Bundles are kept in FOLDER/NAME. A scenario that is already there is scored again without running.
The watcher has no CAP_SYS_PTRACE, and every Python process of the job is undumpable.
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.capture.jobs import denying_ptrace
from triage import diagnose
from triage.capture.watch.run import KILLED
from triage.lab import LabError, end_job, load_scenario, load_scenarios, prepare
from triage.lab.run import ScenarioRun

WATCHER = ["setpriv", "--bounding-set=-sys_ptrace", sys.executable, "-P", "-m", "triage", "run"]
STALL_AFTER, TIME_TO_ACT, LIMIT = 6, 40, 180


def run_live(scenario, kept, python):
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    result = {}
    with tempfile.TemporaryDirectory(prefix="lab") as name:
        folder = Path(name).resolve()
        launch = prepare(scenario, folder, python=python)
        # Inside the lab's namespaces, since their owner may trace anything in them.
        isolate, job = launch.command[:-3], launch.command[-3:]
        options = ["--kill", f"--stall-after={STALL_AFTER}", "-o", kept / "run", "--"]
        path = f"{denying_ptrace(folder)['PYTHONPATH']}:{Path.cwd()}"
        with (folder / "output").open("ab") as log:
            process = subprocess.Popen(
                [*isolate, *WATCHER, *options, *job],
                env=launch.env | {"PYTHONPATH": path},
                cwd=launch.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        run = ScenarioRun(scenario, launch, process, folder, time.monotonic() + LIMIT)
        try:
            wait_for_verdict(run)
        except LabError as error:
            result["error"] = str(error).splitlines()[0]
        finally:
            result["exit"] = process.poll()
            shutil.copy(run.log, kept / "output")
            process.kill()
            end_job(launch)
            process.wait()
    (kept / "result.json").write_text(json.dumps(result))


def wait_for_verdict(run):
    """Until the job ends, or has had time to be killed."""
    if run.scenario.outcome in ("dies", "finishes"):
        run.wait_for_exit()
    else:
        run.wait_until_ready()
        if run.scenario.outcome == "hangs" and not run.scenario.ready:
            with contextlib.suppress(LabError):  # it has been killed already
                run.wait_until_stalled(2)
        with contextlib.suppress(subprocess.TimeoutExpired):
            run.process.wait(STALL_AFTER + TIME_TO_ACT)


def score(scenario, kept, tally):
    result = json.loads((kept / "result.json").read_text())
    bundles = sorted((kept / "run").glob("*.tar.gz"), key=lambda path: path.stat().st_mtime)
    output = (kept / "output").read_text(errors="replace")
    killed = result["exit"] == KILLED or "[triage] Nothing moves." in output
    remarks = [result["error"]] if "error" in result else []

    def count(what, right, instead):
        tally[what, bool(right)] += 1
        if not right:
            remarks.append(f"{what}: {instead}")

    if scenario.outcome == "hangs":
        count("hung job killed", killed, "no")
    if scenario.outcome in ("runs", "finishes"):
        count("working job not killed", not killed, "killed")
    if scenario.causes:
        report = diagnose(bundles[-1]) if bundles else None
        first = report.causes[0].id if report and report.causes else None
        count("right cause first", first in scenario.causes, first)
        if scenario.culprit_ranks:
            suspects = list(report.suspect_ranks) if report else None
            count("right rank", suspects == list(scenario.culprit_ranks), suspects)
    else:
        verdicts = {diagnose(path).verdict for path in bundles}
        count("healthy job not diagnosed", "diagnosed" not in verdicts, "diagnosed")
    if remarks:
        print(f"{scenario.name} {scenario.causes} {scenario.culprit_ranks}: {'; '.join(remarks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--python", help="an interpreter with the lab extra; else only re-score")
    parser.add_argument("--jobs", type=int, default=1, help="how many scenarios run at once")
    args = parser.parse_intermixed_args()
    scenarios = map(load_scenario, args.names) if args.names else load_scenarios()
    folders = [(each, args.folder.resolve() / each.name) for each in scenarios]
    pending = [each for each in folders if args.python and not (each[1] / "result.json").exists()]
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(lambda each: run_live(*each, args.python), pending))
    tally = Counter()
    for scenario, kept in folders:
        if (kept / "result.json").exists():
            score(scenario, kept, tally)
    for what in sorted({what for what, _ in tally}):
        print(f"{what:28} {tally[what, True]} of {tally[what, True] + tally[what, False]}")


if __name__ == "__main__":
    main()
