"""Put the contents of all files together as the `Inputs` of one job."""

from __future__ import annotations

from dataclasses import replace

from triage.read import stacks
from triage.read.contents import Content, Empty, Skipped
from triage.read.model import Document, Dump, Inputs, Line, Origin, Trace
from triage.read.paths import earlier_attempts, ranks_named, recorder_rank

EARLIER_ATTEMPT = Skipped("an earlier attempt; only the last is read")
OTHER_JOB = Skipped("another job's")

Named = list[tuple[str, Content]]


def collect(contents: Named, warnings: list[str]) -> Inputs:
    """`contents` are the files' names and what each holds, in order."""
    inputs = Inputs(warnings=warnings)
    earlier = earlier_attempts(name for name, _ in contents)  # archives are read in their order
    ranks = ranks_named(name for name, _ in contents)
    contents = [
        (earlier[name], EARLIER_ATTEMPT) if name in earlier else (name, _of(ranks.get(name), each))
        for name, each in contents
    ]
    several = sum(isinstance(each, Document) for _, each in contents) > 1
    contents = _rotated_joined(contents) if several else contents
    dumps = {
        name: stacks.find_dumps(each.lines) for name, each in contents if isinstance(each, Document)
    }
    contents = _newest_job(contents, dumps, warnings) if len(contents) > 1 else contents
    has_traces = any(isinstance(content, Trace) for _, content in contents)
    skipped = []
    for name, content in contents:
        if isinstance(content, Skipped):
            skipped.append(f"{name} ({content.reason})")
        elif isinstance(content, Document):
            inputs.documents.append(content)
            inputs.dumps += dumps[name]
            inputs.processes += stacks.find_processes(content.lines)
            inputs.traces += stacks.find_traces(content.lines)
            inputs.ras_reports += stacks.find_ras_reports(content.lines)
        elif isinstance(content, Trace):
            inputs.traces.append(content)
        elif isinstance(content, Inputs):  # a capture's bundle
            inputs.documents += content.documents
            inputs.dumps += content.dumps
            inputs.processes += content.processes
            inputs.traces += content.traces
            inputs.measurements += content.measurements
            inputs.unreachable_hosts += content.unreachable_hosts
            warnings += content.warnings
        elif not isinstance(content, Empty):
            inputs.dumps += content
        elif has_traces and (rank := recorder_rank(name)) is not None:
            inputs.traces.append(Trace(name, rank, []))  # a rank that could not dump is evidence
        elif content.named:
            warnings.append(f"{name}: is empty")
    inputs.skipped = list(dict.fromkeys(skipped))
    return inputs


def _of(rank: int | None, content: Content) -> Content:
    """The content as this rank's, where nothing in it says otherwise."""
    if rank is None:
        return content
    if isinstance(content, Trace):
        return replace(content, rank=rank)
    if isinstance(content, list):
        return [
            replace(dump, origin=origin, at=dump.at._replace(origin=origin))
            for dump in content
            for origin in [dump.origin._replace(rank=rank)]
        ]
    if not isinstance(content, Document):
        return content
    origins = {line.origin for line in content.lines}
    if len({origin.rank for origin in origins} - {None, rank}) > 1:  # a whole node's, or job's
        return content
    ranked: dict[Origin, Origin] = {
        origin: origin._replace(rank=rank) if origin.rank is None else origin for origin in origins
    }
    lines = [line if line.prose else Line(*line[:3], ranked[line.origin]) for line in content.lines]
    return replace(content, lines=lines)


def _rotated_joined(contents: Named) -> Named:
    from triage.read.rotation import join_rotated

    logs = [each for _, each in contents if isinstance(each, Document) and not each.pasted]
    joined = {document.name: document for document in join_rotated(logs)}
    parts = {log.name for log in logs} - joined.keys()
    return [(name, joined.get(name, each)) for name, each in contents if name not in parts]


def _newest_job(contents: Named, dumps: dict[str, list[Dump]], warnings: list[str]) -> Named:
    from triage.read.jobs import newest_job

    bundles = tuple(f"{name}/" for name, each in contents if isinstance(each, Inputs))
    loose = [(name, each) for name, each in contents if not name.startswith(bundles)]
    logs = [each for _, each in loose if isinstance(each, Document) and not each.pasted]
    # One job is often dumped several times, into files that are numbered or dated.
    snapshots = {log.name for log in logs if _is_mostly_stacks(log, dumps[log.name])}
    dumped = [Document(name, []) for name, each in loose if isinstance(each, Trace | list)]
    snapshots |= {each.name for each in dumped}
    choice = newest_job(logs + dumped, snapshots, [name for name, _ in loose])
    if choice is None:
        return contents
    warnings.insert(0, choice.note)
    theirs = tuple(bundle for bundle in bundles if bundle[:-1] in choice.left_out)
    left_out = choice.left_out | {name for name, _ in contents if name.startswith(theirs)}
    return [(name, OTHER_JOB if name in left_out else each) for name, each in contents]


def _is_mostly_stacks(log: Document, dumps: list[Dump]) -> bool:
    live = (thread for dump in dumps if dump.format != "traceback" for thread in dump.threads)
    return 4 * sum(len(thread.frames) for thread in live) > len(log.lines)
