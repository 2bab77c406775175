"""Cutting the data into pages on which every proposed change can be seen."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Indices, runs
from labeler.classes import UNK, UNLABELLED
from labeler.ions import SAMPLE_NS
from labeler.predictions.proposals import SHORTEST_VISIT
from labeler.project.review_store import Marks
from labeler.review.by_group import ByGroup

Span = tuple[int, int]
EVERYTHING: Final[Span] = (utc.EARLIEST, utc.LATEST)

PIXELS: Final = 1000
"""The width of the timeline that pages are cut for."""
LEAST_PIXELS: Final = 3
"""The width of the shortest visit on a page, unless the page shows every sample anyway."""
SHORTEST: Final = PIXELS * SAMPLE_NS
LONGEST: Final = 12 * utc.HOUR
MOST_VISITS: Final = 24
_LEAD: Final = 5 * utc.MINUTE
"""A page ends this long before a visit that it cannot show, so the next shows how that begins."""

RUN: Final = np.dtype([("start", np.int64), ("count", np.int64), ("code", np.int8)])
VISIT: Final = np.dtype([("start", np.int64), ("length", np.int64)])
"""A run of one class with a class on either side."""


def class_runs(samples: Samples, proposed: Codes, marks: Marks) -> list[Array]:
    """The `RUN` rows of the proposals, and those of the labels.

    Painted labels are left out, so that correcting and checking a page never cuts it anew.
    """
    both = []
    for codes in (proposed, np.where(marks.painted, np.int8(UNLABELLED), marks.codes)):
        first, stop = runs(codes)
        both.append(rows := np.empty(len(first), RUN))
        rows["start"], rows["count"], rows["code"] = (
            samples.epoch[first],
            stop - first,
            codes[first],
        )
    return both


def visits_in(*pieces: Sequence[Array]) -> list[Array]:
    """The `VISIT` rows of both, from the `class_runs` of one piece of the samples after another."""
    return [_visits(np.concatenate(rows)) for rows in zip(*pieces, strict=True)]


def _visits(rows: Array) -> Array:
    first, _ = runs(rows["code"])
    codes, count = rows["code"][first], np.add.reduceat(rows["count"], first)
    before, own, after = codes[:-2], codes[1:-1], codes[2:]
    known = (before != UNLABELLED) & (own != UNLABELLED) & (after != UNLABELLED)
    # UNK in a boundary is seen with that, and a stray bad sample needs no look.
    transient = (before == after) & (count[1:-1] >= SHORTEST_VISIT)
    kept = np.flatnonzero(known & ((own != UNK) | transient)) + 1
    visits = np.empty(len(kept), VISIT)
    visits["start"], visits["length"] = rows["start"][first[kept]], count[kept] * SAMPLE_NS
    return visits


def cut_pages(
    samples: Samples, visits: Sequence[Array], scope: Span = EVERYTHING, kept: Span | None = None
) -> Indices:
    """The first sample of each page in `scope`, and lastly the sample after the last page.

    `kept` is a page that stays one. It only gets shorter, if it now has visits that it would hide.
    """
    whole, fixed = samples.within(*scope), samples.within(*kept or (0, 0))
    pass_ends = samples.passes[1]
    bounds = [first := whole.start]
    while first < whole.stop:
        start = int(samples.epoch[first])
        end = min(int(pass_ends[np.searchsorted(pass_ends, start, "right")]), scope[1])
        latest = min([start + LONGEST, *(_latest_stop(each, start) for each in visits)])
        if kept and first == fixed.start:
            latest = min(latest, kept[1])
        elif latest < end < latest + (latest - start) // 4:  # The last page would be a sliver.
            latest = (start + end) // 2
        stop = max(samples.within(start, min(latest, end)).stop, first + 1)
        bounds.append(first := fixed.start if first < fixed.start < stop else stop)
    return np.array(bounds)


class PageCutter:
    """As `cut_pages`, but each cut after the first looks only where something has changed."""

    def __init__(self, samples: Samples) -> None:
        self.samples, self._groups = samples, ByGroup[Indices](samples)

    def cut(self, visits: Sequence[Array], scope: Span, kept: Span | None) -> Indices:
        starts = [np.ascontiguousarray(each["start"]) for each in visits]

        def limits(span: Span) -> tuple[Span, Span | None]:
            here = kept if kept and span[0] <= kept[0] < span[1] else None
            return (max(scope[0], span[0]), min(scope[1], span[1])), here

        def near(span: Span) -> list[Array]:
            parts = (np.searchsorted(each, [span[0], span[1] + LONGEST + _LEAD]) for each in starts)
            return [each[first:stop] for each, (first, stop) in zip(visits, parts, strict=True)]

        firsts = self._groups.results(
            lambda span: ([each.tobytes() for each in near(span)], limits(span)),
            lambda _, span: cut_pages(self.samples, near(span), *limits(span))[:-1],
        )
        return np.concatenate([*firsts, [self.samples.within(*scope).stop]])


def _latest_stop(visits: Array, start: int) -> int:
    """Where a page must end, to show each of its visits and not too many."""
    first, stop = np.searchsorted(visits["start"], [start, start + LONGEST + _LEAD])
    near = visits[first:stop]
    shown_until = start + np.minimum(near["length"], LONGEST) * PIXELS // LEAST_PIXELS
    shown_until[MOST_VISITS:] = start
    latest = np.maximum(shown_until, near["start"] - _LEAD).min(initial=utc.LATEST)
    return max(int(latest), start + SHORTEST)


def framed(start: int, stop: int) -> Span:
    """The range in which a page is shown, with a little of its neighbours."""
    margin = max((stop - start) // 50, 2 * SAMPLE_NS)
    return start - margin, stop + margin
