"""The speed-up of pauses with more workers, projected from their work and critical path."""
import statistics
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..results import Result
from .intervals import Bootstrap, Estimate, Floats, geometric_mean

WORKER_COUNTS = (1, 2, 4, 8, 16, 32, 64)


def speedup(critical_share: Floats, workers: int) -> Floats:
    """Brent's schedule: the critical path runs at one worker's speed, and the rest divides evenly.

    The time is linear in both parts, so the sum over pauses follows from their summed work and critical path.
    """
    return 1 / (critical_share + (1 - critical_share) / workers)


@dataclass(frozen=True)
class Projection:
    critical_share: Floats  # draws of the critical path over the work
    critical_ms: Counter[str]  # by phase, over all invocations
    large_serial_percent: Estimate | None  # of the work of the large pauses, if there were any

    def speedup(self, workers: int) -> Estimate:
        """Over one worker."""
        return Estimate.of(speedup(self.critical_share, workers))

    @property
    def limiting_phase(self) -> str:
        return self.critical_ms.most_common(1)[0][0]

    @property
    def limiting_percent(self) -> float:
        """Of the critical path."""
        return 100 * self.critical_ms[self.limiting_phase] / self.critical_ms.total()


def project(results: list[Result], bootstrap: Bootstrap) -> Projection | None:
    """None unless the invocations paused and recorded their work, as Winnow does with two GC threads or more."""
    critical_ms: Counter[str] = Counter()
    rows = []
    for result in results:
        if any(critical_path for _, critical_path in result.work_ms.values()):
            critical_ms.update({name: time for name, (_, time) in result.work_ms.items()})
            rows.append(np.sum(list(result.work_ms.values()), axis=0))
    if not rows:
        return None
    large = [(result.large_pauses["work_ms"], result.large_pauses["serial_ms"])
             for result in results if result.large_pauses]
    return Projection(_share(bootstrap.mean(rows)), critical_ms,
                      Estimate.of(100 * _share(bootstrap.mean(large))) if large else None)


def _share(whole_and_part: Floats) -> Floats:
    share: Floats = np.minimum(whole_and_part[:, 1] / whole_and_part[:, 0], 1)  # widened draws may cross
    return share


@dataclass(frozen=True)
class Limits:
    """What the projections of one configuration come to, over a study's workloads."""
    speedup: Estimate  # the geometric mean, with the most workers
    limiting_phase: str  # the one that limits most workloads
    limited_workloads: str  # such as "3 of 5"
    serial_percents: dict[str, float]  # of large pauses, by workload

    @property
    def median_serial_percent(self) -> float | None:
        return statistics.median(self.serial_percents.values()) if self.serial_percents else None


def limits(projections: dict[str, Projection]) -> Limits:
    """`projections` are by workload."""
    [(phase, count)] = Counter(projection.limiting_phase for projection in projections.values()).most_common(1)
    speedups = [speedup(projection.critical_share, WORKER_COUNTS[-1]) for projection in projections.values()]
    return Limits(Estimate.of(geometric_mean(speedups)), phase, f"{count} of {len(projections)}",
                  {workload: projection.large_serial_percent.value for workload, projection in projections.items()
                   if projection.large_serial_percent})
