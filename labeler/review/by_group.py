"""Work that follows the labels is done for each group of passes, so an edit redoes only its own."""

from collections.abc import Callable

from labeler import utc
from labeler.archive.samples import Samples
from labeler.crossings.records import Span


class ByGroup[T]:
    """Remembers each group's last result."""

    def __init__(self, samples: Samples) -> None:
        self._parts = samples.groups_of_passes
        # All times belong to a group, because a verdict stays where there are no data.
        cuts = [sum(samples.epoch[[p.start - 1, p.start]].tolist()) // 2 for p in self._parts[1:]]
        self._spans = list(zip([utc.EARLIEST, *cuts], [*cuts, utc.LATEST], strict=True))
        self._last: dict[Span, tuple[object, T]] = {}

    def results(
        self, inputs: Callable[[Span], object], work: Callable[[slice, Span], T]
    ) -> list[T]:
        """`work` gets a group's samples and times. It runs where the `inputs` have changed."""
        results = []
        for part, span in zip(self._parts, self._spans, strict=True):
            now, last = inputs(span), self._last.get(span)
            if not last or last[0] != now:
                self._last[span] = last = now, work(part, span)
            results.append(last[1])
        return results
