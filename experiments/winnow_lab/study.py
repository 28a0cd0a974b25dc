"""A study, checked and with every default filled in. Its fields are JSON values, so it is stored as it stands."""
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import LabError, unknown

# In a workload's arguments, this stands for the number of mutator threads.
THREADS_PLACEHOLDER = "{threads}"


@dataclass(frozen=True)
class Config:
    name: str
    java_home: str
    flags: list[str]
    wrapper: list[str]
    env: dict[str, str]

    @property
    def java(self) -> str:
        return f"{self.java_home}/bin/java"


@dataclass(frozen=True)
class Workload:
    name: str
    java_args: list[str]
    directory: str
    inputs: list[str]  # the files and folders whose hashes identify the program
    bundled: bool
    iterations: int
    threads: list[int]
    heap_mb: list[int]
    heap_factors: list[float]
    min_heap_mb: int | None
    timeout_s: float


@dataclass(frozen=True)
class Ratio:
    """A metric of one configuration over that of the best of some others."""
    config: str
    baselines: list[str]
    metric: str
    goal: float | None

    @property
    def label(self) -> str:
        return f"{self.config} / {' or '.join(self.baselines)}"


@dataclass(frozen=True)
class SlurmSettings:
    options: list[str]
    python: str
    max_queued: int


@dataclass(frozen=True)
class Study:
    title: str
    invocations: int
    gc_threads: list[int]
    reference: Config  # whose minimum heap the heap factors multiply
    configs: dict[str, Config]
    workloads: dict[str, Workload]
    ratios: list[Ratio]
    slurm: SlurmSettings
    groups: dict[str, list[str]] = field(default_factory=dict)  # the workloads over which each mean is taken

    def with_only(self, names: list[str]) -> "Study":
        """Without its other workloads."""
        for name in names:
            if name not in self.workloads:
                raise LabError(unknown("workload", name, self.workloads))
        groups = {group: kept for group, members in self.groups.items()
                  if (kept := [name for name in members if name in names])}
        return replace(self, workloads={name: self.workloads[name] for name in names}, groups=groups)

    def with_timeout(self, timeout_s: float | None) -> "Study":
        return replace(self, workloads={name: replace(workload, timeout_s=timeout_s or workload.timeout_s)
                                        for name, workload in self.workloads.items()})

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Study":
        nested: dict[str, Any] = {
            "reference": Config(**fields["reference"]),
            "configs": {name: Config(**config) for name, config in fields["configs"].items()},
            "workloads": {name: Workload(**workload) for name, workload in fields["workloads"].items()},
            "ratios": [Ratio(**ratio) for ratio in fields["ratios"]],
            "slurm": SlurmSettings(**fields["slurm"]),
        }
        return Study(**fields | nested)
