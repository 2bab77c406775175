"""From data to a figure on disk, with a model's predictions, the labels and the crossings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifier.models.catalogue import Choice, choose
from classifier.prediction.files import predict_files
from labeler import utc
from labeler.archive.timeline import Progress, Timeline, load_timeline
from labeler.classes import DEFAULT_CLASSES, UNLABELLED
from labeler.crossings.finding import find_crossings
from labeler.errors import LabelerError, Problem, listed
from labeler.figures import pages
from labeler.output import check_output
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import propose
from labeler.project.project import Project
from labeler.review.project_crossings import project_crossings
from labeler.selection.selection import Selection


@dataclass(frozen=True)
class Plotted:
    files: list[Path]
    pages: int
    simulated: bool
    problems: list[Problem]


def plot(
    chosen: Selection,
    output: Path,
    model: str | None,
    per: str,
    minutes: float,
    overwrite: bool,
    progress: Progress = lambda share, what: None,
) -> Plotted:
    """A page per `range`, `day` or `crossing`; the last has `minutes` on either side."""
    from labeler.figures.writing import write_figure  # Matplotlib takes half a second to load.

    pages.check_suffix(output)
    if per == "range" or output.suffix.lower() == ".pdf":
        check_output(output, overwrite)
    start, stop, reach = chosen.start, chosen.stop, round(minutes * utc.MINUTE)
    # A crossing near either end is found by what lies beyond it.
    near = chosen.everything.select(chosen.probe, start - reach, stop + reach)
    choice = choose(model, chosen.project)
    timeline = load_timeline(near, chosen.probe, simulated=chosen.simulated, progress=progress)
    slots, problems = timeline.archive.ion_slots, list(timeline.archive.problems)
    predict_files(
        slots,
        choice,
        on_problem=problems.append,
        on_slot=lambda slot: progress(slots.index(slot) / len(slots), "Predicting"),
    )
    subject = subject_of(timeline, choice, chosen.project)
    if per == "crossing":
        wanted = pages.page_a_crossing(subject, start, stop, reach)
    else:
        wanted = (pages.page_a_day if per == "day" else pages.one_page)(subject, start, stop)
    if not wanted:
        part = timeline.samples.within(start, stop)
        if per != "crossing" or part.start == part.stop:
            raise chosen.empty(problems)
        causes = listed(problems)
        raise LabelerError(f"there are no crossings in that range, so nothing was drawn{causes}")
    files = write_figure(output, subject, wanted, overwrite=overwrite, progress=progress)
    return Plotted(files, len(wanted), timeline.simulated, problems)


def subject_of(timeline: Timeline, choice: Choice, project: Project | None = None) -> pages.Subject:
    """With the predictions that are in the cache: see `classifier.prediction.predict_files`."""
    samples, probe = timeline.samples, timeline.probe
    classes = project.classes if project else choice.classes(DEFAULT_CLASSES)
    predictions = Predictions.on(samples, choice.cached(timeline.archive.ion_slots), classes)
    if project:
        labels = project.labels.at(probe, samples.centre)[0]
        search = project_crossings(project, timeline, predictions)
    else:
        labels = np.full(len(samples), UNLABELLED, np.int8)
        search = find_crossings(probe, samples, propose(samples, predictions), burst=timeline.burst)
    return pages.Subject(timeline, predictions, labels, classes, search.crossings)
