"""Runs a scenario and its fix, and writes the result as a case."""

import json
import pickle
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from .evidence import BUNDLE, capture_bundle, collect, kept_files
from .run import start
from .scenario import Scenario
from .scrub import local_paths, scrub


@dataclass(frozen=True)
class Timeouts:
    """Seconds of silence that count as a hang, and seconds that one run may take."""

    quiet: float = 3
    limit: float = 180


def reproduce(scenario: Scenario, timeouts: Timeouts, *, bundle: bool = False) -> dict[str, bytes]:
    """Run the scenario and return its scrubbed files. Raise LabError on another outcome."""
    files: dict[str, bytes] = {}
    with start(scenario, limit=timeouts.limit) as run:
        run.wait_until_ready()
        if scenario.outcome == "hangs":
            run.wait_until_stalled(timeouts.quiet)
        # First, since other evidence can end the job.
        if bundle and scenario.outcome in ("hangs", "runs"):
            files[BUNDLE] = capture_bundle(run)
        for evidence in scenario.evidence:
            for name, data in collect(run, evidence):
                files[name] = files[name] + b"\n" + data if name in files else data
        if scenario.outcome in ("dies", "finishes"):
            code = run.wait_for_exit()
            if (code == 0) != (scenario.outcome == "finishes"):
                raise run.failure(f"exited with {code}, but its outcome is {scenario.outcome!r}")
        elif scenario.outcome == "runs" and run.process.poll() is not None:
            raise run.failure("ended while it was being recorded")
        # Read before the job is ended, or the log would show our own kill.
        if scenario.log:
            files[scenario.log] = run.log.read_bytes()
        for evidence in scenario.evidence:
            if evidence.keep:
                files.update(kept_files(run, evidence.keep))
        try:
            return {name: scrub(data, local_paths(run.folder)) for name, data in files.items()}
        except pickle.UnpicklingError as error:
            raise run.failure(f"wrote a pickle that cannot be scrubbed: {error}") from error


def run_fixed(scenario: Scenario, timeouts: Timeouts) -> None:
    """Run the scenario with its fix. Raise LabError unless it exits with 0."""
    with start(scenario, limit=timeouts.limit, fixed=True) as run:
        if code := run.wait_for_exit():
            raise run.failure(f"exited with {code} after its fix")


def verify(scenario: Scenario, timeouts: Timeouts, *, bundle: bool = False) -> dict[str, bytes]:
    """Run the scenario and then its fix, and return the files of the first run."""
    files = reproduce(scenario, timeouts, bundle=bundle)
    if scenario.fix:
        run_fixed(scenario, timeouts)
    return files


def record(scenario: Scenario, cases: Path, timeouts: Timeouts, *, bundle: bool = False) -> Path:
    """Verify the scenario, then write or replace its case in `cases`. Return its folder.

    With `bundle`, a job that stays alive gives a second case, which holds only its capture.
    """
    files = verify(scenario, timeouts, bundle=bundle)
    name = f"{scenario.name}-nccl" if scenario.backend == "nccl" else scenario.name
    if archive := files.pop(BUNDLE, None):
        # One run verifies a fix once, so only the first case claims it.
        case = labels(replace(scenario, fix=None)) | {"evidence": ["bundle"]}
        _write_case(cases / f"{name}-bundle", {BUNDLE: archive}, case)
    _write_case(cases / name, files, labels(scenario))
    return cases / name


def _write_case(folder: Path, files: dict[str, bytes], case: dict[str, object]) -> None:
    shutil.rmtree(folder / "input", ignore_errors=True)
    for name, data in files.items():
        path = folder / "input" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (folder / "case.json").write_text(json.dumps(case, indent=2) + "\n")


def labels(scenario: Scenario) -> dict[str, object]:
    """Return the contents of the scenario's case.json."""
    kinds = ["log"] * bool(scenario.log) + [evidence.kind for evidence in scenario.evidence]
    case: dict[str, object] = {
        "source": "recorded",
        "scenario": scenario.name,
        "causes": scenario.causes,
        "basis": "reproduced",
        "decidable": True,
        "resolution": scenario.summary,
        "evidence": list(dict.fromkeys(kinds)),
    }
    if scenario.culprit_ranks:
        case["culprit_ranks"] = scenario.culprit_ranks
    if scenario.outcome == "runs" and not scenario.causes:
        case["still_running"] = True
    if scenario.fix:
        case["ended_by"] = scenario.fix.description
        if scenario.fix.entry:
            case["verified_fix"] = scenario.fix.entry
    return case
