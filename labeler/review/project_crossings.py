"""Crossings as a person's work leaves them: their labels go first, and their verdicts stay."""

from collections.abc import Callable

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
    return prepare_search(timeline, proposals, project)()


def prepare_search(
    timeline: Timeline, proposals: Proposals, project: Project
) -> Callable[[], Search]:
    """Read the project now. The search that is returned can run on any thread."""
    observed, probe = Observed.of(timeline), timeline.probe
    snapshot = project.review.snapshot(project.labels, probe)
    verdicts, decided = project.verdicts.of(probe), project.transients.of(probe)

    def search() -> Search:
        marks = snapshot.on(observed.samples)
        return search_samples(
            observed,
            proposals,
            marks.codes,
            unchecked=marks.bulk_accepted,
            verdicts=verdicts,
            decided=decided,
        )

    return search
