"""An evaluation in words and tables, and as plain data."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Final

import numpy as np

from classifier.evaluation.evaluation import Evaluation
from classifier.evaluation.scores import CLEAR_PROBABILITY, Scores
from labeler import utc
from labeler.classes import REGIONS, TOKENS, UNK
from labeler.predictions.predictions import LEAST_TOP_PROBABILITY
from labeler.words import counted

NEEDED: Final = (
    "An accuracy needs imported labels, a stretch of 20 minutes or more that you painted whole, "
    "or the audit, on days that the model was not trained on."
)


def percent(fraction: float) -> str:
    """Never rounds a fraction with errors in it up to 100%."""
    if math.isnan(fraction):
        return "-"
    return f"{min(fraction, 0.9999) if fraction < 1 else fraction:.2%}"


def tokens(scores: Scores) -> list[str]:
    """The names of the confusion matrix's rows and columns."""
    return [*(column.token for column in scores.columns), TOKENS[UNK]]


def summary(evaluation: Evaluation, *others: Evaluation) -> list[str]:
    """Which models were scored on what, and what was left out."""
    models = " and ".join(str(model) for each in (evaluation, *others) for model in each.models)
    kind, scores = "simulated" if evaluation.simulated else "real", evaluation.scores
    days = counted(_days(evaluation), "day")
    lines = [
        f"{models}, scored on {scores.counted:,} {kind} samples of {days}."
        if scores.counted
        else f"No independent label is left to score {models} on. {NEEDED}"
    ]
    lines += [f"Left out: {n:,} samples {why}." for why, n in _left_out(evaluation).items()]
    if evaluation.reviewed and not others:
        lines.append(
            f"Left unchanged by the reviewer: {percent(evaluation.left_unchanged)} of "
            f"{evaluation.reviewed:,} checked {kind} samples."
        )
    return [*lines, *evaluation.remarks]


def _left_out(evaluation: Evaluation) -> dict[str, int]:
    unknown = len(evaluation.scores) - evaluation.scores.counted
    return evaluation.left_out | ({"labelled UNK": unknown} if unknown else {})


def _short_name(evaluation: Evaluation) -> str:
    names = " and ".join(model.name for model in evaluation.models)
    return f"{names} with context" if any(model.context for model in evaluation.models) else names


def side_by_side(evaluations: Sequence[Evaluation]) -> list[list[str]]:
    """A column for each model, with its accuracy and each class's recall and precision."""
    columns: list[dict[str, float]] = []
    for scores in (each.scores for each in evaluations):
        columns.append({"Accuracy": scores.accuracy})
        for name, *pair in zip(tokens(scores), scores.recall, scores.precision, strict=False):
            columns[-1] |= dict(zip((f"{name} recall", f"{name} precision"), pair, strict=True))
    captions = dict.fromkeys(caption for column in columns for caption in column)
    return [
        ["", *map(_short_name, evaluations)],
        *(
            [name, *(percent(column.get(name, math.nan)) for column in columns)]
            for name in captions
        ),
    ]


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


def as_text(evaluation: Evaluation, *others: Evaluation) -> str:
    lines, scores = summary(evaluation, *others), evaluation.scores
    if not scores.counted:
        return "\n".join(lines)
    if others:
        return "\n".join([*lines, "", aligned(side_by_side([evaluation, *others]))])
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
        counts = f"{scores.counted:,}", f"{len(part.samples) - scores.counted:,}"
        rows.append([month, *counts, *map(percent, (scores.accuracy, *scores.recall))])
    return aligned(rows)


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    """For JSON. A fraction of no samples is None."""
    scores, names = evaluation.scores, tokens(evaluation.scores)
    return {
        "models": [asdict(model) for model in evaluation.models],
        "data": "simulated" if evaluation.simulated else "real",
        "samples": scores.counted,
        "days": _days(evaluation),
        "left_out": _left_out(evaluation),
        "reviewed": evaluation.reviewed,
        "left_unchanged": _number(evaluation.left_unchanged),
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
    counts = evaluation.scored & (evaluation.samples["truth"] != UNK)
    return len(np.unique(utc.days(evaluation.samples["epoch"][counts])))


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)]).rstrip()
        for first, *rest in rows
    )
