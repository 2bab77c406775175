"""A project's crossings, as its window shows them."""

from dataclasses import replace

from labeler.archive.timeline import Timeline
from labeler.crossings.finding import find_crossings
from labeler.crossings.records import Search
from labeler.predictions.predictions import Predictions
from labeler.project.project import Project
from labeler.project.review_store import ReviewStore
from labeler.project.verdicts import Verdicts, judged, matched
from labeler.review.assessment import Assessment, Assessor


def project_crossings(project: Project, timeline: Timeline, predictions: Predictions) -> Search:
    """From the labels, else the proposals, with the stored verdicts.

    `predictions` lie on the timeline's samples, in the project's classes, and may be empty.
    """
    ledger = ReviewStore(project.database)
    marks = ledger.snapshot(project.labels, timeline.probe).on(timeline.samples)
    assessment = Assessor(timeline.samples, predictions).assess(marks, learning=ledger.learning)
    search = assessed_crossings(timeline, assessment)
    owners = matched(search.found, Verdicts(project.database).of(timeline.probe))
    return replace(search, found=judged(search.found, owners))


def assessed_crossings(timeline: Timeline, assessment: Assessment) -> Search:
    """With no verdicts yet."""
    return find_crossings(
        timeline.probe,
        timeline.samples,
        assessment.proposals,
        assessment.marks.codes,
        unchecked=assessment.marks.unchecked,
        field=timeline.field,
        burst=timeline.burst,
        simulated=timeline.simulated,
    )
