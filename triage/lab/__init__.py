"""Runs small jobs that hang, fail or work, and records their logs and dumps as cases."""

from .launch import Launch, prepare
from .nccl import on_nccl
from .processes import end_job
from .scenario import LabError, Scenario, load_scenario, load_scenarios

__all__ = [
    "LabError",
    "Launch",
    "Scenario",
    "end_job",
    "load_scenario",
    "load_scenarios",
    "on_nccl",
    "prepare",
]
