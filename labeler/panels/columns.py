"""Which samples fall on each column of a picture."""

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Epochs


class Columns:
    """A column shows the rows whose centres it holds, or else the one that it lies in."""

    def __init__(self, rows: Samples, edges: Epochs, *, exact: bool = False) -> None:
        """Unless they are `exact`, wide columns may be drawn from bins of samples."""
        self._rows, self.edges, self.exact = rows, edges, exact
        self.middles = edges[:-1] + np.diff(edges) // 2
        bounds = rows.centred_before(edges)
        inside = rows.holding(self.middles)
        narrow = (bounds[:-1] == bounds[1:]) & (inside >= 0)
        self.first = np.where(narrow, inside, bounds[:-1])
        self.last = np.where(narrow, inside + 1, bounds[1:])
        """Past the end, and equal to `first` in a gap."""
        self.filled = self.last > self.first

    def of(self, rows: Samples) -> "Columns":
        """The same times, over other rows."""
        return self if rows is self._rows else Columns(rows, self.edges, exact=self.exact)


def even_edges(start: int, stop: int, count: int) -> Epochs:
    return start + np.linspace(0, stop - start, count + 1).astype(np.int64)
