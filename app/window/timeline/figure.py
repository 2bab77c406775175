"""Saving the view as a figure."""

from functools import partial
from pathlib import Path

from app.window.state.session import Session
from app.window.timeline.stack import TrackStack
from app.window.widgets.dialogs import output_folder
from app.window.widgets.printing import ask_for_figure_path
from labeler import utc
from labeler.errors import LabelerError
from labeler.panels.catalogue import PANELS, Panel
from labeler.panels.choices import choices_of


def save_figure(plots: TrackStack, panels: list[Panel]) -> None:
    session = plots.session
    if session.visible.stop == session.visible.start:
        raise LabelerError("There are no ion data in view, so there is nothing to draw.")
    stamp = utc.iso(session.viewport.start).replace(":", "")
    offer = output_folder(session.project) / f"mms{session.probe}_{stamp}"
    ask_for_figure_path(plots, "Save the view as a figure", offer, partial(_start, session, panels))


def _start(session: Session, panels: list[Panel], path: Path) -> None:
    job = session.jobs.start(
        "figure",
        "Drawing the figure",
        project=session.project.folder,
        roots=session.roots,
        probe=session.probe,
        view=session.viewport.span,
        panels=[choices_of(panel) for panel in (*panels, PANELS["labels"])],
        path=path,
    )
    job.succeeded.connect(lambda: session.status_message.emit(f"Saved {path}"))
