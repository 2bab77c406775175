"""Array types, and the few operations on runs that every package needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Epochs = NDArray[np.int64]
"""TT2000 nanoseconds."""
Codes = NDArray[np.int8]
"""Class codes, as in `labeler.classes`."""
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def runs(values: Array, breaks: Mask | None = None) -> tuple[Indices, Indices]:
    """First and past-the-end indices of each run of equal values.

    A run also ends before every element where `breaks` is true.
    """
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    if breaks is not None:
        begins |= breaks
    first = np.flatnonzero(begins)
    return first, np.append(first[1:], len(values))[: len(first)]


def containing(starts: Epochs, stops: Epochs, times: Epochs) -> Indices:
    """For each time, the index of the sorted [start, stop) span that holds it, or -1."""
    if not len(starts):
        return np.full(len(times), -1)
    index = np.searchsorted(starts, times, side="right") - 1
    return np.where((index >= 0) & (times < stops[index]), index, -1)


def union(starts: Epochs, stops: Epochs) -> tuple[Epochs, Epochs]:
    """Sorted spans that cover the same times, with touching and overlapping ones joined."""
    order = np.argsort(starts, kind="stable")
    starts, latest_stop = starts[order], np.maximum.accumulate(stops[order])
    first, stop = runs(np.zeros(len(starts), bool), starts > np.roll(latest_stop, 1))
    return starts[first], latest_stop[stop - 1]
