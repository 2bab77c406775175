from pathlib import Path

from app.jobs.reporter import Reporter
from classifier.simulator import write_pass
from labeler.scratch import clear_abandoned, scratch_folder


def simulate(reporter: Reporter, folder: str) -> None:
    """Write the demo's pass. The folder appears only once it is whole."""
    whole = Path(folder)
    clear_abandoned(whole.parent)
    with scratch_folder(whole.parent) as scratch:
        write_pass(scratch / "pass", progress=reporter.progress)
        (scratch / "pass").rename(whole)
