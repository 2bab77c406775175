"""The mean probability of each class in each column."""

import numpy as np

from labeler.arrays import Floats
from labeler.panels.columns import Columns
from labeler.panels.pyramid import Pyramid
from labeler.predictions.predictions import Predictions


class MeanProbabilities:
    def __init__(self, predictions: Predictions) -> None:
        valid = np.where(predictions.valid[:, None], predictions.probability, np.float32(0))
        self._sums = Pyramid(valid, np.add)

    def over(self, columns: Columns) -> Floats:
        """(columns, classes) means; zeros where no sample has a valid prediction."""
        sums = self._sums.over(columns.first, columns.last)
        return np.asarray(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-6), np.float32)
