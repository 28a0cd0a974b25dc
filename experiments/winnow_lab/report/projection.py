"""The speed-up of pauses with more workers, projected from their work and critical path."""
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..results import Result
from .intervals import Bootstrap, Estimate, Floats

WORKER_COUNTS = (1, 2, 4, 8, 16, 32, 64)


def speedup(work: Floats, critical_path: Floats, workers: int) -> Floats:
    """Brent's schedule: the critical path runs at one worker's speed, and the rest divides evenly."""
    return work / (critical_path + (work - critical_path) / workers)


@dataclass(frozen=True)
class Projection:
    speedups: dict[int, Estimate]  # over one worker
    critical_percent: Estimate
    limiting_phase: str
    limiting_percent: float  # of the critical path


def project(results: list[Result], bootstrap: Bootstrap) -> Projection | None:
    """None unless the invocations recorded work, as Winnow does with two GC threads or more."""
    rows = [np.sum(list(result.work_ms.values()), axis=0) for result in results if result.work_ms]
    if not rows:
        return None
    work, critical_path = bootstrap.mean(rows).T
    critical_path = np.minimum(critical_path, work)  # widened draws may cross
    by_phase: Counter[str] = Counter()
    for result in results:
        by_phase.update({name: time for name, (_, time) in result.work_ms.items()})
    [(phase, time)] = by_phase.most_common(1)
    return Projection({workers: Estimate.of(speedup(work, critical_path, workers)) for workers in WORKER_COUNTS},
                      Estimate.of(100 * critical_path / work), phase, 100 * time / by_phase.total())
