"""Labels in projects and files. A project is locked only while a call changes it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labeler import utc
from labeler.api.frames import timestamps
from labeler.classes import DEFAULT_CLASSES, UNLABELLED, RegionClass
from labeler.errors import LabelerError
from labeler.exchange import reading
from labeler.exchange.contents import Contents
from labeler.exchange.formats import rows
from labeler.exchange.formats.lists import interval_columns, write_intervals
from labeler.exchange.formats.sheet import Sheet, column_key
from labeler.exchange.importing import ImportPlan
from labeler.labels.intervals import Provenance, intervals
from labeler.project import class_table
from labeler.project.project import Project, is_project
from labeler.selection.arguments import (
    Data,
    PathLike,
    Time,
    checked_probe,
    existing,
    path_of,
    paths_of,
    span,
    tt2000,
)

_TABLE = "a Python table"


def new_project(folder: PathLike, data: Data = None) -> Path:
    """Make a project on some MMS files and folders, and return its folder."""
    with Project.create(path_of(folder), existing(paths_of(data))) as project:
        project.settle_kind_by(project.archive())
        return project.folder


def add_class(
    project: PathLike, name: str, parent: str, *, token: str = "", colour: str = ""
) -> str:
    """Add a class of your own, as a part of the region `parent`. Returns its token."""
    with Project(path_of(project), edit=True) as opened:
        region = rows.class_code(parent, DEFAULT_CLASSES)
        return class_table.add(opened, name, region, token=token, colour=colour).token


def read_labels(source: PathLike) -> pd.DataFrame:
    """The intervals and notes of a project, or of any label file that can be imported."""
    contents = reading.read_labels(path_of(source))
    if contents.markers and not contents.interval_count:
        raise LabelerError(f"{source} lists crossings, not labels; use read_crossings")
    start, stop, texts = interval_columns(contents)
    table = pd.DataFrame({"start": timestamps(start), "stop": timestamps(stop), **texts})
    table["probe"] = pd.array([int(each) if each else None for each in texts["probe"]], "Int8")
    table["simulated"] = pd.array([contents.simulated] * len(table), "boolean")
    return table.assign(start_tt2000=start, stop_tt2000=stop)


def read_crossings(source: PathLike) -> pd.DataFrame:
    """A list of crossings that this program wrote, or the shock list of Lalti et al."""
    contents = reading.read_labels(path_of(source))
    if contents.interval_count:
        raise LabelerError(f"{source} holds labels, not crossings; use read_labels")
    epoch = np.array([each.time for each in contents.markers], np.int64)
    columns = {
        name: [getattr(each, name) for each in contents.markers]
        for name in ("probe", "kind", "direction")
    }
    table = pd.DataFrame({"epoch_tt2000": epoch, **columns}, timestamps(epoch))
    table.attrs["simulated"] = contents.simulated
    return table


def write_labels(
    target: PathLike,
    table: pd.DataFrame,
    *,
    probe: int | None = None,
    keep_mine: bool = False,
    overwrite: bool = False,
) -> None:
    """Lay a table over a project's labels as one undoable step, or write it as a list.

    The table has `start`, `stop` and `label`, or a row for each sample, as `classify` gives.
    With `keep_mine`, it fills only what is unlabelled. The suffix picks a list's format, and
    `overwrite` lets it replace a file.
    """
    path, probe = path_of(target), checked_probe(probe)
    if is_project(path):
        with Project(path, edit=True) as project:
            contents = _contents(table, project.classes)
            ImportPlan.of(project, contents, _TABLE, probe).into_labels(
                project, overwrite=not keep_mine
            )
    else:
        contents = _contents(table, DEFAULT_CLASSES)
        write_intervals(path, contents.for_probe(probe) if probe else contents, overwrite=overwrite)


def _contents(table: pd.DataFrame, classes: tuple[RegionClass, ...]) -> Contents:
    """A table is read as a file would be, so that it passes the same checks."""
    if not isinstance(table, pd.DataFrame):
        raise LabelerError("the labels must be a pandas DataFrame, with start, stop and label")
    named = any(name and name not in table for name in table.index.names)
    whole = table.reset_index() if named else table
    if "p_sw" in whole:  # From `classify`. No list keeps probabilities, and they are slow as text.
        whole = whole.drop(columns=whole.filter(regex="^p_").columns)
        if "class" in whole:
            whole = whole.rename(columns={"label": "parent", "class": "label"})
    columns = {str(name): _cells(column) for name, column in whole.items()}
    if table.attrs.get("simulated"):
        columns["simulated"] = ["true"] * len(table)
    sheet = Sheet("a table", columns, range(len(table)), "row")
    known = rows.Reading(_TABLE, classes)
    if not (sheet.has("label") and (sheet.has("start", "stop") or sheet.has("time"))):
        raise LabelerError("the table needs the columns start, stop and label, or time and label")
    read = rows.read_intervals if sheet.has("start", "stop") else rows.read_samples
    return read(sheet, known)


def _cells(column: "pd.Series[Any]") -> list[str]:
    if column.dtype.kind == "M":
        times = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None).to_numpy()
        return np.datetime_as_string(times, "ns").tolist()  # type: ignore[no-any-return]
    number, distinct = pd.factorize(column)
    values = distinct.tolist()
    if column_key(str(column.name)) in ("start", "stop", "time"):
        values = [each if isinstance(each, str) else utc.iso(tt2000(each), 9) for each in values]
    return list(np.array([*map(str, values), ""], object)[number])


def paint(
    project: PathLike, start: Time, stop: Time, label: str | None, *, probe: int | None = None
) -> None:
    """Give [start, stop) a class, as one undoable step. None erases."""
    if start is None or stop is None:
        raise LabelerError("give both the start and the stop")
    first, last = np.array(span(start, stop))[:, None]
    with Project(path_of(project), edit=True) as opened:
        code = UNLABELLED if label is None else rows.class_code(str(label), opened.classes)
        opened.labels.write(
            {checked_probe(probe) or opened.only_probe(): intervals(first, last, code)},
            [Provenance.painted()],
            "Erase from Python" if code == UNLABELLED else f"Paint {label} from Python",
        )


def undo(project: PathLike) -> str | None:
    """Take back the last step, whoever made it. Returns its description, if there is one."""
    with Project(path_of(project), edit=True) as opened:
        edit = opened.labels.undo()
    return edit.description if edit else None


def redo(project: PathLike) -> str | None:
    """The reverse of `undo`."""
    with Project(path_of(project), edit=True) as opened:
        edit = opened.labels.redo()
    return edit.description if edit else None


def import_labels(
    project: PathLike,
    file: PathLike,
    *,
    reference: bool = False,
    keep_mine: bool = False,
    label: str = "",
    probe: int | None = None,
) -> str:
    """As the `import` command: one undoable step, or a read-only track. Says what it did."""
    with Project(path_of(project), edit=True) as opened:
        plan = ImportPlan.read(opened, path_of(file), checked_probe(probe), label)
        if reference or plan.contents.markers:
            return plan.keep_as_reference(opened)
        return plan.into_labels(opened, overwrite=not keep_mine)


def merge(project: PathLike, other: PathLike, *, probe: int | None = None) -> str:
    """As the `merge` command: conflicts are kept as a track, for review. Says what it did."""
    with Project(path_of(project), edit=True) as opened:
        return ImportPlan.read(opened, path_of(other), checked_probe(probe)).merge(opened)
