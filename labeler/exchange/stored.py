"""A project's own labels and notes, in the form that files are read into."""

from dataclasses import replace

from labeler import utc
from labeler.archive.files import FGM
from labeler.archive.timeline import Timeline, load_timeline
from labeler.exchange.contents import Contents
from labeler.exchange.label_kinds import ALL_LABELS, of_kinds
from labeler.labels.intervals import clipped
from labeler.progress import Progress, no_progress
from labeler.project.project import Project


def contents_of(
    project: Project,
    probe: int | None = None,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    kinds: str = ALL_LABELS,
) -> Contents:
    """Intervals are cut to the range. Notes that overlap it stay whole."""
    probes = [probe] if probe else range(1, 5)
    with project.database.snapshot():
        store, classes = project.labels, project.classes
        notes = [note for p in probes for note in project.notes.within(p, start, stop)]
    provenance, chosen = list(store.provenance), {}
    wanted = of_kinds(provenance, kinds)
    for each in probes:
        rows = clipped(store.intervals(each), start, stop)
        if len(rows := rows[wanted[rows["provenance_id"]]]):
            chosen[each] = rows
    return Contents("project", chosen, provenance, classes, notes, simulated=project.simulated)


def ion_timeline(
    project: Project, probe: int, start: int, stop: int, progress: Progress = no_progress
) -> Timeline:
    """Without the field, whose files are slow to read and have no bearing on labels."""
    archive = project.archive().select(probe, start, stop)
    ions = replace(archive, files=tuple(file for file in archive.files if file.product != FGM))
    return load_timeline(ions, probe, simulated=project.simulated, progress=progress)
