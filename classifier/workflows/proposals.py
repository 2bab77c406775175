"""From files and a model to the proposals that every workflow starts from."""

from dataclasses import dataclass
from itertools import count
from typing import Final

from classifier.models.catalogue import Choice
from classifier.models.evidence import REACH
from classifier.prediction.files import predict_files
from classifier.prediction.joining import joined_predictions
from labeler import utc
from labeler.archive.files import Archive
from labeler.archive.timeline import Timeline, load_timeline
from labeler.crossings.records import Search
from labeler.crossings.transients import with_transients
from labeler.errors import Problem
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import Proposals, propose
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.review.project_crossings import search_timeline
from labeler.review.refit import with_layers

MARGIN: Final = 20 * utc.MINUTE
"""What lies this far beyond a range can change the proposals and crossings in it."""


@dataclass(frozen=True)
class Proposed:
    """One spacecraft's data around a range, and what a model proposes for them."""

    project: Project | None
    timeline: Timeline
    predictions: Predictions
    """The model's own, without what was learned from corrections."""
    proposals: Proposals
    problems: list[Problem]

    def crossings(self) -> Search:
        """As the project's window lists them."""
        return search_timeline(self.timeline, self.proposals, self.project)


def propose_range(
    project: Project | None,
    archive: Archive,
    probe: int,
    span: tuple[int, int],
    choice: Choice,
    progress: Progress = no_progress,
    *,
    predict: bool = True,
    simulated: bool | None = None,
) -> Proposed:
    """Read a range with its `MARGIN`. Without `predict`, only cached predictions are used."""
    near = archive.select(probe, span[0] - MARGIN - REACH, span[1] + MARGIN + REACH)
    simulated = project.simulated if project else simulated
    timeline = load_timeline(near, probe, simulated=simulated, progress=progress)
    slots, problems = timeline.archive.ion_slots, list(timeline.archive.problems)
    parts = [] if predict else choice.cached(slots)
    if predict:
        done = count(1)
        predict_files(
            slots,
            choice,
            on_file=parts.append,
            on_problem=problems.append,
            on_slot=lambda slot: progress(next(done) / len(slots), slot.files[0].path.name),
        )
    classes = project.classes if project else choice.classes()
    predictions = joined_predictions(timeline.samples, parts, timeline.field, choice, classes)
    learned = with_layers(predictions, project.layers.applied() if project else {})
    decided = project.transients.of(probe) if project else ()
    proposals = with_transients(timeline, propose(timeline.samples, learned), decided)
    return Proposed(project, timeline, predictions, proposals, problems)
