"""Exact reductions over any ranges of a long array, in logarithmic time."""

import numpy as np

from labeler.arrays import Array, Indices


class Pyramid:
    """Each level reduces the pairs of the one below. The values themselves are not copied."""

    def __init__(self, values: Array, reduce: np.ufunc, empty: float = 0) -> None:
        self._reduce, self._empty = reduce, empty
        self._levels = [values]
        while len(below := self._levels[-1]) > 1:
            self._levels.append(reduce(below[:-1:2], below[1::2]))

    def update(self, part: slice, values: Array) -> None:
        self._levels[0][part] = values
        first, stop = part.start, part.stop
        for below, level in zip(self._levels, self._levels[1:], strict=False):
            first, stop = first // 2, min((stop + 1) // 2, len(level))
            pairs = below[2 * first : 2 * stop]
            level[first:stop] = self._reduce(pairs[::2], pairs[1::2])

    def over(self, first: Indices, stop: Indices) -> Array:
        """A row for each range [first, stop), with `empty` for an empty one."""
        base = self._levels[0]
        result = np.full((len(first), *base.shape[1:]), self._empty, base.dtype)
        for level in self._levels:
            if not (live := first < stop).any():
                break
            # An odd end has no partner within the range, so it is taken at this level.
            for end, index in ((first, first), (stop, stop - 1)):
                rows = np.flatnonzero(live & (end & 1 == 1))
                result[rows] = self._reduce(result.take(rows, 0), level.take(index[rows], 0))
            first, stop = (first + 1) >> 1, stop >> 1
        return result
