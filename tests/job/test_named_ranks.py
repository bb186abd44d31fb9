"""Messages that name the ranks that did not come. The lines are synthetic."""

import pytest

from tests.support import steps
from triage import diagnose

LAGGING = "- To our best knowledge, ranks [1, 3] are the lagging ranks that caused this timeout.\n"
BARRIER = (
    "DistStoreError: Timed out waiting on barrier on rank 0, for key prefix: {}"
    " (world_size=4, missing_ranks=[3], timeout=300)\n"
)
LATE = (
    "The workers have been waiting for 60.00 s for the following ranks to join the"
    " `ray.train.report` call: [3].\n"
)


@pytest.mark.parametrize(
    ("ending", "suspects"),
    [
        (LAGGING, (1, 3)),
        (BARRIER.format("save/4"), (3,)),
        (BARRIER.format("torchelastic/agent/terminal_state"), ()),  # it counts nodes
        (LATE, (3,)),
        (LATE + steps(2, first=20), ()),
        (LATE + "Checkpoint successfully created\n" * 9, ()),
    ],
)
def test_named_ranks_are_suspects_unless_the_job_went_on(ending, suspects):
    assert diagnose(text=steps(20) + ending).suspect_ranks == suspects
