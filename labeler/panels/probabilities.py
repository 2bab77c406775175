"""The mean probability of each class in each column."""

from functools import partial

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Floats
from labeler.lazy_rows import Chosen, LazyRows
from labeler.panels.binned import Binned, reduced
from labeler.panels.columns import Columns
from labeler.predictions.predictions import Predictions


class MeanProbabilities:
    def __init__(self, samples: Samples, predictions: Predictions) -> None:
        def counted(rows: Chosen) -> Floats:
            probability = np.array(predictions.probability[rows])
            probability[~predictions.valid[rows]] = 0
            return probability

        self._sums = Binned(samples, LazyRows(len(samples), counted), partial(reduced, np.add))

    def over(self, columns: Columns) -> Floats:
        """(columns, classes) means; zeros where no sample has a valid prediction."""
        sums = self._sums.over(columns)
        return np.asarray(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-6), np.float32)
