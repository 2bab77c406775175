"""A summary of the samples in each column, from values that need not be in memory."""

from collections.abc import Callable
from functools import cached_property
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Indices
from labeler.lazy_rows import Table, blocks
from labeler.panels.columns import Columns

Summarise = Callable[[Array, Indices, Indices], Array]
"""From rows, and ranges of them that are not empty, to a row for each range.

It must also take its own results as rows.
"""

_MOST_ROWS_A_COLUMN: Final = 32
"""Beyond this, a column is wider than a bin."""


class Binned:
    """Holds a summary for each of `Samples.bins`. Only a close view reads the values again."""

    def __init__(self, samples: Samples, values: Table, summarise: Summarise) -> None:
        self._samples, self._values, self._summarise = samples, values, summarise

    @cached_property
    def bins(self) -> Array:
        bounds, parts = self._samples.bins, [self._of_rows(*np.empty((2, 0), np.intp))]
        for block in blocks(slice(0, len(self._samples))):
            first, stop = np.searchsorted(bounds, [block.start, block.stop])
            parts.append(self._of_rows(bounds[first:stop], bounds[first + 1 : stop + 1]))
        return np.concatenate(parts)

    def _of_rows(self, first: Indices, stop: Indices) -> Array:
        return self._summary(self._values, first, stop)

    def _summary(self, rows: Table, first: Indices, stop: Indices) -> Array:
        low, high = (first[0], stop[-1]) if len(first) else (0, 0)
        return self._summarise(rows[low:high], first - low, stop - low)

    def over(self, columns: Columns, empty: float = 0) -> Array:
        """A row for each column, with `empty` in a gap."""
        columns = columns.of(self._samples)
        first, stop = columns.first[columns.filled], columns.last[columns.filled]
        if columns.exact or (stop - first).sum() <= _MOST_ROWS_A_COLUMN * len(columns.first):
            found = self._of_rows(first, stop)
        else:
            first, stop = np.searchsorted(self._samples.bins, [first, stop])
            found = self._summary(self.bins, np.minimum(first, stop - 1), stop)
        result = np.full((len(columns.first), *found.shape[1:]), empty, found.dtype)
        result[columns.filled] = found
        return result


def reduced(combine: np.ufunc, rows: Array, first: Indices, stop: Indices) -> Array:
    """With its first argument given, this is a `Summarise`."""
    padded = np.concatenate([rows, rows[-1:]])  # `reduceat` takes no index past the end.
    return np.asarray(combine.reduceat(padded, np.column_stack([first, stop]).ravel())[::2])
