"""Principal components of more rows than fit in memory.

A few thousand rows, evenly spread, give the directions worth keeping. One pass then projects every
row onto those, and the components and their fractions of the variance come from all rows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.analysis.averaging import evenly
from labeler.arrays import Array, Floats, Indices

KEPT: Final = 32
"""Directions. The first ten or so are exact enough to show, and the rest help to find the like."""
SCOUTED: Final = 2048
"""Rows held at once: 134 MB of distributions."""
_ROUNDS: Final = 5

Rows = Callable[[Indices], Iterable[tuple[Indices, Floats]]]
"""Gives the usable ones of some rising rows, a few at a time: their numbers, and (n, D) values."""


@dataclass(frozen=True)
class Components:
    rows: Indices
    """Those that were usable."""
    scores: Floats
    """(rows, K)"""
    axes: Floats
    """(K, D) unit vectors, each with its largest element positive."""
    explained: Array
    """(K,) fractions of the total variance."""


def principal_components(read: Rows, rows: Indices) -> Components | None:
    """None if fewer than two rows differ."""
    scouted = _scout(read, evenly(rows, SCOUTED)) or _scout(read, rows)
    if not scouted:
        return None
    centre, basis = scouted
    found, projected = [], []
    total, squares = np.zeros(len(centre)), 0.0
    for numbers, values in read(rows):
        values = values - centre
        found.append(numbers)
        projected.append(values @ basis)
        total += values.sum(axis=0)
        squares += np.vecdot(values, values).sum(dtype=float)
    scores = np.concatenate(projected)
    projected.clear()
    spread = squares - total @ total / len(scores)
    if not spread > 0:
        return None
    scores -= (total @ basis / len(scores)).astype(np.float32)
    blocks = (each.astype(float) for each in np.array_split(scores, len(scores) // 8192 + 1))
    spreads, turn = np.linalg.eigh(sum(block.T @ block for block in blocks))
    spreads, turn = spreads[::-1], turn[:, ::-1].astype(np.float32)
    axes = (basis @ turn).T
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    explained = np.maximum(spreads, 0) / spread
    return Components(
        np.concatenate(found), scores @ (turn * signs), axes * signs[:, None], explained
    )


def _scout(read: Rows, rows: Indices) -> tuple[Floats, Floats] | None:
    """The mean of the first usable rows, and (D, K) directions that hold most of their spread."""
    held, count = np.empty((0, 0), np.float32), 0
    for _, values in read(rows):
        if not count:
            held = np.empty((min(len(rows), SCOUTED), values.shape[1]), np.float32)
        values = values[: len(held) - count]
        held[count : (count := count + len(values))] = values
        if count == len(held):
            break
    if count < 2:
        return None
    held = held[:count]
    centre = held.mean(axis=0, dtype=float).astype(np.float32)
    if len(centre) <= KEPT:
        return centre, np.eye(len(centre), dtype=np.float32)
    held -= centre
    sketch = np.random.default_rng(0).standard_normal((count, KEPT), np.float32)
    for _ in range(_ROUNDS):
        sketch = np.linalg.qr(held @ (sketch.T @ held).T).Q
    return centre, np.linalg.qr((sketch.T @ held).T).Q
