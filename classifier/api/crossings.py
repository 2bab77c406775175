"""Crossings as a table, and verdicts on them."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from classifier.api.common import model_name
from classifier.workflows import verdicts
from classifier.workflows.crossings import Searcher, visit_length
from labeler.api.frames import timestamps
from labeler.api.problems import warn_of
from labeler.arrays import Array
from labeler.crossings.records import Kind, TransientType, Verdict
from labeler.crossings.tables import NO_TIME, TIME_COLUMNS, Rows, list_values
from labeler.errors import LabelerError
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.selection.arguments import (
    Data,
    PathLike,
    Time,
    checked_probe,
    path_of,
    paths_of,
    span,
    times_of,
)
from labeler.selection.coverage import nothing_found


def find_crossings(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    events: bool = False,
    transients: bool = False,
    shortest_visit: float = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """List bow-shock and magnetopause crossings: from a project's labels, else from the model.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, MMS files and folders, or files or a folder of predictions.
    start, stop : time, optional
        The range in UTC; the stop is exclusive.
    probe : int, optional
        The spacecraft, 1 to 4. By default, all.
    model : str or path, optional
        A model's name or file. By default the project's choice, or `auto`.
    events : bool
        A row for each event, not for each crossing.
    transients : bool
        A row for each foreshock transient, not for each crossing.
    shortest_visit : float
        Visits shorter than this many seconds are left out, with both their crossings.
    progress : callable, optional
        Called with the fraction done, from 0 to 1, and a text.

    Returns
    -------
    pandas.DataFrame
        The columns of the `crossings` command, with NaN or NaT for an empty value. Crossings are
        indexed by their UTC time and have `epoch_tt2000`. Events and transients have
        `start_tt2000` and `stop_tt2000`. What was rejected is left out.
    """
    rows = Rows.chosen(events=events, transients=transients)
    wanted = *span(start, stop), checked_probe(probe), model_name(model)
    searcher = Searcher(*wanted, progress, visit_length(shortest_visit))
    search = searcher.sources(paths_of(data))
    values = list_values(search, rows)
    shown = {name: _times(v) if name in TIME_COLUMNS else v for name, v in values.items()}
    if rows is Rows.CROSSINGS:
        table = pd.DataFrame({"epoch_tt2000": values["time"], **shown}).set_index("time")
    else:
        table = pd.DataFrame(shown | {f"{n}_tt2000": values[n] for n in ("start", "stop")})
    table.attrs.update(simulated=search.simulated, problems=warn_of(searcher.problems))
    return table


def _times(epochs: Array) -> pd.Index[pd.Timestamp]:
    known = epochs != NO_TIME
    return timestamps(np.where(known, epochs, 0)).where(known)


def give_verdict(
    project: PathLike,
    rows: Time | Sequence[Time] | pd.DataFrame | pd.Series[Any],
    verdict: Literal["confirmed", "rejected", "unreviewed"],
    *,
    probe: int | None = None,
    model: PathLike | None = None,
) -> None:
    """Give a verdict on some of a project's crossings, events or transients, as one undoable step.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    rows : pandas.DataFrame, pandas.Series, time or list of times
        Rows or one row from `find_crossings`, or times within 30 s of crossings or transients.
    verdict : str
        `confirmed` or `rejected`. `unreviewed` withdraws a verdict.
    probe : int, optional
        The spacecraft, needed only if several cross near one of the times.
    model : str or path, optional
        The model that the crossings were found with.
    """
    choices = Verdict.CONFIRMED, Verdict.REJECTED, Verdict.UNREVIEWED
    if verdict not in choices:
        raise LabelerError(f"there is no verdict {verdict!r}; choose {', '.join(choices)}")
    probe = checked_probe(probe)
    if isinstance(rows, pd.Series) and "kind" in rows.index:
        rows = rows.to_frame().T
    if isinstance(rows, pd.DataFrame):
        edges = ["epoch_tt2000"] * 2 if "epoch_tt2000" in rows else ["start_tt2000", "stop_tt2000"]
        if not {*edges, "probe", "kind"} <= set(rows):
            raise LabelerError("the table must have the columns that find_crossings gave it")
        columns = (rows[name].tolist() for name in (*edges, "probe", "kind"))
        named = [
            verdicts.Named(a, b, n, Kind(kind)) for a, b, n, kind in zip(*columns, strict=True)
        ]
    else:
        named = [verdicts.Named(time, time, probe) for time in times_of(rows)]
    with Project(path_of(project), edit=True) as opened:
        verdicts.give_verdict(opened, named, Verdict(verdict), model_name(model))


def mark_transient(
    project: PathLike, start: Time, stop: Time, type: str = "", *, probe: int | None = None
) -> None:
    """Mark an interval as a foreshock transient, as one undoable step. `give_verdict` unmarks it.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    start, stop : time
        The interval in UTC, with its compressed edges. It may last up to 10 minutes.
    type : str, optional
        `hot_flow_anomaly`, `spontaneous_hot_flow_anomaly`, `foreshock_bubble`,
        `foreshock_cavity` or `slams`.
    probe : int, optional
        The spacecraft, needed only if the project has several.
    """
    if type not in tuple(TransientType):
        types = ", ".join(filter(None, TransientType))
        raise LabelerError(f"there is no type {type!r}; choose {types}")
    with Project(path_of(project), edit=True) as opened:
        archive, times = opened.archive(), span(start, stop)
        probe = checked_probe(probe) or opened.only_probe(archive)
        if not archive.select(probe, *times).ion_slots:
            raise nothing_found(archive, probe, *times)
        opened.verdicts.mark_transient(probe, *times, TransientType(type))
