"""Labels in projects and files. A project is locked only while a call changes it."""

from collections.abc import Mapping, Sequence
from datetime import date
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
from labeler.exchange.formats.headings import SIDES, role_of
from labeler.exchange.formats.lists import interval_columns, write_intervals
from labeler.exchange.formats.sheet import Sheet, Unclear
from labeler.exchange.importing import ImportPlan
from labeler.labels.intervals import intervals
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
Columns = str | Sequence[str] | Mapping[str | int, str]


def _as_option(columns: Columns) -> str:
    if isinstance(columns, Mapping):
        columns = [f"{name}={role}" for name, role in columns.items()]
    return columns if isinstance(columns, str) else ",".join(columns)


def new_project(folder: PathLike, data: Data = None) -> Path:
    """Make a project.

    Parameters
    ----------
    folder : path
        Where it is to be. The folder is made if need be.
    data : path or list of paths, optional
        MMS files and folders. By default, pyspedas's data folder.

    Returns
    -------
    pathlib.Path
        The project's folder.
    """
    with Project.create(path_of(folder), existing(paths_of(data))) as project:
        project.settle_kind_by(project.archive())
        return project.folder


def add_class(
    project: PathLike, name: str, parent: str, *, token: str = "", colour: str = ""
) -> str:
    """Add a class of your own to a project.

    Parameters
    ----------
    project : path
        The project's folder.
    name : str
        Such as "Plasma sheet".
    parent : str
        The region that it counts as: SW, IF, MSH or MSP.
    token : str, optional
        What files call it. By default, the name's initials.
    colour : str, optional
        Such as "#882255".

    Returns
    -------
    str
        The token.
    """
    with Project(path_of(project), edit=True) as opened:
        region = rows.class_code(parent, DEFAULT_CLASSES)
        return class_table.add(opened, name, region, token=token, colour=colour).token


def read_labels(
    source: PathLike, *, label: str = "", columns: Columns = "", time_zone: str = ""
) -> pd.DataFrame:
    """Read the labels and notes of a project, or of any file that can be imported.

    Parameters
    ----------
    source : path
        A project's folder, or a label file.
    label, columns, time_zone : optional
        As for `import_labels`.

    Returns
    -------
    pandas.DataFrame
        A row for each interval or note, with the columns of an exported list. `start` and `stop`
        are UTC, and `start_tt2000` and `stop_tt2000` are exact, in nanoseconds.
    """
    how = rows.Reading(label, _as_option(columns), time_zone)
    contents = reading.read_labels(path_of(source), how=how)
    if contents.markers:
        raise LabelerError(f"{source} lists crossings, not labels; use read_crossings")
    start, stop, texts = interval_columns(contents)
    table = pd.DataFrame({"start": timestamps(start), "stop": timestamps(stop), **texts})
    table["probe"] = pd.array([int(each) if each else None for each in texts["probe"]], "Int8")
    table["checked"] = table["checked"] == "true"
    table["simulated"] = pd.array([contents.simulated] * len(table), "boolean")
    return table.assign(start_tt2000=start, stop_tt2000=stop)


def read_crossings(source: PathLike, *, columns: Columns = "", time_zone: str = "") -> pd.DataFrame:
    """Read a list with one time a row, such as our crossings or the shocks of Lalti et al.

    Parameters
    ----------
    source : path
        The file.
    columns, time_zone : optional
        As for `import_labels`.

    Returns
    -------
    pandas.DataFrame
        Indexed by UTC time, with `epoch_tt2000`, `probe`, `kind` and `direction`.
    """
    how = rows.Reading("", _as_option(columns), time_zone)
    contents = reading.read_labels(path_of(source), how=how)
    if contents.interval_count or contents.notes:
        raise LabelerError(f"{source} holds intervals, not crossings; use read_labels")
    epoch = np.array([each.time for each in contents.markers], np.int64)
    values = {
        name: [getattr(each, name) for each in contents.markers]
        for name in ("probe", "kind", "direction")
    }
    table = pd.DataFrame({"epoch_tt2000": epoch, **values}, timestamps(epoch))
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

    Parameters
    ----------
    target : path
        A project's folder, or a .csv, .txt (AMDA), .xml (VOTable) or .json (SciQLop) file.
    table : pandas.DataFrame
        With `start`, `stop` and `label`, or with a row for each sample, as `classify` gives.
    probe : int, optional
        The spacecraft. By default the table's own, or the project's only one.
    keep_mine : bool
        Leave the project's labels where they differ.
    overwrite : bool
        Replace an existing file.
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
    sheet = Sheet("a table", list(columns), list(columns.values()), range(len(table)), "row")
    needed = "the table needs the columns start, stop and label, or time and label for each sample"
    try:
        contents = reading.read_list(sheet, rows.Reading(name=_TABLE, classes=classes))
    except Unclear as error:
        raise LabelerError(f"{needed}: {error.args[0]}") from None
    if contents.is_track:
        raise LabelerError(needed)
    return contents


