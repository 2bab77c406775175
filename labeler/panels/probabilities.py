"""The mean probability of each class in each column."""

import numpy as np

from labeler.arrays import Floats
from labeler.panels.columns import Columns
from labeler.panels.pyramid import Pyramid
from labeler.predictions.predictions import Predictions


class MeanProbabilities:
    def __init__(self, predictions: Predictions) -> None:
        self._sums = Pyramid(predictions.probability, np.add, valid=predictions.valid)

    def over(self, columns: Columns) -> Floats:
        """(columns, classes) means; zeros where no sample has a valid prediction."""
        sums = self._sums.over(columns.first, columns.last)
        return np.asarray(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-6), np.float32)
