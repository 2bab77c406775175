"""Everything that follows from the predictions and a person's work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from threadpoolctl import threadpool_limits

from labeler.archive.samples import Samples
from labeler.arrays import Array
from labeler.labels.intervals import Intervals, labels_at
from labeler.predictions.predictions import ModelId, Predictions
from labeler.predictions.proposals import Proposals, propose
from labeler.project.review_store import Marks
from labeler.review.clusters import Clusters
from labeler.review.queue import build_queue
from labeler.review.refit import Layer, fit_layers, refitted


@contextmanager
def _one_thread() -> Iterator[None]:
    """The matrices are small: on a busy machine, BLAS's threads wait ten times what they work."""
    with threadpool_limits(1, "blas"):
        yield


@dataclass(frozen=True)
class Assessment:
    marks: Marks
    layers: dict[int, Layer]
    """The refitted layers behind the proposals, by the index of their model."""
    proposals: Proposals
    models: tuple[ModelId, ...]
    """Those of the proposals, as they are without their layers."""


class Assessor:
    """Keeps what depends on the predictions alone, for one assessment after another."""

    def __init__(self, samples: Samples, predictions: Predictions) -> None:
        self.samples, self.predictions = samples, predictions
        self._last: Assessment | None = None

    @cached_property
    def _atlas(self) -> Clusters:
        return Clusters.of(self.predictions)

    @cached_property
    def _unrefitted(self) -> Proposals:
        return propose(self.samples, self.predictions)

    @_one_thread()
    def assess(self, marks: Marks, *, learning: bool) -> Assessment:
        taught = learning and marks.checked.any()
        layers = fit_layers(self.predictions, self._atlas, marks) if taught else {}
        if not layers:
            proposals = self._unrefitted
        elif self._last and self._last.layers == layers:
            proposals = self._last.proposals
        else:
            proposals = propose(self.samples, refitted(self.predictions, layers))
        self._last = Assessment(marks, layers, proposals, self.predictions.models)
        return self._last

    @_one_thread()
    def queue(self, assessment: Assessment, compared: Intervals) -> Array:
        """`compared` covers the times at which another track disagrees, with what it says."""
        return build_queue(
            self.samples,
            assessment.proposals,
            assessment.marks,
            self._atlas,
            unrefitted=self._unrefitted.codes,
            compared=labels_at(compared, self.samples.centre)[0],
        )
