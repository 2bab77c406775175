"""Means over a sample's neighbours in time. They do not depend on where the data start."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs, Floats, Mask
from labeler.ions import SAMPLE_NS

WIDEST: Final = 64
"""The most samples that a plain mean takes on either side: nearly five minutes."""

_BLOCK: Final = 2 * utc.MINUTE
_HALF_BLOCKS: Final = 9
ALIKE_REACH: Final = (2 * _HALF_BLOCKS + 1) * _BLOCK
_LEVEL_STEP: Final = 0.4
_LEVELS: Final = 36
_LASTING: Final = 120
"""Half a minute of samples at the greatest weight, or a minute of them 20 minutes away."""
_UNIT: Final = np.float32(2**20)
"""Values are rounded to whole parts of this, so that running sums have no rounding error."""


class Neighbours:
    """Means over the samples just before and after each. A gap counts by its length."""

    def __init__(self, epoch: Epochs, valid: Mask) -> None:
        steps = np.rint(np.diff(epoch, prepend=epoch[0] - utc.DAY) / SAMPLE_NS).clip(1, WIDEST + 1)
        self._after_gap, self._valid = steps > 1, valid
        self._place = np.cumsum(steps.astype(np.intp))

    def mean(self, values: Floats, radius: int, weight: Floats | None = None) -> Floats:
        """Centred, and so it moves no boundary. NaN is left out."""
        return self.means(values, [(-radius, radius)], weight)[0]

    def before_and_after(self, values: Floats, radius: int) -> list[Floats]:
        return self.means(values, [(-radius, -1), (1, radius)])

    def means(
        self, values: Floats, spans: list[tuple[int, int]], weight: Floats | None = None
    ) -> list[Floats]:
        """For each span of samples, such as (-2, 2), the mean over that span around each sample."""
        known = np.isfinite(values) & self._valid
        parts = _UNIT if weight is None else weight * _UNIT
        totals = np.zeros((2, self._place[-1] + WIDEST + 1))
        for row, terms in zip(totals, (values * parts, parts), strict=True):
            row[self._place] = np.where(known, np.rint(terms), 0)
        np.cumsum(totals, axis=1, out=totals)
        return [
            _ratio(*(totals.take(self._place + last, 1) - totals.take(self._place + first - 1, 1)))
            for first, last in spans
        ]

    def change(self, values: Floats) -> Floats:
        """The mean size of the steps to the two neighbours, or to the one that there is."""
        step = np.abs(np.diff(np.where(self._valid, values, np.float32("nan"))))
        step[self._after_gap[1:]] = np.nan
        step = np.pad(step, 1, constant_values=np.nan)
        return np.asarray((np.fmin(step[1:], step[:-1]) + np.fmax(step[1:], step[:-1])) / 2)


class Alike:
    """Means over the samples within half an hour that have much the same entropy as each.

    Plasma of one region is pooled, while a short visit to another is kept apart from it.
    """

    def __init__(self, epoch: Epochs, log_entropy: Floats, valid: Mask) -> None:
        block = np.cumsum(np.diff(epoch // _BLOCK, prepend=0).clip(0, 2 * _HALF_BLOCKS + 1))
        level = np.nan_to_num(log_entropy / _LEVEL_STEP + _LEVELS / 2).clip(0, _LEVELS - 1.01)
        self._valid, self._blocks = valid, int(block[-1]) + 2 * _HALF_BLOCKS + 1
        self._nearest = block * _LEVELS + np.rint(level).astype(np.intp)
        self._below, self._fraction = block * _LEVELS + level.astype(np.intp), level % 1

    def mean(self, values: Floats) -> Floats:
        """Nearer samples weigh more. NaN is left out."""
        known = np.isfinite(values) & self._valid
        return _ratio(self._sum(known, np.rint(values * _UNIT)), self._sum(known, _UNIT))

    def lowest(self, among: Mask) -> Floats:
        """The least entropy that lasts among these samples nearby, or NaN."""
        return _LEVEL_STEP * (self._lasting(self._grid(among, 1)) - _LEVELS // 2)

    def highest(self, among: Mask) -> Floats:
        return _LEVEL_STEP * (_LEVELS // 2 - 1 - self._lasting(self._grid(among, 1)[:, ::-1]))

    def _lasting(self, counts: Array) -> Floats:
        """For each sample, the level in its block at which the counts add up to `_LASTING`."""
        total = counts.cumsum(axis=1)
        level = ((_LASTING - total + counts) / np.maximum(counts, 1)).clip(0, 1).sum(axis=1) - 0.5
        level[total[:, -1] < _LASTING] = np.nan
        return np.asarray(level[self._nearest // _LEVELS], np.float32)

    def _sum(self, known: Mask, terms: Array | np.float32) -> Array:
        wide = np.pad(self._grid(known, terms), ((0, 0), (1, 1)))
        cells = (wide[:, :-2] + 2 * wide[:, 1:-1] + wide[:, 2:]).ravel()
        lower = cells[self._below]
        return np.asarray(lower + (cells[self._below + 1] - lower) * self._fraction)

    def _grid(self, known: Mask, terms: Array | np.float32 | int) -> Array:
        """(blocks, levels) sums over the blocks around each, with weights that fall linearly."""
        sums = np.bincount(self._nearest, np.where(known, terms, 0), self._blocks * _LEVELS)
        grid = sums.reshape(-1, _LEVELS)
        for _ in range(2):
            total = np.pad(grid, ((_HALF_BLOCKS + 1, _HALF_BLOCKS), (0, 0))).cumsum(axis=0)
            grid = total[2 * _HALF_BLOCKS + 1 :] - total[: -2 * _HALF_BLOCKS - 1]
        return grid


def _ratio(total: Array, count: Array) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(total / count, np.float32)
