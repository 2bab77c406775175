"""What a review shows of one timeline: proposals, spots, and what teaching would change."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Final

import numpy as np
from threadpoolctl import threadpool_limits

from labeler import cache
from labeler.archive.field import Reader
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import UNLABELLED
from labeler.crossings.events import in_span
from labeler.crossings.observed import Observed
from labeler.crossings.records import Span, Transient
from labeler.crossings.transients import proposing_transients, with_decisions
from labeler.labels.intervals import Intervals, clipped, labels_at
from labeler.lazy_rows import LazyRows
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import Proposals, propose
from labeler.project.review_store import Marks, Snapshot
from labeler.review.by_group import ByGroup
from labeler.review.pages import class_runs, visits_in
from labeler.review.refit import fit_layers, with_layers
from labeler.review.spots import find_spots, sudden_changes, unfamiliar_above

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

    def same_model_as(self, other: Basis) -> bool:
        return self.layers == other.layers and self.predictions is other.predictions


@dataclass(frozen=True)
class Assessment:
    proposals: Proposals
    spots: Array
    visits: list[Array]
    """What pages are cut by."""


class _Proposed:
    """What one model proposes. Each group of passes is worked out once, and kept in the cache."""

    def __init__(self, timeline: Timeline, basis: Basis) -> None:
        self.basis, self._timeline, self._observed = basis, timeline, Observed.of(timeline)
        predictions, groups = basis.predictions, timeline.samples.groups_of_passes
        readers = list(map(self._reader, groups))
        codes, candidates = np.empty(len(timeline.samples), np.int8), []
        for group, read in zip(groups, readers, strict=True):
            stored = read("codes", "transients")
            codes[group] = stored["codes"]
            candidates.append(stored["transients"] + group.start)

        def lazily(name: str, like: Array) -> LazyRows:
            return LazyRows.in_pieces(groups, lambda group: readers[group](name)[name], like)

        if basis.layers:
            none = with_layers(predictions.part(slice(0, 0)), basis.layers)
            probability = lazily("probability", none.probability[:])
            predictions = replace(predictions, models=none.models, probability=probability)
        doubt = lazily("doubt", np.empty(0, np.float32))
        self._undecided = Proposals(codes, doubt, predictions, codes, np.concatenate(candidates))
        self._last: tuple[tuple[Transient, ...], Proposals] | None = None
        self.sudden = lazily("sudden", np.empty(0, bool))
        self.unfamiliar = unfamiliar_above(predictions.novelty)
        self.assessed = ByGroup[tuple[Array, list[Array]]](timeline.samples)

    def _reader(self, group: slice) -> Reader:
        own, layers = self.basis.predictions.part(group), self.basis.layers
        identity = [
            repr([(each.code, each.parent) for each in own.columns]),
            *map(cache.digest, (own.model, own.valid, own.probability[:])),
            *(model + hashlib.sha256(layer).hexdigest() for model, layer in layers.items()),
            *(model.sha256 for model in own.models),
        ]
        compute = partial(_propose, self._observed, self.basis, group)
        return self._timeline.cached("proposals", identity, group, compute)

    def proposals(self, decided: tuple[Transient, ...]) -> Proposals:
        last, timeline = self._last, self._timeline
        if not (last and last[0] == decided):
            proposals = with_decisions(timeline.probe, timeline.samples, self._undecided, decided)
            self._last = last = decided, proposals
        return last[1]


@_one_thread()
def _propose(observed: Observed, basis: Basis, group: slice) -> dict[str, Array]:
    observed = observed.part(group)
    learned = with_layers(basis.predictions.part(group), basis.layers)
    proposals = proposing_transients(observed, propose(observed.samples, learned))
    return {
        "codes": proposals.region_codes,
        "doubt": proposals.doubt[:],
        "transients": proposals.transients,
        "sudden": sudden_changes(observed.flux),
        **({"probability": learned.probability[:]} if basis.layers else {}),
    }


class Assessor:
    """Keeps what no label changes, so that it is worked out once."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._last: _Proposed | None = None

    def _proposed(self, basis: Basis) -> _Proposed:
        last = self._last
        if not (last and last.basis.same_model_as(basis)):
            self._last = last = _Proposed(self.timeline, basis)
        return last

    def proposals(self, basis: Basis) -> Proposals:
        return self._proposed(basis).proposals(basis.transients)

    def assess(self, basis: Basis, snapshot: Snapshot, compared: Intervals) -> Assessment:
        """`compared` covers the times at which another track disagrees, with what it says."""
        proposed = self._proposed(basis)
        proposals = proposed.proposals(basis.transients)

        def inputs(span: Span) -> object:
            disputes = clipped(compared, *span).tobytes()
            return snapshot.state(*span), disputes, in_span(basis.transients, span)

        def work(part: slice, _: Span) -> tuple[Array, list[Array]]:
            samples, own = Samples(self.timeline.samples.epoch[part]), proposals.part(part)
            marks, theirs = snapshot.on(samples), labels_at(compared, samples.centre[:])[0]
            sudden = proposed.sudden[part]
            spots = find_spots(samples, own, marks, sudden, theirs, proposed.unfamiliar)
            return spots, class_runs(samples, own.codes, marks)

        spots, pieces = zip(*proposed.assessed.results(inputs, work), strict=True)
        return Assessment(proposals, np.concatenate(spots), visits_in(*pieces))

    def learn(self, basis: Basis, marks: Marks, reserved: Mask) -> Lesson:
        """Learn from the checked labels that are not `reserved` for testing."""
        taught = np.where(marks.checked & ~reserved, marks.codes, np.int8(UNLABELLED))
        with _one_thread():
            # A model with no corrections here keeps what it learned on other data.
            layers = dict(basis.layers) | fit_layers(basis.predictions, taught)
        trial = _Proposed(self.timeline, replace(basis, layers=layers))
        before, after = self.proposals(basis).codes, trial.proposals(basis.transients).codes
        unchecked = ~marks.checked & (before != UNLABELLED)
        return Lesson(layers, before, after, (before != after) & unchecked, int(unchecked.sum()))
