"""Saving the view as a figure."""

from pathlib import Path

from PyQt6.QtWidgets import QFileDialog

from app.window.state.session import Session
from app.window.timeline.stack import TrackStack
from app.window.widgets.dialogs import output_folder, remember_output
from labeler import utc
from labeler.errors import LabelerError
from labeler.figures.pages import SUFFIXES, check_suffix
from labeler.panels.catalogue import PANELS, Panel
from labeler.panels.choices import choices_of


def save_figure(plots: TrackStack, panels: list[Panel]) -> None:
    session = plots.session
    if session.visible.stop == session.visible.start:
        raise LabelerError("There are no ion data in view, so there is nothing to draw.")
    stamp = utc.iso(session.viewport.start).replace(":", "")
    folder = output_folder(session.project)
    dialog = QFileDialog(
        plots, "Save the view as a figure", str(folder / f"mms{session.probe}_{stamp}")
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(f"{suffix[1:].upper()} (*{suffix})" for suffix in SUFFIXES)
    # The dialog adds the suffix itself, so that it asks before replacing the file that is meant.
    dialog.setDefaultSuffix(SUFFIXES[0])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind[:3].lower()))
    dialog.fileSelected.connect(lambda name: _start(session, panels, Path(name)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _start(session: Session, panels: list[Panel], path: Path) -> None:
    check_suffix(path)
    remember_output(path)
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
