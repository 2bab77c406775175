"""The proposals and the review queue that follow from some predictions."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from threadpoolctl import threadpool_limits

from labeler.archive.samples import Samples
from labeler.arrays import Array
from labeler.labels.intervals import Intervals, labels_at
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import Proposals, propose
from labeler.project.review_store import Marks
from labeler.review.clusters import Clusters
from labeler.review.queue import build_queue
from labeler.review.refit import fit_layers, with_layers


@contextmanager
def _one_thread() -> Iterator[None]:
    """The matrices are small: on a busy machine, BLAS's threads wait ten times what they work."""
    with threadpool_limits(1, "blas"):
        yield


class Assessor:
    """Keeps what depends on the predictions alone, so that it is worked out once."""

    def __init__(self, samples: Samples, predictions: Predictions) -> None:
        self.samples, self.predictions = samples, predictions
        self._last: tuple[Mapping[str, bytes], Proposals] | None = None

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(self.predictions)

    @cached_property
    def _unrefitted(self) -> Proposals:
        return propose(self.samples, self.predictions)

    @_one_thread()
    def proposals(self, layers: Mapping[str, bytes]) -> Proposals:
        """With the layers that are applied. No label changes them."""
        if not layers:
            return self._unrefitted
        if not self._last or self._last[0] != layers:
            self._last = layers, propose(self.samples, with_layers(self.predictions, layers))
        return self._last[1]

    @_one_thread()
    def learn(self, marks: Marks) -> dict[str, bytes]:
        return fit_layers(self.predictions, self._clusters, marks)

    @_one_thread()
    def queue(self, proposals: Proposals, marks: Marks, compared: Intervals) -> Array:
        """`compared` covers the times at which another track disagrees, with what it says."""
        return build_queue(
            self.samples,
            proposals,
            marks,
            self._clusters,
            unrefitted=self._unrefitted.codes,
            compared=labels_at(compared, self.samples.centre)[0],
        )