def _cells(column: pd.Series[Any]) -> list[str]:
    if column.dtype.kind == "M":
        times = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None).to_numpy()
        return np.datetime_as_string(times, "ns").tolist()  # type: ignore[no-any-return]
    number, distinct = pd.factorize(column)
    values = distinct.tolist()
    if role_of(str(column.name)) in (*SIDES, "clock"):
        values = [
            utc.iso(tt2000(v), 9) if isinstance(v, date | np.datetime64) else v for v in values
        ]
    return list(np.array([*map(str, values), ""], object)[number])


def paint(
    project: PathLike, start: Time, stop: Time, label: str | None, *, probe: int | None = None
) -> str:
    """Give a range of time a class, as a stroke of the brush does. The labels count as checked.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    start, stop : time
        The range in UTC; the stop is exclusive.
    label : str or None
        A class's token or name. None erases.
    probe : int, optional
        The spacecraft, needed only if the project has several.

    Returns
    -------
    str
        The undoable step's description. It says if reviewed crossings in the range were removed.
    """
    if start is None or stop is None:
        raise LabelerError("give both the start and the stop")
    first, last = np.array(span(start, stop))[:, None]
    with Project(path_of(project), edit=True) as opened:
        code = UNLABELLED if label is None else rows.class_code(str(label), opened.classes)
        probe = checked_probe(probe) or opened.only_probe()
        description = "Erase from Python" if code == UNLABELLED else f"Paint {label} from Python"
        edit = opened.labels.paint(probe, intervals(first, last, code), description)
    return edit.description if edit else "Nothing was changed"


def undo(project: PathLike) -> str | None:
    """Take back a project's last step, whoever made it.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.

    Returns
    -------
    str or None
        The step's description, or None if there is no step.
    """
    with Project(path_of(project), edit=True) as opened:
        edit = opened.history.undo()
    return edit.description if edit else None


def redo(project: PathLike) -> str | None:
    """Do again the step that `undo` took back. It takes and returns what `undo` does."""
    with Project(path_of(project), edit=True) as opened:
        edit = opened.history.redo()
    return edit.description if edit else None


def import_labels(
    project: PathLike,
    file: PathLike,
    *,
    reference: bool = False,
    keep_mine: bool = False,
    label: str = "",
    columns: Columns = "",
    time_zone: str = "",
    probe: int | None = None,
) -> str:
    """Bring a file's labels into a project as one undoable step, as the `import` command does.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    file : path
        A label file or list of any supported format.
    reference : bool
        Keep it as a read-only track, beside the labels.
    keep_mine : bool
        Leave the project's labels where they differ.
    label : str, optional
        The class of a list that has only times, or "from-text" to guess it from each note.
    columns : str, list of str or dict, optional
        The roles of a list's columns, in order (`["date", "start", "stop", "label"]`) or by heading
        or number from 1 (`{"Ende": "stop", 3: "probe"}`). By default the headings give them.
    time_zone : str, optional
        The zone of a list's times, such as "Europe/Berlin" or "+08:00". By default UTC.
    probe : int, optional
        The spacecraft. By default the one that the file names, or the project's only one.

    Returns
    -------
    str
        What was done.
    """
    with Project(path_of(project), edit=True) as opened:
        how = rows.Reading(label, _as_option(columns), time_zone, reference)
        plan = ImportPlan.read(opened, path_of(file), checked_probe(probe), how)
        if plan.track:
            return plan.keep_as_reference(opened)
        return plan.into_labels(opened, overwrite=not keep_mine)


def merge(project: PathLike, other: PathLike, *, probe: int | None = None) -> str:
    """Add a colleague's work as one undoable step. Conflicts are kept as a track, for review.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    other : path
        Another project, or an export of one.
    probe : int, optional
        The spacecraft. By default, all.

    Returns
    -------
    str
        What was done.
    """
    with Project(path_of(project), edit=True) as opened:
        return ImportPlan.read(opened, path_of(other), checked_probe(probe)).merge(opened)
