"""Scoring a model against labels."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from classifier.api.common import confusion_table, model_name, no_progress
from classifier.evaluation import evaluation, report
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.errors import LabelerError
from labeler.selection.arguments import Data, PathLike, Time, path_of
from labeler.selection.selection import selected


@dataclass(frozen=True, eq=False)
class Score:
    """What `evaluate` finds. It prints as the command's report."""

    accuracy: float
    confusion: pd.DataFrame
    """Samples, with a row for each label and a column for each prediction."""
    figures: dict[str, Any]
    """All that the command writes as JSON, with the kind of data and what was left out."""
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
    """Score a model against a project's labels or a label file, on days that it never saw."""
    with selected(data, start, stop, probe) as chosen:
        file = None if labels is None else path_of(labels)
        found = evaluation.evaluate_selection(chosen, file, model_name(model), progress)
    scores, text = found.scores, report.as_text(found)
    if not len(scores):
        raise LabelerError(f"{text}\nA score needs labels on other days, or another model.")
    confusion = confusion_table(scores.confusion, report.tokens(scores), "label", "predicted")
    return Score(scores.accuracy, confusion, report.as_data(found), warn_of(found.problems), text)
