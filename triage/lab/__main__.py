"""python -m triage.lab list | record NAME... | verify NAME..."""

import argparse
import signal
import sys
from pathlib import Path

from .nccl import on_nccl, require_gpu
from .recorder import Timeouts, record, verify
from .scenario import DEFAULT_FOLDER, LabError, load_scenario, load_scenarios


def build_parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--scenarios", type=Path, default=DEFAULT_FOLDER, metavar="DIR")
    running = argparse.ArgumentParser(add_help=False, parents=[common])
    running.add_argument("names", nargs="+", metavar="NAME")
    running.add_argument(
        "--quiet", type=float, default=Timeouts.quiet, help="seconds of silence that are a hang"
    )
    running.add_argument(
        "--limit", type=float, default=Timeouts.limit, help="seconds that one run may take"
    )
    running.add_argument("--nccl", action="store_true", help="run every rank on one GPU, with NCCL")
    parser = argparse.ArgumentParser(prog="python -m triage.lab", description="Run real hangs.")
    commands = parser.add_subparsers(dest="action", required=True)
    commands.add_parser("list", parents=[common], help="show the scenarios")
    commands.add_parser("verify", parents=[running], help="run scenarios and their fixes")
    recording = commands.add_parser("record", parents=[running], help="verify, and save as cases")
    recording.add_argument("--cases", type=Path, default=Path("corpus/study/lab"), metavar="DIR")
    recording.add_argument(
        "--bundle", action="store_true", help="also save a capture of the live job, as NAME-bundle"
    )
    return parser


def run(args: argparse.Namespace) -> int:
    if args.action == "list":
        for scenario in load_scenarios(args.scenarios):
            causes = ", ".join(scenario.causes) or "healthy"
            nccl = "  (also --nccl)" if scenario.nccl_edits else ""
            print(f"{scenario.name:34} {scenario.outcome:9} {scenario.world_size}  {causes}{nccl}")
        return 0
    timeouts = Timeouts(args.quiet, args.limit)
    scenarios = [load_scenario(name, args.scenarios) for name in args.names]
    if args.nccl:
        scenarios = [on_nccl(scenario) for scenario in scenarios]
        require_gpu(sys.executable)
    status = 0
    for scenario in scenarios:
        try:
            if args.action == "record":
                record(scenario, args.cases, timeouts, bundle=args.bundle)
            else:
                verify(scenario, timeouts)
        except LabError as error:
            print(error, file=sys.stderr)
            status = 1
        else:
            fix = ", and finishes with its fix" if scenario.fix else ""
            print(f"{scenario.name}: {scenario.outcome}{fix}", flush=True)
    return status


def main() -> int:
    args = build_parser().parse_args()
    # Unwind as for Ctrl-C, so that a hung job is never left behind.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        return run(args)
    except (LabError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
