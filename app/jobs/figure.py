from pathlib import Path
from typing import Any

from app.jobs.reporter import Reporter
from classifier.models.catalogue import choose
from classifier.workflows.plotting import subject_of
from classifier.workflows.proposals import propose_range
from labeler.archive.files import scan
from labeler.figures.drawing import pages_with_data
from labeler.figures.pages import Page
from labeler.figures.writing import write_figure
from labeler.panels.choices import with_choices
from labeler.project.project import Project


def save(
    reporter: Reporter,
    project: str,
    roots: list[str],
    probe: int,
    view: tuple[int, int],
    panels: list[dict[str, Any]],
    path: str,
) -> None:
    """Draw the view as the window has it, so no model is run."""
    with Project(Path(project)) as opened:
        archive, choice = scan(map(Path, roots)), choose(None, opened)
        proposed = propose_range(opened, archive, probe, view, choice, predict=False)
        subject = subject_of(proposed, opened.classes, [with_choices(each) for each in panels])
    write_figure(Path(path), subject, pages_with_data(subject, [Page(*view)]), overwrite=True)
