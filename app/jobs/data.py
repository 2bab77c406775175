"""Finding again, in a job, the data that the window shows."""

from pathlib import Path

from app.jobs.reporter import Reporter
from labeler.archive.files import Archive, scan
from labeler.errors import LabelerError


def scan_again(reporter: Reporter, roots: list[str], probe: int) -> Archive:
    """Scan the window's data folders, which may have been moved since it read them."""
    archive = scan(map(Path, roots))
    for problem in archive.problems:
        reporter.problem(problem)
    if not archive.select(probe).ion_slots:
        raise LabelerError(
            f"no ion files of MMS{probe} were found in {', '.join(roots)}. If the data have "
            "moved, add their new folder with File > Data folders."
        )
    return archive
