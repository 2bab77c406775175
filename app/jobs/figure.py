from pathlib import Path

from app.jobs.worker import Reporter
from classifier.models.catalogue import choose
from classifier.workflows.plotting import subject_of
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.figures.pages import Page
from labeler.figures.writing import write_figure
from labeler.project.project import Project


def save(
    reporter: Reporter, project: str, roots: list[str], probe: int, view: tuple[int, int], path: str
) -> None:
    """As the window has it: no model is run, and proposals learn from labels out of view too."""
    archive = scan(map(Path, roots))
    with Project(Path(project)) as opened:
        timeline = load_timeline(archive, probe, simulated=opened.simulated)
        subject = subject_of(timeline, choose(None, opened), opened)
    write_figure(Path(path), subject, [Page(*view)], overwrite=True)
