import pytest

from triage.capture.model import Member
from triage.capture.system.ranks import assign_ranks
from triage.read.model import Frame, Line, Thread

TASK = "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2"


def members(*rows):
    """Each row is a parent's place in the list, from 1, and an environment."""
    return [
        Member(pid, parent, 0, ["python"], True, dict(pair.split("=") for pair in text.split()))
        for pid, (parent, text) in enumerate(rows, 1)
    ]


@pytest.mark.parametrize(
    ("rows", "ranks"),
    [
        pytest.param(
            [(0, TASK), (1, f"{TASK} RANK=4"), (1, f"{TASK} RANK=5"), (3, f"{TASK} RANK=5")],
            [None, 4, 5, 5],
            id="torchrun under srun, and a worker",
        ),
        pytest.param([(0, "SLURM_PROCID=0"), (1, "SLURM_PROCID=0")], [None, None], id="sbatch"),
        pytest.param([(0, f"{TASK} LOCAL_RANK=0")], [1], id="a task of srun"),
        pytest.param(
            [(0, ""), (1, "OMPI_COMM_WORLD_RANK=3"), (1, "PMI_RANK=2")], [None, 3, 2], id="MPI"
        ),
        pytest.param(
            [(0, "NODE_RANK=1"), (1, "NODE_RANK=1 LOCAL_RANK=1"), (1, "NODE_RANK=1")],
            [2, 3, 2],
            id="Lightning's second node, and a forked worker",
        ),
        pytest.param([(0, "RANK=first")], [None], id="not a number"),
    ],
)
def test_ranks_from_the_environment_and_the_tree(rows, ranks):
    job = members(*rows)
    assign_ranks(job, [])
    assert [member.rank for member in job] == ranks


def test_spawned_ranks_do_not_take_their_launchers_task_number():
    job = members((0, TASK), (1, TASK), (2, TASK))
    frame = Frame(
        "_wrap", "torch/multiprocessing/spawn.py", 9, Line("", 0, ""), locals=(("i", "3"),)
    )
    job[1].stacks[1] = [Thread([frame])]
    assign_ranks(job, job[:1])
    assert [(m.rank, m.local_rank) for m in job] == [(None, None), (None, 3), (None, 3)]
