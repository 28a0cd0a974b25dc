"""Minimum and bounded mutator utilisation: MMU (Cheng and Blelloch) and BMU (Blackburn and others)."""
import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats


class Timeline:
    """The pauses of one run, as (start, end) in order, in a period from 0 to `length`."""

    def __init__(self, pauses: ArrayLike, length: float) -> None:
        starts, ends = np.array(pauses, dtype=np.float64).reshape(-1, 2).T
        self.durations = durations = ends - starts
        paused_before = np.cumsum(durations) - durations
        # Logs round times to a millisecond, so pauses can seem to overlap. Delay those that do.
        running_before = np.maximum.accumulate(np.maximum(starts - paused_before, 0))
        self._starts = running_before + paused_before
        self._ends = self._starts + durations
        self._length = max(length, self._ends.max(initial=0))
        self._edges = np.concatenate([[0], np.column_stack([self._starts, self._ends]).ravel()])
        self._paused_at_edges = np.concatenate([[0], np.repeat(np.cumsum(durations), 2)])
        self._paused_at_edges[1::2] = paused_before

    def _paused_until(self, times: Floats) -> Floats:
        return np.interp(times, self._edges, self._paused_at_edges)

    def mmu(self, windows: ArrayLike) -> Floats:
        """For each length, the mutator's least share of any such window, or of the whole period if that is shorter."""
        lengths = np.minimum(windows, self._length)[..., np.newaxis]
        begins = np.clip(np.concatenate([self._starts + 0 * lengths, self._ends - lengths], axis=-1),
                         0, self._length - lengths)
        paused = self._paused_until(begins + lengths) - self._paused_until(begins)
        shares: Floats = np.maximum(0, 1 - (paused / lengths).max(axis=-1, initial=0))
        return shares

    def bmu(self, window: float) -> float:
        """The least MMU over windows of this length or longer.

        A longer window that is worse runs from a pause's start to a pause's end. Dinkelbach's iteration finds it: take
        the span whose paused time most exceeds the worst share so far, until none does.
        """
        paused_share = 1 - float(self.mmu(window))
        usable_starts = np.searchsorted(self._starts, self._ends - window, side="right")
        ends, last_start = self._ends[usable_starts > 0], usable_starts[usable_starts > 0] - 1
        while len(ends):
            surplus_at_starts = self._paused_until(self._starts) - paused_share * self._starts
            gains = (self._paused_until(ends) - paused_share * ends
                     - np.minimum.accumulate(surplus_at_starts)[last_start])
            best = gains.argmax()
            if gains[best] <= 1e-9 * self._length:
                break
            start = self._starts[surplus_at_starts[:last_start[best] + 1].argmin()]
            paused_share += gains[best] / (ends[best] - start)
        return max(0, 1 - paused_share)
