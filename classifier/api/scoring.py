"""Scoring a model against labels."""

from collections.abc import Sequence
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
        NaN if the only labels are from reviewing: see ``figures["left_unchanged"]``.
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
    model: PathLike | Sequence[PathLike] | None = None,
    reserved: bool = False,
    progress: Progress = no_progress,
) -> Any:
    """Score a model against labels, as the `evaluate` command does.

    Only independent labels count: imported ones, stretches painted whole, and the audit's
    answers. Days that the model was trained on are left out.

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
    model : str, path or list of them, optional
        A model's name or file. By default the project's choice, or ``"auto"``. Several are
        scored on the same samples.
    reserved : bool
        Use only the days that are reserved for testing.
    progress : callable, optional
        Called with the fraction that is done (0 to 1) and the name of the current step.

    Returns
    -------
    Score or list of Score
        A list if `model` is one.
    """
    several = isinstance(model, list | tuple)
    names = [model_name(each) for each in (model if several else [model])]  # type: ignore[arg-type, union-attr]
    with selected(data, start, stop, probe) as chosen:
        file = None if labels is None else path_of(labels)
        found = evaluation.evaluate_selection(
            chosen, file, names or [None], progress, only_reserved=reserved
        )
    if not (found[0].scores.counted or (found[0].reviewed and not several)):
        raise LabelerError(report.as_text(*found))
    problems = warn_of(problem for each in found for problem in each.problems)
    scores = [
        Score(
            each.scores.accuracy,
            confusion_table(
                each.scores.confusion, report.tokens(each.scores), "label", "predicted"
            ),
            report.as_data(each),
            problems,
            report.as_text(each),
        )
        for each in found
    ]
    return scores if several else scores[0]
