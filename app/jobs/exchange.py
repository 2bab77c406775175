from pathlib import Path
from typing import Any, Final

from app.jobs.reporter import Reporter
from classifier.workflows import exporting
from labeler.errors import LabelerError
from labeler.exchange.formats.rows import NeedsLabel
from labeler.exchange.importing import ImportPlan, describe
from labeler.labels.intervals import Origin
from labeler.project.project import Project

_LISTED_CONFLICTS: Final = 200


def export(reporter: Reporter, project: str, output: str, origins: list[int], **more: Any) -> str:
    wanted = exporting.Export(Path(output), origins=[Origin(each) for each in origins], **more)
    with Project(Path(project)) as opened:
        done = exporting.export(opened, wanted, reporter.progress)
    for problem in dict.fromkeys(done.problems):
        reporter.problem(problem)
    return ". ".join(line.removesuffix(".") for line in done.lines)


def import_file(
    reporter: Reporter, project: str, path: str, probe: int | None, shown: int, label: str
) -> str | None:
    """Send a preview, and wait to be told how to store it. Returns what was done."""
    with Project(Path(project)) as opened:
        try:
            plan = ImportPlan.read(opened, Path(path), probe, label, unnamed=shown)
        except LabelerError as error:
            reporter.send("needs-label" if isinstance(error, NeedsLabel) else "refused", str(error))
            return None
        preview = {
            "contents": describe(plan.contents),
            "summary": plan.summary(),
            "conflicts": plan.conflict_rows(_LISTED_CONFLICTS),
            "conflict_count": plan.conflict_count,
            "markers": bool(plan.contents.markers),
            "span": plan.contents.span,
        }
        # The status bar's progress runs to and fro until it is given a share.
        reporter.progress(0, "Nothing is changed until you confirm the preview")
        reporter.send("preview", preview)
        if not (request := reporter.requests.get()):
            return None
        reporter.progress(0.5, "Storing")
        # The window holds the lock, and makes no edit until this job has ended.
        opened.editable = True
        del opened.labels
        if request["way"] == "reference":
            return plan.keep_as_reference(opened)
        if request["way"] == "review":
            return plan.merge(opened)
        return plan.into_labels(opened, request["verb"], overwrite=request["way"] == "theirs")
