"""Find the card, or the pairs of cards, with which the test fails."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from triage.experiment.doctor.findings import Findings

HOPELESS = 4  # failures with no success, after which all pairs are taken to fail


def check_pairs(found: Findings, gpus: list[str], works: Callable[[Sequence[str]], bool]) -> None:
    """Each GPU is run with its two neighbours, so a bad card fails twice. Two are run alone."""
    ring = list(zip(gpus, [*gpus[1:], gpus[0]], strict=True))
    results: dict[tuple[str, ...], bool] = {}
    for group in ring if len(gpus) > 2 else [(gpu,) for gpu in gpus]:
        results[group] = works(group)
        if len(results) == HOPELESS and not any(results.values()):
            break
    failed = [group for group in results if not results[group]]
    if not failed or len(failed) == len(results):
        return
    common = [gpu for gpu in gpus if all(gpu in group for group in failed)]
    strangers = [gpu for gpu in gpus if not any(gpu in group for group in failed)]
    if len(common) == 1 and not any(
        works((*common, other)) for other in strangers[:1] if len(gpus) > 2
    ):
        found.add("one-gpu-fails", gpu=common[0])
    else:
        found.add("some-pairs-fail", pairs=", ".join("-".join(group) for group in failed))
