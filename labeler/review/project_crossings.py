"""Crossings as a person's work leaves them: their labels go first, and their verdicts stay."""

from collections.abc import Sequence
from dataclasses import replace

from labeler.archive.timeline import Timeline
from labeler.crossings.observed import Observed
from labeler.crossings.records import Crossing, Search
from labeler.crossings.search import search_samples
from labeler.crossings.verdicts import with_verdicts
from labeler.predictions.proposals import Proposals
from labeler.project.project import Project
from labeler.project.review_store import Marks


def search_timeline(timeline: Timeline, proposals: Proposals, project: Project | None) -> Search:
    """From the labels, and from the proposals where there are none."""
    if not project:
        return search_samples(Observed.of(timeline), proposals)
    marks = project.review.snapshot(project.labels, timeline.probe).on(timeline.samples)
    return search_samples(
        Observed.of(timeline),
        proposals,
        marks.codes,
        unchecked=marks.bulk_accepted,
        verdicts=project.verdicts.of(timeline.probe),
        decided=project.transients.of(timeline.probe),
    )


def found_crossings(timeline: Timeline, proposals: Proposals, marks: Marks | None) -> Search:
    labels, unchecked = (marks.codes, marks.bulk_accepted) if marks else (None, None)
    return search_samples(Observed.of(timeline), proposals, labels, unchecked=unchecked)


def reviewed_crossings(search: Search, stored: Sequence[Crossing], timeline: Timeline) -> Search:
    return replace(search, found=with_verdicts(search.found, stored))
