"""Which times and samples fall on each column of pixels."""

from functools import cached_property

import numpy as np

from app.window.state.detail import Columns
from app.window.timeline.ticks import Ticks, time_ticks
from labeler.archive.samples import Samples
from labeler.arrays import Array


class Frame(Columns):
    """A range of time across a width. Columns are device pixels; `x` gives a painter's units."""

    def __init__(self, samples: Samples, start: int, stop: int, width: float, scale: float) -> None:
        self.samples, self.start, self.stop = samples, start, stop
        self.width, self.scale = max(width, 1), scale
        offsets = np.linspace(0, stop - start, max(round(width * scale), 1) + 1)
        super().__init__(samples, start + offsets.astype(np.int64))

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
