"""Crossings as a person's work leaves them: their labels go first, and their verdicts stay."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labeler.archive.timeline import Timeline
from labeler.crossings.finding import burst_coverage, find_crossings
from labeler.crossings.records import Crossing, Search
from labeler.crossings.verdicts import with_verdicts
from labeler.predictions.proposals import Proposals
from labeler.project.review_store import Marks


def found_crossings(timeline: Timeline, proposals: Proposals, marks: Marks | None) -> Search:
    """From the labels, and from the proposals where there are none."""
    return find_crossings(
        timeline.probe,
        timeline.samples,
        proposals,
        marks.codes if marks else None,
        unchecked=marks.bulk_accepted if marks else None,
        field=timeline.field,
        burst=timeline.burst,
        simulated=timeline.simulated,
    )


def reviewed_crossings(search: Search, stored: Sequence[Crossing], timeline: Timeline) -> Search:
    """With the crossings that have a verdict, whether they are still found or not."""
    times = np.array([each.time for each in stored], np.int64)
    positions, bursts = timeline.field.position_re(times), burst_coverage(times, timeline.burst)
    placed = [
        replace(each, position_re=tuple(position), burst=burst)
        for each, position, burst in zip(stored, positions.tolist(), bursts, strict=True)
    ]
    return replace(search, found=with_verdicts(search.found, placed))
