"""Crossings as a person's work leaves them: their labels go first, and their verdicts stay."""

from labeler.archive.timeline import Timeline
from labeler.crossings.observed import Observed
from labeler.crossings.records import Search
from labeler.crossings.search import search_samples
from labeler.predictions.proposals import Proposals
from labeler.project.project import Project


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
