"""The sequence of 4.5 s samples that labels and predictions refer to."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs, Indices, Mask, runs
from labeler.ions import SAMPLE_NS
from labeler.lazy_rows import Chosen, LazyRows, blocks

_HALF = SAMPLE_NS // 2
_BETWEEN_PASSES = 30 * utc.MINUTE
_GROUP_LENGTH = 7 * utc.DAY
_BIN_BITS = 37


class Samples:
    """Strictly rising sample times, and the gaps between them."""

    def __init__(self, epoch: Epochs, length: int = SAMPLE_NS) -> None:
        """Another `length` serves burst records."""
        self.epoch, self._length = epoch, length

    def __len__(self) -> int:
        return len(self.epoch)

    @cached_property
    def after_gap(self) -> Mask:
        """True for the first sample, and wherever a record or more is missing before one."""
        after_gap = np.ones(len(self), bool)
        for part in blocks(slice(1, len(self))):
            after_gap[part] = _steps(self.epoch, part) >= self._length * 3 // 2
        return after_gap

    @cached_property
    def stop(self) -> LazyRows:
        """Where each sample ends. The cadence jitters, so neighbours are made to meet."""
        return LazyRows(len(self), partial(_stops, self.epoch, self._length))

    @cached_property
    def centre(self) -> LazyRows:
        epoch, half = self.epoch, self._length // 2
        return LazyRows(len(self), lambda rows: epoch[rows] + half)

    @cached_property
    def stretches(self) -> tuple[Epochs, Epochs]:
        """Starts and stops of the unbroken stretches of data."""
        first, stop = runs(np.zeros(len(self), bool), self.after_gap)
        return self.epoch[first], self.stop[stop - 1]

    @cached_property
    def passes(self) -> tuple[Epochs, Epochs]:
        """The stretches, joined across short gaps. Nothing in one pass bears on another."""
        starts, stops = self.stretches
        apart = starts[1:] - stops[:-1] > _BETWEEN_PASSES
        return np.append(starts[:1], starts[1:][apart]), np.append(stops[:-1][apart], stops[-1:])

    @property
    def begins_pass(self) -> Mask:
        begins = np.zeros(len(self), bool)
        begins[np.searchsorted(self.epoch, self.passes[0])] = True
        return begins

    @cached_property
    def days(self) -> list[slice]:
        """The samples in pieces of a day. The cuts do not depend on where the data begin."""
        if not len(self):
            return []
        starts = np.arange(self.epoch[0] // utc.DAY, self.epoch[-1] // utc.DAY + 1) * utc.DAY
        first = np.unique(np.searchsorted(self.epoch, starts)).tolist()
        return list(map(slice, first, [*first[1:], len(self)], strict=True))

    @cached_property
    def groups_of_passes(self) -> list[slice]:
        """The samples in one or more pieces, each with the passes that begin in one week."""
        starts = self.passes[0]
        cuts = np.searchsorted(self.epoch, starts[runs(starts // _GROUP_LENGTH)[0][1:]]).tolist()
        return list(map(slice, [0, *cuts], [*cuts, len(self)], strict=True))

    @cached_property
    def bins(self) -> Indices:
        """The first sample of each bin of 137 s, and lastly their number. Gaps end bins early."""
        begins = self.after_gap.copy()
        for part in blocks(slice(1, len(self))):
            begins[part] |= np.diff(self.epoch[part.start - 1 : part.stop] >> _BIN_BITS) > 0
        return np.flatnonzero(np.append(begins, True))

    def centred_before(self, times: Epochs) -> Indices:
        """For each time, how many samples have their centre before it."""
        return np.searchsorted(self.epoch, times - self._length // 2)

    def ended_by(self, times: Epochs) -> Indices:
        """For each time, how many samples have ended."""
        begun = np.searchsorted(self.epoch, times, side="right")
        return begun - (self.stop[begun - 1] > times) * (begun > 0) if len(self) else begun

    def holding(self, times: Epochs) -> Indices:
        """For each time, the sample that is drawn there, or -1 in a gap."""
        last = np.searchsorted(self.epoch, times, side="right") - 1
        return np.where(self.stop[last] > times, last, -1) if len(self) else last

    def at(self, time: int) -> int | None:
        """The sample that is drawn at this time, or None in a gap."""
        index = int(self.holding(np.array([time]))[0])
        return index if index >= 0 else None

    def nearest(self, time: int) -> int:
        """The sample at this time, or the closest one. There must be at least one."""
        before = max(int(np.searchsorted(self.epoch, time, side="right")) - 1, 0)
        after = min(before + 1, len(self) - 1)
        return before if time - self.stop[before] < self.epoch[after] - time else after

    def within(self, start: int, stop: int) -> slice:
        """The samples that belong to [start, stop): those whose centres it holds."""
        first, last = self.centred_before(np.array([start, stop])).tolist()
        return slice(first, max(first, last))

    def touching(self, start: int, stop: int) -> slice:
        """The samples of which any part is drawn between two times, both included."""
        first = int(self.ended_by(np.array([start]))[0])
        return slice(first, max(first, int(np.searchsorted(self.epoch, stop, side="right"))))

    def span(self, part: slice) -> tuple[int, int]:
        """Start and stop of a non-empty slice of samples."""
        chosen = range(len(self))[part]
        return int(self.epoch[chosen[0]]), int(self.stop[chosen[-1]])

    def matching(self, other: Epochs) -> tuple[Indices, Indices]:
        """Pairs (sample, index into `other`) where a sample of `other` holds a sample's centre."""
        if not len(other):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        near = self.within(int(other[0]), int(other[-1]) + SAMPLE_NS)
        index = Samples(other).holding(self.centre[near])
        found = np.flatnonzero(index >= 0)
        return found + near.start, index[found]


def _steps(epoch: Epochs, part: slice) -> Epochs:
    """From the sample before to each of some samples."""
    return np.diff(epoch[part.start - 1 : part.stop])


def _stops(epoch: Epochs, length: int, rows: Chosen) -> Epochs:
    index = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
    start, following = epoch[rows], epoch.take(index + 1, mode="clip")
    meets = (following > start) & (following - start < length * 3 // 2)
    return np.where(meets, following, start + length)


def merge_epochs(parts: Sequence[Epochs], burst: Sequence[bool]) -> tuple[Epochs, Indices]:
    """Join the samples of several files, each moment once, fast survey before burst.

    Returns the times, and their indices in the concatenated parts.
    """
    epoch = np.concatenate([np.empty(0, np.int64), *parts])
    apart = (_steps(epoch, part).min() > _HALF for part in blocks(slice(1, len(epoch))))
    if not any(burst) and all(apart):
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
