"""A long array that stays on disk, and is read a piece at a time when rows are asked for."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final

import numpy as np

from labeler.arrays import Array, Indices, runs

_PIECES_KEPT: Final = 16


class LazyRows:
    """Index it as an array. The result is an ordinary array, and a copy."""

    def __init__(self, bounds: Indices, read: Callable[[int], Array], like: Array) -> None:
        """`read(n)` gives the rows from `bounds[n]` to `bounds[n + 1]`, which are as in `like`."""
        self._bounds, self._read = bounds, lru_cache(_PIECES_KEPT)(read)
        self.shape, self.dtype = (int(bounds[-1]), *like.shape[1:]), like.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: Any) -> Array:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if isinstance(rows, slice) and rows.step is None:
            return self._between(*rows.indices(len(self))[:2])[:, *rest]
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        taken = self._at(np.where(rows < 0, rows + len(self), rows).ravel())[:, *rest]
        return taken.reshape(rows.shape + taken.shape[1:])

    def _between(self, first: int, stop: int) -> Array:
        found, row = np.empty((max(stop - first, 0), *self.shape[1:]), self.dtype), first
        while row < stop:
            piece = int(np.searchsorted(self._bounds, row, "right")) - 1
            begin = self._bounds[piece]
            part = self._read(piece)[row - begin : stop - begin]
            found[row - first : row - first + len(part)] = part
            row = self._bounds[piece + 1]
        return found

    def _at(self, rows: Indices) -> Array:
        if ((rows < 0) | (rows >= len(self))).any():
            raise IndexError(f"there are only {len(self)} rows")
        found = np.empty((len(rows), *self.shape[1:]), self.dtype)
        pieces = np.searchsorted(self._bounds, rows, "right") - 1
        order = np.argsort(pieces, kind="stable")
        for first, stop in zip(*runs(pieces[order]), strict=True):
            own, piece = order[first:stop], int(pieces[order[first]])
            found[own] = self._read(piece).take(rows[own] - self._bounds[piece], axis=0)
        return found


Table = Array | LazyRows
"""Rows that may still be on disk: take what is needed with an index."""
