"""Predictions as a table."""

import pandas as pd

from classifier.api.common import model_name
from classifier.prediction.batch import Batch, Classified
from classifier.prediction.columns import TextColumn, prediction_columns
from labeler.api.frames import timestamps
from labeler.api.problems import warn_of
from labeler.progress import Progress, no_progress
from labeler.selection.arguments import Data, PathLike, Time
from labeler.selection.selection import selected


def classify(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Predict the plasma region of each sample, as the `classify` command does.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, or data files and folders. By default, the local data folder of pyspedas.
    start, stop : str or datetime, optional
        The range in UTC, without `stop` itself. By default, all times.
    probe : int, optional
        The spacecraft, 1 to 4. By default, all of them.
    model : str or path, optional
        A model's name or file. By default the project's choice, or ``"auto"``.
    progress : callable, optional
        Called with the fraction that is done (0 to 1) and the name of the current step.

    Returns
    -------
    pandas.DataFrame
        A row for each sample, indexed by its start in UTC, with the columns of the command's CSV:
        ``epoch_tt2000`` (ns), ``probe``, ``label``, a probability (0 to 1) for each class such as
        ``p_sw``, and ``model``. A model with a project's own classes adds ``class``, and simulated
        data add ``simulated``. ``attrs`` has ``simulated`` and ``problems``.
    """
    with selected(data, start, stop, probe) as chosen:
        batch = Batch.of(chosen, model_name(model))
    months, problems = [], list(chosen.archive.problems)
    for each in batch.run(progress=progress):
        problems += each.problems
        if len(each.samples):
            months.append(_month(batch, each))
    if not months:
        raise chosen.empty(problems)
    table = pd.concat(months)
    table.attrs.update(simulated=batch.simulated, problems=warn_of(problems))
    return table


def _month(batch: Batch, each: Classified) -> pd.DataFrame:
    columns = {
        name: pd.Categorical.from_codes(column.positions, pd.Index(column.texts))
        if isinstance(column, TextColumn)
        else column
        for name, column in prediction_columns(batch, each).items()
    }
    return pd.DataFrame(columns, timestamps(each.samples.epoch))
