"""The sequence of 4.5 s samples that labels and predictions refer to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs, Indices, Mask, containing, runs
from labeler.ions import SAMPLE_NS

_HALF = SAMPLE_NS // 2
_BETWEEN_PASSES = 30 * utc.MINUTE
_GROUP_SAMPLES = 200_000


class Samples:
    """Strictly rising sample times, and the gaps between them."""

    def __init__(self, epoch: Epochs) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.epoch)

    @cached_property
    def after_gap(self) -> Mask:
        """True for the first sample, and wherever a record or more is missing before one."""
        return np.append(True, np.diff(self.epoch) >= SAMPLE_NS + _HALF)[: len(self)]

    @cached_property
    def stop(self) -> Epochs:
        """Where each sample ends. The cadence jitters, so neighbours are made to meet."""
        stop = self.epoch + SAMPLE_NS
        np.copyto(stop[:-1], self.epoch[1:], where=~self.after_gap[1:])
        return stop

    @cached_property
    def centre(self) -> Epochs:
        return self.epoch + _HALF

    @cached_property
    def stretches(self) -> tuple[Epochs, Epochs]:
        """Starts and stops of the unbroken stretches of data."""
        first, stop = runs(np.zeros(len(self), bool), self.after_gap)
        return self.epoch[first], self.stop[stop - 1]

    @cached_property
    def days(self) -> list[slice]:
        """The samples in pieces of a day. The cuts do not depend on where the data begin."""
        if not len(self):
            return []
        starts = np.arange(self.epoch[0] // utc.DAY, self.epoch[-1] // utc.DAY + 1) * utc.DAY
        first = np.unique(np.searchsorted(self.epoch, starts)).tolist()
        return list(map(slice, first, [*first[1:], len(self)]))

    def groups_of_passes(self) -> list[slice]:
        """The samples in large pieces, cut only at long gaps, for work that needs much memory."""
        starts, stops = self.stretches
        cuts = np.searchsorted(self.epoch, starts[1:][starts[1:] - stops[:-1] > _BETWEEN_PASSES])
        cuts = cuts[np.diff(cuts // _GROUP_SAMPLES, prepend=0) > 0].tolist()
        return list(map(slice, [0, *cuts], [*cuts, len(self)]))

    def at(self, time: int) -> int | None:
        """The sample that is drawn at this time, or None in a gap."""
        index = int(containing(self.epoch, self.stop, np.array([time]))[0])
        return index if index >= 0 else None

    def nearest(self, time: int) -> int:
        """The sample at this time, or the closest one. There must be at least one."""
        before = max(int(np.searchsorted(self.epoch, time, side="right")) - 1, 0)
        after = min(before + 1, len(self) - 1)
        return before if time - self.stop[before] < self.epoch[after] - time else after

    def within(self, start: int, stop: int) -> slice:
        """The samples that belong to [start, stop): those whose centres it holds."""
        first, last = np.searchsorted(self.centre, [start, stop])
        return slice(int(first), int(max(first, last)))

    def touching(self, start: int, stop: int) -> slice:
        """The samples of which any part is drawn between two times, both included."""
        first = int(np.searchsorted(self.stop, start, side="right"))
        return slice(first, max(first, int(np.searchsorted(self.epoch, stop, side="right"))))

    def span(self, part: slice) -> tuple[int, int]:
        """Start and stop of a non-empty slice of samples."""
        return int(self.epoch[part][0]), int(self.stop[part][-1])

    def matching(self, other: Epochs) -> tuple[Indices, Indices]:
        """Pairs (sample, index into `other`) where a sample of `other` holds a sample's centre."""
        if not len(other):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        near = self.within(int(other[0]), int(other[-1]) + SAMPLE_NS)
        index = containing(other, Samples(other).stop, self.centre[near])
        found = np.flatnonzero(index >= 0)
        return found + near.start, index[found]


def merge_epochs(parts: Sequence[Epochs], burst: Sequence[bool]) -> tuple[Epochs, Indices]:
    """Join the samples of several files, each moment once, fast survey before burst.

    Returns the times, and their indices in the concatenated parts.
    """
    epoch = np.concatenate([np.empty(0, np.int64), *parts])
    if not any(burst) and (np.diff(epoch) > _HALF).all():
        return epoch, np.arange(len(epoch))
    is_burst = np.repeat(np.array(burst, bool), [len(part) for part in parts])
    chosen = _distinct(epoch, np.flatnonzero(~is_burst))
    if is_burst.any():
        extra, fast = np.flatnonzero(is_burst), epoch[chosen]
        # A burst sample must keep clear of the fast ones by half a sample on either side.
        clear = np.searchsorted(fast, epoch[extra] - _HALF) == np.searchsorted(
            fast, epoch[extra] + _HALF, side="right"
        )
        chosen = _distinct(epoch, np.concatenate([chosen, extra[clear]]))
    return epoch[chosen], chosen


def _distinct(epoch: Epochs, candidates: Indices) -> Array:
    """In time order, without samples that would hold an earlier one's centre."""
    ordered = candidates[np.argsort(epoch[candidates], kind="stable")]
    times = epoch[ordered]
    keep = np.ones(len(times), bool)
    for index in np.flatnonzero(np.diff(times) <= _HALF) + 1:
        if keep[index - 1]:
            last_kept = times[index - 1]
        keep[index] = times[index] - last_kept > _HALF
    return ordered[keep]
