"""Which samples fall on each column of a picture."""

from functools import cached_property
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Epochs, Indices

_MOST_ROWS_A_COLUMN: Final = 32
"""Beyond this, a column is wider than a bin."""


class Columns:
    """A column shows the rows whose centres it holds, or else the one that it lies in."""

    def __init__(self, rows: Samples, edges: Epochs, *, exact: bool = False) -> None:
        """Unless they are `exact`, wide columns may be drawn from bins of samples."""
        self._rows, self.edges, self._exact = rows, edges, exact
        self.middles = edges[:-1] + np.diff(edges) // 2
        bounds = rows.centred_before(edges)
        inside = rows.holding(self.middles)
        narrow = (bounds[:-1] == bounds[1:]) & (inside >= 0)
        self.first = np.where(narrow, inside, bounds[:-1])
        self.last = np.where(narrow, inside + 1, bounds[1:])
        """Past the end, and equal to `first` in a gap."""
        self.filled = self.last > self.first

    @cached_property
    def bins(self) -> Indices | None:
        """(2, filled columns) ranges of `Samples.bins`; None in a view that shows single rows."""
        ranges = np.stack([self.first, self.last])[:, self.filled]
        if self._exact or np.diff(ranges, axis=0).sum() <= _MOST_ROWS_A_COLUMN * len(self.first):
            return None
        first, stop = np.searchsorted(self._rows.bins, ranges)
        return np.stack([np.minimum(first, stop - 1), stop])

    def of(self, rows: Samples) -> Columns:
        """The same times, over other rows."""
        return self if rows is self._rows else Columns(rows, self.edges, exact=self._exact)


def even_edges(start: int, stop: int, count: int) -> Epochs:
    return start + np.linspace(0, stop - start, count + 1).astype(np.int64)
