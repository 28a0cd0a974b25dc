"""95% confidence intervals, by bootstrap over invocations."""
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

Floats = NDArray[np.float64]

_RESAMPLES = 2000
_SEED = 1
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # NaN, as is high, if there was only one invocation
    high: float

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    @staticmethod
    def of(draws: Floats) -> "Estimate":
        low, high = _ends(draws)
        return Estimate(float(draws[0]), float(low), float(high))


class Bootstrap:
    """Makes draws: arrays that hold the observed value at index 0, and its value in each resample after that.

    Arithmetic on draws gives the draws of a derived figure, such as a ratio.
    """

    def __init__(self, *stream: int) -> None:
        """Different streams are independent."""
        self._random = np.random.default_rng([_SEED, *stream])

    def mean(self, invocations: ArrayLike) -> Floats:
        """Takes one value, or one row of values, for each invocation. None may be negative."""
        values = np.asarray(invocations, dtype=np.float64)
        count, mean = len(values), values.mean(axis=0)
        draws = np.full((_RESAMPLES + 1, *np.shape(mean)), np.nan)
        draws[0] = mean
        if count > 1:
            chosen = self._random.integers(count, size=(count, _RESAMPLES))
            resampled = sum(values[row] for row in chosen) / count
            # With five invocations, a plain bootstrap's "95%" interval covers about 85%. This gives it Student's width,
            # on a logarithmic scale so that no draw becomes negative.
            widening = math.sqrt(count / (count - 1)) * stdtrit(count - 1, 1 - _TAIL) / ndtri(1 - _TAIL)
            draws[1:] = mean * (resampled / np.where(mean > 0, mean, 1)) ** widening
        return draws

    def means_by_column(self, invocations: ArrayLike) -> list[Estimate]:
        draws = self.mean(invocations)
        columns = np.vstack([draws[0], _ends(draws)]).T
        return [Estimate(*column) for column in columns.tolist()]


def _ends(draws: Floats) -> Floats:
    beyond = round(_TAIL * _RESAMPLES)
    ranks = [beyond - 1, _RESAMPLES - beyond]
    return np.partition(draws[1:], ranks, axis=0)[ranks]


def geometric_mean(draws: Sequence[Floats]) -> Floats:
    """Taken inside each resample."""
    mean: Floats = np.exp(np.log(draws).mean(axis=0))
    return mean
