"""The experiment's figures beside the published ones, as text and as plain data."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Final

import numpy as np

from classifier.evaluation import report
from classifier.evaluation.evaluation import Evaluation, joined
from classifier.evaluation.report import aligned, percent
from classifier.evaluation.scores import CLEAR_PROBABILITY
from classifier.reproduce import published
from classifier.reproduce.datasets import Labels
from classifier.reproduce.experiment import Outcome
from classifier.reproduce.published import MONTHS, Month
from classifier.training.settings import PAPER_PRESET
from labeler.arrays import Codes
from labeler.classes import IF, REGIONS, TOKENS
from labeler.output import atomic_output
from labeler.predictions.predictions import LEAST_TOP_PROBABILITY
from labeler.words import counted

SIMULATED: Final = (
    "SIMULATED DATA: these figures test the procedure, and say nothing about the paper's results."
)


def _counts(codes: Codes, like: Mapping[int, int]) -> dict[int, int]:
    return {code: int(np.count_nonzero(codes == code)) for code in like}


def _beside(title: str, codes: Sequence[Codes], theirs: Sequence[Mapping[int, int]]) -> str:
    """A table with a row for each class, and for each month our column and the paper's."""
    columns = [["", *(TOKENS[code] for code in theirs[0]), "Total"]]
    for month, own, paper in zip(MONTHS, codes, theirs, strict=True):
        for heading, counts in ((f"{month.name} here", _counts(own, paper)), ("published", paper)):
            total = sum(counts.values())
            cells = (f"{count:,} {count / max(total, 1):6.1%}" for count in counts.values())
            columns.append([heading, *cells, f"{total:,}{'':7}"])
    return f"{title}\n{aligned([list(row) for row in zip(*columns, strict=True)])}"


def table_1(labels: Sequence[Labels]) -> str:
    title = f"Table 1: labelled {'simulated ' if labels[0].simulated else ''}samples"
    return _beside(title, [each.rows.codes for each in labels], [m.labelled for m in MONTHS])


def _table_2(outcome: Outcome) -> str:
    title = f"Table 2: {'simulated ' if outcome.simulated else ''}training sets"
    lines = [_beside(title, [each.codes for each in outcome.sets], [m.trained for m in MONTHS])]
    for labels, chosen in zip(outcome.labels, outcome.sets, strict=True):
        if (absent := len(labels.rows.epoch) - chosen.found) > 0:
            lines.append(f"{absent:,} labelled samples of {labels.month.name} have no data here.")
    return "\n".join(lines)


def _recipe(outcome: Outcome) -> str:
    settings = outcome.settings
    recipes = [
        f"{counted(each.epochs, 'epoch')} at a rate of {each.learning_rate:g}"
        for each in (settings, PAPER_PRESET)
    ]
    most = "at most " if settings.patience else ""
    if recipes[0] == recipes[1]:
        return f"Trained as in the paper, for {recipes[0]}."
    return f"NOT the paper's training: {most}{recipes[0]}, where it has {recipes[1]}."


def _crossed(month: Month, other: Month, evaluation: Evaluation) -> str:
    scores = evaluation.scores
    matrix = [["label \\ predicted", *report.tokens(scores), "recall", "published"]]
    for code, counts, recall in zip(REGIONS, scores.confusion, scores.recall, strict=False):
        theirs = f"{month.foreshock_recall:.1%}" if code == IF else percent(math.nan)
        matrix.append([TOKENS[code], *(f"{count:,}" for count in counts), percent(recall), theirs])
    blank = [""] * len(scores.order)
    matrix.append(["Accuracy", *blank, percent(scores.accuracy), percent(month.accuracy)])
    title = f"Trained on {month.name}, tested on {other.name}"
    return "\n".join([title, *report.summary(evaluation), aligned(matrix)])


def _confidence(outcome: Outcome) -> str:
    scores = joined(outcome.crossed).scores
    rows = (
        (f"above {CLEAR_PROBABILITY}", scores.fraction_clear, f"{published.FRACTION_CLEAR:.1%}"),
        (
            f"below {LEAST_TOP_PROBABILITY}",
            scores.fraction_mixed,
            f"{published.FRACTION_MIXED:.2%}",
        ),
    )
    fractions = [[caption, percent(own), theirs] for caption, own, theirs in rows]
    return aligned([["Top probability, both tests", "here", "published"], *fractions])


def _bundled(outcome: Outcome) -> str:
    rows = [["model", "month", "scored", "left out", "accuracy", *(TOKENS[c] for c in REGIONS)]]
    for model, evaluations in outcome.bundled.items():
        for month, each in zip(MONTHS, evaluations, strict=True):
            counts = f"{len(each.scores):,}", f"{sum(each.left_out.values()):,}"
            fractions = map(percent, (each.scores.accuracy, *each.scores.recall))
            rows.append([model.name, month.name, *counts, *fractions])
    return "\n".join(
        [
            f"The bundled models on the {'simulated' if outcome.simulated else 'real'} months, "
            "with the recall of each class",
            aligned(rows),
            "Left out: every day that a model was trained on. Training data with no dates cannot",
            "be left out; the models' cards say what they learned from.",
        ]
    )


def results(outcome: Outcome) -> str:
    """All that follows table 1."""
    crossed = map(_crossed, MONTHS, MONTHS[::-1], outcome.crossed, strict=True)
    parts = [_table_2(outcome), _recipe(outcome), *crossed, _confidence(outcome), _bundled(outcome)]
    return "\n\n".join(parts + [SIMULATED] * outcome.simulated)


def _as_data(outcome: Outcome) -> dict[str, Any]:
    def by_token(counts: Mapping[int, int]) -> dict[str, int]:
        return {TOKENS[code]: count for code, count in counts.items()}

    months = {}
    for number, month in enumerate(MONTHS):
        months[month.name] = {
            "labelled": by_token(_counts(outcome.labels[number].rows.codes, month.labelled)),
            "trained": by_token(_counts(outcome.sets[number].codes, month.trained)),
            "on_the_other_month": report.as_data(outcome.crossed[number]),
            "bundled": {m.name: report.as_data(on[number]) for m, on in outcome.bundled.items()},
            "published": {
                "labelled": by_token(month.labelled),
                "trained": by_token(month.trained),
                "accuracy": month.accuracy,
                "foreshock_recall": month.foreshock_recall,
            },
        }
    kind = "simulated" if outcome.simulated else "real"
    return {"data": kind, "settings": asdict(outcome.settings), "months": months}


def write_report(outcome: Outcome) -> None:
    """report.txt and report.json, beside the models."""
    parts = [SIMULATED] * outcome.simulated + [table_1(outcome.labels), results(outcome)]
    data = json.dumps(_as_data(outcome), indent=1)
    for name, text in (("report.txt", "\n\n".join(parts)), ("report.json", data)):
        with atomic_output(outcome.folder / name) as scratch:
            scratch.write_text(text + "\n", "utf-8")
