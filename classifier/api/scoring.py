"""Scoring a model against labels."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from classifier.api.common import confusion_table, model_name
from classifier.evaluation import evaluation, report
from labeler.api.problems import warn_of
from labeler.errors import LabelerError
from labeler.progress import Progress, no_progress
from labeler.selection.arguments import Data, PathLike, Time, path_of
from labeler.selection.selection import selected


@dataclass(frozen=True, eq=False)
class Score:
    """What `evaluate` finds. It prints as the command's report.

    Attributes
    ----------
    accuracy : float
        The fraction (0 to 1) of the samples that are predicted as labelled, UNK labels aside.
    confusion : pandas.DataFrame
        Counts of samples, with a row for each label and a column for each prediction.
    figures : dict
        What the command writes as JSON, with the kind of data and what was left out.
    problems : list of str
        The files that could not be used in full, each with the cause.
    """

    accuracy: float
    confusion: pd.DataFrame
    figures: dict[str, Any]
    problems: list[str]
    _text: str

    def __repr__(self) -> str:
        return self._text


def evaluate(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    labels: PathLike | None = None,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = no_progress,
) -> Score:
    """Score a model against labels, as the `evaluate` command does.

    Days that the model was trained on, and labels that were accepted from it, are left out.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, or data files and folders. By default, the local data folder of pyspedas.
    start, stop : str or datetime, optional
        The range in UTC, without `stop` itself. By default, all times.
    labels : path, optional
        Any label file that can be imported. By default, the project's labels.
    probe : int, optional
        The spacecraft, 1 to 4. By default, all of them.
    model : str or path, optional
        A model's name or file. By default the project's choice, or ``"auto"``.
    progress : callable, optional
        Called with the fraction that is done (0 to 1) and the name of the current step.

    Returns
    -------
    Score
    """
    with selected(data, start, stop, probe) as chosen:
        file = None if labels is None else path_of(labels)
        found = evaluation.evaluate_selection(chosen, file, model_name(model), progress)
    scores, text = found.scores, report.as_text(found)
    if not len(scores):
        raise LabelerError(f"{text}\nA score needs labels on other days, or another model.")
    confusion = confusion_table(scores.confusion, report.tokens(scores), "label", "predicted")
    return Score(scores.accuracy, confusion, report.as_data(found), warn_of(found.problems), text)
