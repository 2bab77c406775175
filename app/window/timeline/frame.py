"""Which times and samples fall on each column of pixels."""

from functools import cached_property

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array
from labeler.panels.columns import Columns, even_edges
from labeler.panels.time_ticks import Ticks, time_ticks


class Frame(Columns):
    """A range of time across a width. Columns are device pixels; `x` gives a painter's units."""

    def __init__(self, samples: Samples, start: int, stop: int, width: float, scale: float) -> None:
        self.samples, self.start, self.stop = samples, start, stop
        self.width, self.scale = max(width, 1), scale
        super().__init__(samples, even_edges(start, stop, max(round(width * scale), 1)))

    def x(self, time: int) -> float:
        """Times far off screen are brought near it, where a painter can still count pixels."""
        return float(self.xs(np.int64(time)))

    def xs(self, times: Array | np.int64) -> Array:
        fraction = (times - self.start) / (self.stop - self.start)
        return np.asarray(np.clip(fraction, -1, 2) * self.width)

    def time(self, x: float) -> int:
        """The time at a place, kept within the range."""
        offset = round(x / self.width * (self.stop - self.start))
        return min(max(self.start + offset, self.start), self.stop - 1)

    @cached_property
    def ticks(self) -> Ticks:
        return time_ticks(self.start, self.stop, self.width)
