import pickle
from functools import partial
from pathlib import Path
from typing import Any

from app.jobs.reporter import Reporter
from classifier.workflows import exporting
from labeler.errors import LabelerError
from labeler.exchange.formats.rows import Reading
from labeler.exchange.formats.sheet import Unclear
from labeler.exchange.importing import ImportPlan
from labeler.project.project import Project


def export(reporter: Reporter, project: str, output: str, **options: Any) -> str:
    wanted = exporting.Export(Path(output), **options)
    with Project(Path(project), shown_only=True) as opened:
        done = exporting.export(opened, wanted, reporter.progress)
    for problem in dict.fromkeys(done.problems):
        reporter.problem(problem)
    return ". ".join(line.removesuffix(".") for line in done.lines)


def import_file(
    reporter: Reporter,
    project: str,
    path: str,
    probe: int | None,
    shown: int,
    merge: bool,
    options: dict[str, Any],
    plan_file: str,
) -> str | None:
    """Read a file, and leave the plan of its import in `plan_file`, which it returns."""
    with Project(Path(project)) as opened:
        try:
            how = Reading(**options, preview=partial(reporter.send, "columns"))
            plan = ImportPlan.read(opened, Path(path), probe, how, unnamed=shown)
        except LabelerError as error:
            wanted = error.option if isinstance(error, Unclear) else ""
            reporter.send("refused", [str(error.args[0]), wanted])
            return None
    Path(plan_file).write_bytes(pickle.dumps(plan.as_merge() if merge else plan))
    return plan_file
