"""The second stage on simulated months, where the true class of every sample is known."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import numpy as np

from classifier import simulator
from classifier.bundle.context.figures import CLASS_COLUMNS, agreement, percent, table
from classifier.bundle.context.passes import mixtures
from classifier.models.catalogue import choose
from classifier.prediction.batch import Batch
from labeler import utc
from labeler.archive.files import scan
from labeler.classes import UNK
from labeler.predictions.proposals import propose

_MONTHS: Final = {"Usual": simulator.USUAL, "Storm": simulator.UNFAMILIAR}
_SEED: Final = 2024
"""Neither training nor the choice of features saw this seed."""


def simulated_figures() -> str:
    """A Markdown table of the proposals, from moments files alone."""
    return table(
        ("Month", "Labels from", "Count", "All", *CLASS_COLUMNS, "Mixtures as UNK"), _rows()
    )


def _rows() -> Iterator[tuple[str, ...]]:
    for name, conditions in _MONTHS.items():
        with tempfile.TemporaryDirectory() as folder:
            start = utc.parse("2019-11-01")
            truth = simulator.write_archive(
                Path(folder), start, 720, seed=_SEED, products=["dis-moms"], conditions=conditions
            )
            [month] = Batch.plan(scan([Path(folder)]), choose(), start, start + 30 * utc.DAY).run()
        true = truth.codes[np.searchsorted(truth.epoch, month.samples.epoch)]
        both = {"The network alone": month.predictions.alone, "Context": month.predictions}
        for source, predictions in both.items():
            codes = propose(month.samples, predictions).codes
            yield name, source, *agreement(true, codes), percent(codes[mixtures(true)] == UNK)
