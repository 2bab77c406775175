"""Choosing a quiet window on each side of a crossing."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Indices, Mask
from labeler.crossings.observed import Observed
from labeler.crossings.records import Crossing, Span, Windows
from labeler.ions import SAMPLE_NS

FARTHEST: Final = 15 * utc.MINUTE
"""How far from its crossing a person may put a window."""
_REACH: Final = 40
_AT_ONCE: Final = 500
_SIZES: Final = ((13, 2), (7, 2), (3, 1), (2, 0))
"""A window's samples, and those kept free at both its ends. The first that fits is taken."""
_TWICE_AS_QUIET_AT: Final = 26
"""A window this many samples farther away must be twice as quiet to be chosen."""

RULES: Final = (
    f"Values are means over a window of {_SIZES[0][0]} samples on each side, or of as few as "
    f"{_SIZES[-1][0]} in a short visit. It lies where the field varies least within {_REACH} "
    "samples, nearer ones being preferred, and reaches no other crossing, UNK, transient or gap.",
)


def quiet_windows(crossings: Sequence[Crossing], observed: Observed, sides: Array) -> list[Windows]:
    """For crossings in time order. `sides` has the side of the boundaries of each sample."""
    samples = observed.samples
    if not (crossings and len(samples)):
        return [each.own_windows for each in crossings]
    index, usable = _beside(crossings, samples, sides)
    vectors = observed.field_at(index).vector_nt
    offset, length = np.zeros((2, 2, len(crossings)), np.intp)
    for first in range(0, len(crossings), _AT_ONCE):
        part = np.s_[:, first : first + _AT_ONCE]
        offset[part], length[part] = _quietest(vectors[part].astype(float), usable[part])
    ends = np.take_along_axis(index, np.stack([offset, offset + length - 1], -1), -1)
    starts, stops = samples.epoch[ends.min(axis=-1)], samples.stop[ends.max(axis=-1)]
    before, after = (
        [(start, stop) if found else None for start, stop, found in zip(*columns, strict=True)]
        for columns in zip(starts.tolist(), stops.tolist(), length.tolist(), strict=True)
    )
    chosen = (pair[:: c.direction] for c, *pair in zip(crossings, before, after, strict=True))
    return [
        (each.own_windows[0] or up, each.own_windows[1] or down)
        for each, (up, down) in zip(crossings, chosen, strict=True)
    ]


def _beside(crossings: Sequence[Crossing], samples: Samples, sides: Array) -> tuple[Indices, Mask]:
    """(2, crossings, steps): the samples before and after each, going outwards; and the usable."""
    time, earliest, latest, old, new = np.array(
        [(c.time, c.earliest, c.latest, *c.sides) for c in crossings], np.int64
    ).T
    before = np.minimum(samples.centred_before(earliest + 1), samples.ended_by(time))
    after = np.maximum(samples.centred_before(latest), np.searchsorted(samples.epoch, time))
    steps = np.arange(_REACH)
    index = np.stack([before[:, None] - 1 - steps, after[:, None] + steps])
    lowest, limit = np.append(0, after[:-1]), np.append(before[1:], len(samples))
    usable = np.stack([index[0] >= lowest[:, None], index[1] < limit[:, None]])
    usable &= (index >= 0) & (index < len(samples))
    index = index.clip(0, len(samples) - 1)
    bound = np.stack([earliest, latest])[..., None]
    apart = np.abs(np.diff(samples.centre[index], prepend=bound))
    usable &= np.logical_and.accumulate(apart < np.where(steps, 1.5, 2) * SAMPLE_NS, axis=-1)
    return index, usable & (sides[index] == np.stack([old, new])[..., None])


def _sums(values: Array, length: int) -> Array:
    """Over each run of `length` steps."""
    total = np.cumsum(np.insert(values, 0, 0, axis=2), axis=2)
    return np.asarray(total[:, :, length:] - total[:, :, :-length])


def _quietest(vectors: Array, usable: Mask) -> tuple[Indices, Indices]:
    """The first step and the length of each window. The length is 0 where none fits."""
    offset, chosen = np.zeros((2, *usable.shape[:2]), np.intp)
    missing, vectors = np.isnan(vectors[..., 0]), np.nan_to_num(vectors)
    for length, guard in _SIZES:
        fits = _sums(usable, length + 2 * guard) == length + 2 * guard
        inner = np.s_[:, :, guard : guard + fits.shape[2]]
        power = _sums(np.square(vectors).sum(axis=-1), length)[inner]
        steady = np.square(_sums(vectors, length)).sum(axis=-1)[inner] / length
        noise = np.sqrt(np.maximum(1 - steady / np.maximum(power, 1e-9), 1e-6))
        noise += _sums(missing, length)[inner]
        cost = np.where(fits, noise * (1 + np.arange(fits.shape[2]) / _TWICE_AS_QUIET_AT), np.inf)
        take = (chosen == 0) & fits.any(axis=2)
        offset[take], chosen[take] = cost.argmin(axis=2)[take] + guard, length
    return offset, chosen


def room_for_window(crossing: Crossing, side: int, others: Sequence[Crossing]) -> Span:
    """The times that a person's window may cover: 0 is upstream, and 1 downstream."""
    time, times = crossing.time, [each.time for each in others if each.stands]
    if (crossing.direction > 0) == bool(side):
        return time, min([time + FARTHEST, *(each for each in times if each > time)])
    return max([time - FARTHEST, *(each for each in times if each < time)]), time
