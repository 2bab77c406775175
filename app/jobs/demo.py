import tempfile
from pathlib import Path

from app.jobs.reporter import Reporter
from classifier.simulator import write_pass


def simulate(reporter: Reporter, folder: str) -> None:
    """Write the demo's pass. The folder appears only once it is whole."""
    whole = Path(folder)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=whole.parent) as scratch:
        write_pass(Path(scratch, "pass"), progress=reporter.progress)
        Path(scratch, "pass").rename(whole)
