"""Crossings as a person's work leaves them: their labels go first, and their verdicts stay."""

from collections.abc import Callable

from labeler.archive.timeline import Timeline
from labeler.crossings.events import in_span
from labeler.crossings.observed import Observed
from labeler.crossings.records import Search, Span
from labeler.crossings.search import search_samples
from labeler.predictions.proposals import Proposals
from labeler.project.project import Project
from labeler.review.by_group import ByGroup


def search_timeline(timeline: Timeline, proposals: Proposals, project: Project | None) -> Search:
    """From the labels, and from the proposals where there are none."""
    if not project:
        return search_samples(Observed.of(timeline), proposals)
    return ProjectSearch(timeline, proposals).prepare(project)()


class ProjectSearch:
    """Each search after the first looks only where the project has changed."""

    def __init__(self, timeline: Timeline, proposals: Proposals) -> None:
        self._observed, self._proposals = Observed.of(timeline), proposals
        self._groups = ByGroup[Search](timeline.samples)

    def serves(self, proposals: Proposals) -> bool:
        """Decisions on transients make no difference: a search reads them from the project."""
        return proposals.region_codes is self._proposals.region_codes

    def prepare(self, project: Project) -> Callable[[], Search]:
        """Read the project now. The search that is returned can run on any thread."""
        probe = self._observed.probe
        snapshot = project.review.snapshot(project.labels, probe)
        verdicts, decided = project.verdicts.of(probe), project.transients.of(probe)

        def inputs(span: Span) -> object:
            # As text, because an unknown position is not equal to itself.
            return snapshot.state(*span), repr(in_span(verdicts, span)), in_span(decided, span)

        def search(part: slice, span: Span) -> Search:
            observed = self._observed.part(part)
            marks = snapshot.on(observed.samples)
            return search_samples(
                observed,
                self._proposals.part(part),
                marks.codes,
                unchecked=marks.bulk_accepted,
                verdicts=in_span(verdicts, span),
                decided=in_span(decided, span),
            )

        return lambda: Search.joined(self._groups.results(inputs, search))
