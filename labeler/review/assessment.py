"""What a review shows of one timeline: proposals, spots, and what teaching would change."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Final

import numpy as np
from threadpoolctl import threadpool_limits

from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import UNLABELLED
from labeler.crossings.records import Transient
from labeler.crossings.transients import with_transients
from labeler.labels.intervals import Intervals, labels_at
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import Proposals, propose
from labeler.project.review_store import Marks
from labeler.review.refit import fit_layers, with_layers
from labeler.review.spots import find_spots, sudden_changes

CHANGE: Final = np.dtype(
    [(name, np.int64) for name in ("start", "stop", "count", "before", "after")]
)


@contextmanager
def _one_thread() -> Iterator[None]:
    """The matrices are small: on a busy machine, BLAS's threads wait ten times what they work."""
    with threadpool_limits(1, "blas"):
        yield


@dataclass(frozen=True)
class Lesson:
    """What was learned from corrections, before it is applied."""

    layers: dict[str, bytes]
    before: Codes
    after: Codes
    """The proposals without and with it."""
    changed: Mask
    """Where they differ, on samples that are not checked."""
    unchecked: int
    """How many samples that are not checked have a proposal."""

    def places(self, samples: Samples) -> Array:
        """A `CHANGE` row for each run of one change, the longest first."""
        pair = np.where(self.changed, 256 * self.before.astype(int) + self.after, -(2**20))
        first, stop = runs(pair, samples.after_gap)
        first, stop = first[self.changed[first]], stop[self.changed[first]]
        places = np.empty(len(first), CHANGE)
        places["start"], places["stop"] = samples.epoch[first], samples.stop[stop - 1]
        places["before"], places["after"] = self.before[first], self.after[first]
        places["count"] = stop - first
        return places[np.argsort(first - stop, kind="stable")]


@dataclass(frozen=True, eq=False)
class Basis:
    """All that shapes the proposals. No label does."""

    predictions: Predictions
    layers: Mapping[str, bytes] = field(default_factory=dict)
    transients: tuple[Transient, ...] = ()
    """Those that a person decided on."""

    def same_as(self, other: "Basis") -> bool:
        decided = (self.layers, self.transients) == (other.layers, other.transients)
        return decided and self.predictions is other.predictions


class Assessor:
    """Keeps what no label changes, so that it is worked out once."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._last: tuple[Basis, Proposals] | None = None

    @cached_property
    def _sudden(self) -> Mask:
        return sudden_changes(self.timeline.flux)

    def proposals(self, basis: Basis) -> Proposals:
        last = self._last
        if not (last and last[0].same_as(basis)):
            self._last = last = basis, self._propose(basis)
        return last[1]

    @_one_thread()
    def _propose(self, basis: Basis) -> Proposals:
        proposals = propose(self.timeline.samples, with_layers(basis.predictions, basis.layers))
        return with_transients(self.timeline, proposals, basis.transients)

    def spots(self, proposals: Proposals, marks: Marks, compared: Intervals) -> Array:
        """`compared` covers the times at which another track disagrees, with what it says."""
        samples = self.timeline.samples
        their_codes = labels_at(compared, samples.centre)[0]
        return find_spots(samples, proposals, marks, self._sudden, their_codes)

    def learn(self, basis: Basis, marks: Marks, reserved: Mask) -> Lesson:
        """Learn from the checked labels that are not `reserved` for testing."""
        taught = np.where(marks.checked & ~reserved, marks.codes, np.int8(UNLABELLED))
        with _one_thread():
            # A model with no corrections here keeps what it learned on other data.
            layers = dict(basis.layers) | fit_layers(basis.predictions, taught)
        before = self.proposals(basis).codes
        after = self._propose(replace(basis, layers=layers)).codes
        unchecked = ~marks.checked & (before != UNLABELLED)
        return Lesson(layers, before, after, (before != after) & unchecked, int(unchecked.sum()))
