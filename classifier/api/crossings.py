"""Crossings as a table, and verdicts on them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from classifier.api.common import model_name
from classifier.workflows import verdicts
from classifier.workflows.crossings import Searcher
from labeler.api.frames import timestamps
from labeler.api.problems import warn_of
from labeler.crossings.records import Verdict
from labeler.crossings.tables import TIME_COLUMNS, crossing_values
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
    tt2000,
)


def find_crossings(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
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
    progress : callable, optional
        Called with the fraction done, from 0 to 1, and a text.

    Returns
    -------
    pandas.DataFrame
        A row for each crossing, indexed by its UTC time, with the columns of the `crossings`
        command and `epoch_tt2000`. Positions are GSE, in Earth radii. Rejected ones are left out.
    """
    searcher = Searcher(*span(start, stop), checked_probe(probe), model_name(model), progress)
    search = searcher.sources(paths_of(data))
    values = crossing_values(search.crossings)
    shown = {name: timestamps(v) if name in TIME_COLUMNS else v for name, v in values.items()}
    index = timestamps(values["time"])
    table = pd.DataFrame({"epoch_tt2000": values["time"], **shown}, index).drop(columns="time")
    table.attrs.update(simulated=search.simulated, problems=warn_of(searcher.problems))
    return table


def give_verdict(
    project: PathLike,
    crossings: Time | Sequence[Time] | pd.DataFrame,
    verdict: Literal["confirmed", "rejected", "foreshock_transient", "unreviewed"],
    *,
    probe: int | None = None,
    model: PathLike | None = None,
) -> None:
    """Give a verdict on some of a project's crossings, as one undoable step.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    crossings : pandas.DataFrame, time or list of times
        Rows from `find_crossings`, or times within 30 s of the crossings.
    verdict : str
        `confirmed`, `rejected` or `foreshock_transient`. `unreviewed` withdraws a verdict.
    probe : int, optional
        The spacecraft, needed only if several cross near one of the times.
    model : str or path, optional
        The model that the crossings were found with.
    """
    if verdict not in tuple(Verdict):
        raise LabelerError(f"there is no verdict {verdict!r}; choose {', '.join(Verdict)}")
    if isinstance(crossings, pd.DataFrame):
        named = list(crossings["epoch_tt2000"])
    else:
        named = list(np.ravel(np.array(crossings, object)))
    times = [tt2000(each) for each in named]
    with Project(path_of(project), edit=True) as opened:
        verdicts.give_verdict(
            opened, times, Verdict(verdict), checked_probe(probe), model_name(model)
        )
