"""From data to a figure on disk, with a model's predictions, the labels and the crossings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifier.models.catalogue import choose
from classifier.workflows.proposals import Proposed, propose_range
from labeler import utc
from labeler.classes import UNLABELLED, RegionClass
from labeler.errors import LabelerError, Problem, listed
from labeler.figures import pages
from labeler.output import check_output
from labeler.panels.catalogue import Panel, panels_named
from labeler.progress import Progress, no_progress
from labeler.selection.selection import Selection


@dataclass(frozen=True)
class Plotted:
    files: list[Path]
    pages: int
    simulated: bool
    problems: list[Problem]
    left_out: list[str]
    """A sentence for each panel that was asked for by name, but has no data on some page."""


def plot(
    chosen: Selection,
    output: Path,
    model: str | None,
    per: str,
    minutes: float,
    overwrite: bool,
    panels: str | Iterable[str] | None = None,
    progress: Progress = no_progress,
) -> Plotted:
    """A page per `range`, `day` or `crossing`; the last has `minutes` on either side."""
    # Matplotlib takes half a second to load.
    from labeler.figures.drawing import empty_panels, pages_with_data
    from labeler.figures.writing import write_figure

    pages.check_suffix(output)
    shown = panels_named(panels)
    if per == "range" or output.suffix.lower() == ".pdf":
        check_output(output, overwrite)
    start, stop, margin = chosen.start, chosen.stop, round(minutes * utc.MINUTE)
    choice, span = choose(model, chosen.project), (start - margin, stop + margin)
    proposed = propose_range(
        chosen.project, chosen.everything, chosen.probe, span, choice, progress
    )
    timeline, problems = proposed.timeline, proposed.problems
    subject = subject_of(proposed, chosen.classes if chosen.project else choice.classes(), shown)
    if per == "crossing":
        wanted = pages.page_a_crossing(subject, start, stop, margin)
    else:
        wanted = (pages.page_a_day if per == "day" else pages.one_page)(subject, start, stop)
    if not wanted:
        part = timeline.samples.within(start, stop)
        if per != "crossing" or part.start == part.stop:
            raise chosen.empty(problems)
        causes = listed(problems)
        raise LabelerError(f"there are no crossings in that range, so nothing was drawn{causes}")
    left_out = [] if panels is None else empty_panels(subject, wanted)
    wanted = pages_with_data(subject, wanted)
    files = write_figure(output, subject, wanted, overwrite=overwrite, progress=progress)
    return Plotted(files, len(wanted), timeline.simulated, problems, left_out)


def subject_of(
    proposed: Proposed, classes: Sequence[RegionClass], panels: Sequence[Panel] = ()
) -> pages.Subject:
    timeline, project = proposed.timeline, proposed.project
    labels = np.full(len(timeline.samples), UNLABELLED, np.int8)
    if project:
        labels = project.labels.at(timeline.probe, timeline.samples.centre[:])[0]
    found = proposed.crossings()
    return pages.Subject(
        timeline,
        proposed.predictions,
        labels,
        tuple(classes),
        found.crossings,
        panels,
        found.transients,
    )
