"""What deserves a person's eye, ranked by how many wrong samples a look may mend."""

from enum import IntEnum
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Indices, Mask, runs
from labeler.classes import UNLABELLED
from labeler.predictions.proposals import DOUBTFUL_FROM, NOVEL_ABOVE, Proposals, with_holes_filled
from labeler.project.review_store import Marks
from labeler.review.clusters import Clusters
from labeler.review.typical import representatives


class Reason(IntEnum):
    """The later, the more specific."""

    TYPICAL = 0
    """It stands for many similar samples, of which nobody has checked any."""
    DOUBTFUL = 1
    BOUNDARY = 2
    NOVEL = 3
    DISAGREEMENT = 4
    """The label differs from the model's proposal."""
    COMPARED = 5
    """Another track differs."""


ITEM: Final = np.dtype(
    [
        ("start", np.int64),
        ("stop", np.int64),
        ("reason", np.int8),
        ("code", np.int8),
        ("other", np.int8),
        ("worth", np.float32),
        ("skipped", bool),
    ]
)
"""`code` is what accepting gives. `other` is the label in dispute, or the class after a boundary.

`worth` is roughly the number of wrong samples that an answer may mend.
"""

_USUAL_DOUBT: Final = 0.05
"""Segments that are right have about this much."""
_UNSUSPECTED: Final = 0.05
"""The risk that a sample is wrong although the model has no doubt."""
_LONGEST_TYPICAL: Final = 600
_BESIDE_BOUNDARY: Final = 3
_LEAST_RUN: Final = 3


def build_queue(
    samples: Samples,
    proposals: Proposals,
    marks: Marks,
    atlas: Clusters,
    *,
    unrefitted: Codes,
    compared: Codes,
) -> Array:
    """`ITEM` rows, the worthiest first.

    `unrefitted` are the model's own proposals, and `compared` is what another track says where
    it disagrees, and `UNLABELLED` elsewhere.
    """
    survey = _Survey(samples, proposals, marks)
    items = np.concatenate(
        [
            survey.typical(atlas),
            survey.doubtful(),
            survey.boundaries(),
            survey.novel(),
            survey.disagreements(unrefitted),
            survey.compared(compared),
        ]
    )
    return _once_each(items[np.argsort(-items["worth"], kind="stable")])


def _once_each(items: Array) -> Array:
    """A span that has several reasons keeps its best rank, and the most specific reason."""
    order = np.lexsort((-items["reason"], items["stop"], items["start"]))
    first, _ = runs(items["start"][order], np.diff(items["stop"][order], prepend=0) != 0)
    rank = np.minimum.reduceat(order, first)
    kept = items[order[first]]
    kept["worth"] = items["worth"][rank]
    return kept[np.argsort(rank)]


def framed(item: Array) -> tuple[int, int]:
    """The range in which an item is shown, with enough around it to judge it."""
    start, stop = int(item["start"]), int(item["stop"])
    margin = max(stop - start, min(8 * (stop - start), 30 * utc.MINUTE), 2 * utc.MINUTE)
    return start - margin, stop + margin


def outside(items: Array, start: int, stop: int) -> Mask:
    """The items that an answer on [start, stop) leaves standing: it covers under half of each."""
    shared = np.minimum(items["stop"], stop) - np.maximum(items["start"], start)
    return np.asarray(2 * shared < items["stop"] - items["start"])


