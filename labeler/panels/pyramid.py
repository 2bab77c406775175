"""Exact reductions over any ranges of a long array, in logarithmic time."""

from typing import Final

import numpy as np

from labeler.arrays import Array, Indices, Mask

_GROUP: Final = 4
"""Rows to each row of the next level. All the levels then take a third of the values' memory."""


class Pyramid:
    """Each level reduces the groups of the one below. The values themselves are not copied."""

    def __init__(self, values: Array, combine: np.ufunc, empty: float = 0) -> None:
        self._combine, self._empty = combine, empty
        self._levels = [values]
        while len(below := self._levels[-1]) >= _GROUP:
            self._levels.append(self._groups(below, 0, len(below) // _GROUP))

    def _groups(self, below: Array, first: int, stop: int) -> Array:
        groups = np.full((stop - first, *below.shape[1:]), self._empty, below.dtype)
        for member in range(_GROUP):
            rows = slice(first * _GROUP + member, stop * _GROUP, _GROUP)
            self._combine(groups, below[rows], out=groups)
        return groups

    def update(self, part: slice, values: Array) -> None:
        self._levels[0][part] = values
        first, stop = part.start, part.stop
        for below, level in zip(self._levels, self._levels[1:], strict=False):
            first, stop = first // _GROUP, min(-(-stop // _GROUP), len(level))
            level[first:stop] = self._groups(below, first, stop)

    def over(self, first: Indices, stop: Indices) -> Array:
        """A row for each range [first, stop), with `empty` for an empty one."""
        base = self._levels[0]
        result = np.full((len(first), *base.shape[1:]), self._empty, base.dtype)
        offsets = np.arange(_GROUP - 1)[:, None]
        for level in self._levels:
            if not (first < stop).any():
                break
            # The rows at either end that fill no whole group are taken at this level.
            first_above, stop_above = (first + _GROUP - 1) // _GROUP, stop // _GROUP
            head_stop = np.minimum(first_above * _GROUP, stop)
            for begin, end in (
                (first, head_stop),
                (np.maximum(stop_above * _GROUP, head_stop), stop),
            ):
                rows = begin + offsets
                taken = level.take(rows, 0, mode="clip")
                self._blank(taken, rows >= end)
                for each in taken:
                    self._combine(result, each, out=result)
            first, stop = first_above, np.maximum(stop_above, first_above)
        return result

    def _blank(self, taken: Array, unwanted: Mask) -> None:
        """Each row is written as one item, which is far quicker than number by number."""
        empty = np.full(taken.shape[2:], self._empty, taken.dtype).ravel()
        item = np.dtype((np.void, empty.nbytes))
        np.putmask(taken.reshape(-1).view(item), unwanted, empty.view(item))
