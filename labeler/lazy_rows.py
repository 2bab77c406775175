"""A long array that is not held in memory: its rows are read or worked out when asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Final

import numpy as np

from labeler.arrays import Array, Indices, runs

_PIECES_KEPT: Final = 16
_ROWS_AT_ONCE: Final = 50_000

Chosen = slice | Indices


class LazyRows:
    """Index it as an array. The result is an ordinary array, and a copy."""

    def __init__(self, count: int, take: Callable[[Chosen], Array]) -> None:
        """`take` gives the rows of a plain slice, or of flat indices. Both lie within `count`."""
        self._take, like = take, take(slice(0, 0))
        self.shape, self.dtype = (count, *like.shape[1:]), like.dtype

    @classmethod
    def in_pieces(
        cls, pieces: Sequence[slice], read: Callable[[int], Array], like: Array
    ) -> LazyRows:
        """`read(n)` gives the rows of `pieces[n]`, which are as in `like`. The latest are kept."""
        bounds = np.array([0, *(piece.stop for piece in pieces)])
        read, empty = lru_cache(_PIECES_KEPT)(read), np.array(like[:0])

        def between(first: int, stop: int) -> Array:
            found, row = np.empty((stop - first, *empty.shape[1:]), empty.dtype), first
            while row < stop:
                piece = int(np.searchsorted(bounds, row, "right")) - 1
                part = read(piece)[row - bounds[piece] : stop - bounds[piece]]
                found[row - first : row - first + len(part)] = part
                row = bounds[piece + 1]
            return found

        def take(rows: Chosen) -> Array:
            if isinstance(rows, slice):
                return between(rows.start, rows.stop)
            found = np.empty((len(rows), *empty.shape[1:]), empty.dtype)
            numbers = np.searchsorted(bounds, rows, "right") - 1
            order = np.argsort(numbers, kind="stable")
            for first, stop in zip(*runs(numbers[order]), strict=True):
                own, piece = order[first:stop], int(numbers[order[first]])
                found[own] = read(piece).take(rows[own] - bounds[piece], axis=0)
            return found

        return cls(int(bounds[-1]), take)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: Any) -> Array:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if isinstance(rows, slice) and rows.step is None:
            first, stop, _ = rows.indices(len(self))
            return self._take(slice(first, max(first, stop)))[:, *rest]
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        flat = np.where(rows < 0, rows + len(self), rows).ravel()
        if ((flat < 0) | (flat >= len(self))).any():
            raise IndexError(f"there are only {len(self)} rows")
        taken = self._take(flat)[:, *rest]
        return taken.reshape(rows.shape + taken.shape[1:])[()]


Table = Array | LazyRows
"""Rows that may not be in memory: take what is needed with an index."""


def part_of(table: Table, part: slice) -> LazyRows:
    """The rows from `part.start` to `part.stop`, without reading any."""

    def take(rows: Chosen) -> Array:
        if isinstance(rows, slice):
            return np.array(table[rows.start + part.start : rows.stop + part.start])
        return table[rows + part.start]

    return LazyRows(part.stop - part.start, take)


def blocks(part: slice) -> Iterator[slice]:
    """A long range of rows in short ones, so that work on them needs little memory."""
    for first in range(part.start, part.stop, _ROWS_AT_ONCE):
        yield slice(first, min(first + _ROWS_AT_ONCE, part.stop))