class _Survey:
    def __init__(self, samples: Samples, proposals: Proposals, marks: Marks) -> None:
        self._samples, self._marks = samples, marks
        self._codes, self._doubt = proposals.codes, proposals.doubt
        self._novelty = proposals.predictions.novelty
        self._open = marks.open & (self._codes != UNLABELLED)
        self._edges = self._changes(self._codes)

    def _changes(self, codes: Codes) -> Mask:
        return np.asarray(self._samples.after_gap | (codes != np.roll(codes, 1)))

    def _items(self, reason: Reason, first: Indices, stop: Indices, worth: Array) -> Array:
        items = np.empty(len(first), ITEM)
        items["start"], items["stop"] = self._samples.epoch[first], self._samples.stop[stop - 1]
        items["reason"], items["worth"] = reason, worth
        items["code"], items["other"] = self._codes[first], self._marks.codes[first]
        items["skipped"] = 2 * _sums(self._marks.skipped, first, stop) > stop - first
        return items

    def typical(self, atlas: Clusters) -> Array:
        usable = self._open & (atlas.kind >= 0) & (self._codes >= 0) & ~self._marks.skipped
        breaks = self._edges.copy()
        breaks[::_LONGEST_TYPICAL] = True
        first, stop = _runs_of(usable, breaks, _LEAST_RUN)
        risk = (_UNSUSPECTED + self._doubt) * usable
        picks = dict(representatives(atlas, self._marks.checked, risk, first, stop))
        chosen, worth = np.array(list(picks), np.intp), np.array(list(picks.values()))
        return self._items(Reason.TYPICAL, first[chosen], stop[chosen], worth)

    def doubtful(self) -> Array:
        first, stop = _runs_of(self._open & (self._doubt >= DOUBTFUL_FROM), self._edges)
        # The odd UNK sample is seen with its boundary.
        kept = stop - first >= _LEAST_RUN
        worth = _sums(self._doubt - _USUAL_DOUBT, first, stop)
        return self._items(Reason.DOUBTFUL, first, stop, worth)[kept]

    def boundaries(self) -> Array:
        """Each change of class, with the UNK between and a few samples on either side."""
        codes = self._codes
        first, stop = _runs_of(codes >= 0, self._edges)
        before, after = stop[:-1] - 1, first[1:]
        broken = _sums(self._samples.after_gap | (codes == UNLABELLED), before + 1, after + 1) > 0
        kept = (codes[before] != codes[after]) & ~broken & self._open[before] & self._open[after]
        begin = np.maximum(before + 1 - _BESIDE_BOUNDARY, first[:-1])[kept]
        end = np.minimum(after + _BESIDE_BOUNDARY, stop[1:])[kept]
        items = self._items(Reason.BOUNDARY, begin, end, 1 + _sums(self._doubt, begin, end))
        items["other"] = codes[end - 1]
        return items

    def novel(self) -> Array:
        """A model trained on widely varied data finds little novel, so its outliers count too."""
        known = self._novelty[::16][~np.isnan(self._novelty[::16])]
        bar = np.clip(2 * np.median(known) if len(known) else 0, NOVEL_ABOVE / 2, NOVEL_ABOVE)
        novel = with_holes_filled(self._novelty > bar)
        first, stop = _runs_of(self._open & novel, self._edges, _LEAST_RUN)
        excess = np.fmin(np.fmax(self._novelty - bar, 0.1), 1)
        return self._items(Reason.NOVEL, first, stop, _sums(excess, first, stop) / 2)

    def disagreements(self, unrefitted: Codes) -> Array:
        """A refit may have learned a slip, so a person's labels face the model's own view too."""
        labels, marks = self._marks.codes, self._marks
        still = (self._codes != labels) & (self._codes >= 0)
        said = np.where(still | marks.bulk_accepted, self._codes, unrefitted)
        differs = (labels >= 0) & (said >= 0) & (said != labels) & ~marks.decided
        label_edges = self._changes(labels)
        first, stop = _runs_of(differs, label_edges | self._changes(said))
        # An edge may differ by a sample or two, but a stray segment so short is a slip.
        stray = label_edges[first] & label_edges[stop % max(len(labels), 1)]
        kept = stray | (stop - first >= _LEAST_RUN)
        first, stop = first[kept], stop[kept]
        weight = np.where(still & ~marks.bulk_accepted, np.float32(1), np.float32(0.5))
        items = self._items(Reason.DISAGREEMENT, first, stop, _sums(weight, first, stop))
        items["code"] = said[first]
        return items

    def compared(self, said: Codes) -> Array:
        first, stop = _runs_of(said != UNLABELLED, self._changes(said))
        items = self._items(Reason.COMPARED, first, stop, stop - first)
        items["code"] = said[first]
        return items


def _runs_of(chosen: Mask, breaks: Mask, least: int = 1) -> tuple[Indices, Indices]:
    first, stop = runs(chosen, breaks)
    kept = chosen[first] & (stop - first >= least)
    return first[kept], stop[kept]


def _sums(values: Array, first: Indices, stop: Indices) -> Array:
    """Over each non-empty [first, stop)."""
    bounds = np.column_stack([first, stop]).ravel()
    return np.add.reduceat(np.append(values, values[:1]), bounds, dtype=np.float32)[::2]
