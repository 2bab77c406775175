"""Which samples fall on each column of a picture."""

from typing import Protocol

import numpy as np

from labeler.arrays import Epochs, containing


class Rows(Protocol):
    """The rising times of samples, or of burst records."""

    @property
    def epoch(self) -> Epochs: ...

    @property
    def centre(self) -> Epochs: ...

    @property
    def stop(self) -> Epochs: ...


class Columns:
    """A column shows the rows whose centres it holds, or else the one that it lies in."""

    def __init__(self, rows: Rows, edges: Epochs) -> None:
        self._rows, self.edges = rows, edges
        self.middles = edges[:-1] + np.diff(edges) // 2
        bounds = np.searchsorted(rows.centre, edges)
        inside = containing(rows.epoch, rows.stop, self.middles)
        narrow = (bounds[:-1] == bounds[1:]) & (inside >= 0)
        self.first = np.where(narrow, inside, bounds[:-1])
        self.last = np.where(narrow, inside + 1, bounds[1:])
        """Past the end, and equal to `first` in a gap."""
        self.filled = self.last > self.first

    def of(self, rows: Rows) -> "Columns":
        """The same times, over other rows."""
        return self if rows is self._rows else Columns(rows, self.edges)


def even_edges(start: int, stop: int, count: int) -> Epochs:
    return start + np.linspace(0, stop - start, count + 1).astype(np.int64)
