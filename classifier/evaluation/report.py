"""An evaluation in words and tables, and as plain data."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from classifier.evaluation.evaluation import Evaluation
from classifier.evaluation.scores import CLEAR_PROBABILITY, Scores
from labeler import utc
from labeler.classes import REGIONS, TOKENS, UNK
from labeler.predictions.predictions import LEAST_TOP_PROBABILITY
from labeler.words import counted


def percent(fraction: float) -> str:
    """Never rounds a fraction with errors in it up to 100%."""
    if math.isnan(fraction):
        return "-"
    return f"{min(fraction, 0.9999) if fraction < 1 else fraction:.2%}"


def tokens(scores: Scores) -> list[str]:
    """The names of the confusion matrix's rows and columns."""
    return [*(column.token for column in scores.columns), TOKENS[UNK]]


def summary(evaluation: Evaluation) -> list[str]:
    """Which model was scored on what, and what was left out."""
    models = " and ".join(map(str, evaluation.models))
    kind = "simulated" if evaluation.simulated else "real"
    days = _days(evaluation)
    lines = [
        f"{models}, scored on {len(evaluation.scores):,} {kind} samples of {counted(days, 'day')}."
        if days
        else f"No labelled sample is left to score {models} on."
    ]
    lines += [f"Left out: {n:,} samples {why}." for why, n in evaluation.left_out.items()]
    return [*lines, *evaluation.remarks]


def figures(scores: Scores) -> dict[str, float]:
    """The fractions that sum a model up, by their captions."""
    own = len(scores.columns) > len(REGIONS)
    return {
        "Accuracy": scores.accuracy,
        **({"Accuracy by region": scores.region_accuracy} if own else {}),
        "Second choice right, where the first is wrong": scores.second_choice,
        f"Top probability above {CLEAR_PROBABILITY}": scores.fraction_clear,
        f"Top probability below {LEAST_TOP_PROBABILITY}": scores.fraction_mixed,
        "Calibration error": scores.calibration_error,
    }


def as_text(evaluation: Evaluation) -> str:
    lines, scores = summary(evaluation), evaluation.scores
    if not len(scores):
        return "\n".join(lines)
    names = tokens(scores)
    matrix = [
        ["label \\ predicted", *names, "recall"],
        *(
            [name, *(f"{count:,}" for count in row), percent(recall)]
            for name, row, recall in zip(
                names, scores.confusion, [*scores.recall, math.nan], strict=True
            )
        ),
        ["precision", *map(percent, scores.precision), "-", ""],
    ]
    calibration = [
        ["mean top probability", "right", "samples"],
        *([percent(b.confidence), percent(b.accuracy), f"{b.count:,}"] for b in scores.calibration),
    ]
    fractions = [[caption, percent(fraction)] for caption, fraction in figures(scores).items()]
    return "\n\n".join(["\n".join(lines), *map(aligned, (matrix, fractions, calibration))])


def months_as_text(evaluation: Evaluation) -> str:
    """A line for each month: its accuracy, and the recall of each class."""
    rows = [["month", "scored", "left out", "accuracy", *tokens(evaluation.scores)[:-1]]]
    for month, part in evaluation.by_month().items():
        scores = part.scores
        counts = f"{len(scores):,}", f"{sum(part.left_out.values()):,}"
        rows.append([month, *counts, *map(percent, (scores.accuracy, *scores.recall))])
    return aligned(rows)


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    """For JSON. A fraction of no samples is None."""
    scores, names = evaluation.scores, tokens(evaluation.scores)
    return {
        "models": [asdict(model) for model in evaluation.models],
        "data": "simulated" if evaluation.simulated else "real",
        "samples": len(scores),
        "days": _days(evaluation),
        "left_out": evaluation.left_out,
        "classes": names,
        "confusion": scores.confusion.tolist(),
        "recall": dict(zip(names, map(_number, scores.recall), strict=False)),
        "precision": dict(zip(names, map(_number, scores.precision), strict=False)),
        "accuracy": _number(scores.accuracy),
        "region_accuracy": _number(scores.region_accuracy),
        "second_choice": _number(scores.second_choice),
        "share_clear": _number(scores.fraction_clear),
        "share_mixed": _number(scores.fraction_mixed),
        "calibration_error": _number(scores.calibration_error),
        "calibration": [asdict(each) for each in scores.calibration],
    }


def _number(fraction: float) -> float | None:
    return None if math.isnan(fraction) else fraction


def _days(evaluation: Evaluation) -> int:
    return len(np.unique(utc.days(evaluation.samples["epoch"][evaluation.scored])))


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )
