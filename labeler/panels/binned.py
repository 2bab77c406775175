"""A summary of the samples in each column, from values that need not be in memory."""

from collections.abc import Callable

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Indices
from labeler.lazy_rows import Table, blocks
from labeler.panels.columns import Columns

Summarise = Callable[[Array, Indices, Indices], Array]
"""From rows, and ranges of them that are not empty, to a row for each range.

It must also take its own results as rows.
"""


class Binned:
    """Reads all values once, to summarise each of `Samples.bins`. Close views read them again."""

    def __init__(self, samples: Samples, values: Table, summarise: Summarise) -> None:
        self._samples, self._values, self._summarise = samples, values, summarise
        bounds = samples.bins
        parts = [self._summary(values, bounds[:0], bounds[:0])]
        for block in blocks(slice(0, len(samples))):
            first, last = np.searchsorted(bounds, [block.start, block.stop])
            edges = bounds[first : last + 1]
            parts.append(self._summary(values, edges[:-1], edges[1:]))
        self._bins = np.concatenate(parts)

    def _summary(self, rows: Table, first: Indices, stop: Indices) -> Array:
        low, high = (first[0], stop[-1]) if len(first) else (0, 0)
        return self._summarise(rows[low:high], first - low, stop - low)

    def over(self, columns: Columns, empty: float = 0) -> Array:
        """A row for each column, with `empty` in a gap."""
        columns = columns.of(self._samples)
        if columns.bins is None:
            filled = columns.filled
            found = self._summary(self._values, columns.first[filled], columns.last[filled])
        else:
            found = self._summary(self._bins, *columns.bins)
        result = np.full((len(columns.first), *found.shape[1:]), empty, found.dtype)
        result[columns.filled] = found
        return result


def reduced(combine: np.ufunc, rows: Array, first: Indices, stop: Indices) -> Array:
    """With its first argument given, this is a `Summarise`."""
    if (stop - first == 1).all():
        return rows.take(first, axis=0)
    # `reduceat` takes no index past the end, so each range's last row is added afterwards.
    last = stop - 1
    found = combine.reduceat(rows[: last[-1] + 1], np.column_stack([first, last]).ravel())[::2]
    longer = np.flatnonzero(last > first)
    found[longer] = combine(found[longer], rows[last[longer]])
    return np.asarray(found)
