"""How well probabilities agree with labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np

from labeler.arrays import Array, Codes, Floats, Indices, Mask
from labeler.classes import DEFAULT_CLASSES, REGIONS, UNK, RegionClass, map_codes, parent_regions
from labeler.predictions.predictions import (
    LEAST_TOP_PROBABILITY,
    columns_of,
    has_valid_data,
    verdicts,
)

CLEAR_PROBABILITY: Final = 0.7
"""Above this the paper calls a prediction clean."""
_CALIBRATION_EDGES: Final = (0.5, 0.6, 0.7, 0.8, 0.9, 0.97)


@dataclass(frozen=True)
class CalibrationBin:
    """Samples whose top probability lies in one range."""

    count: int
    confidence: float
    """Their mean top probability."""
    accuracy: float
    """How often the likeliest class was the label."""


@dataclass(frozen=True)
class Scores:
    """Samples labelled UNK count only in the matrix and the two fractions. NaN: no samples."""

    truth: Codes
    """One of `order` for each sample."""
    probability: Floats
    """(N, K) for each of `columns`."""
    columns: tuple[RegionClass, ...] = columns_of(DEFAULT_CLASSES)

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def counted(self) -> int:
        """The samples that the accuracy rests on."""
        return int(np.count_nonzero(self.truth != UNK))

    @property
    def order(self) -> list[int]:
        """The codes of the confusion matrix's rows and columns."""
        return [*(column.code for column in self.columns), UNK]

    @cached_property
    def predicted(self) -> Codes:
        return verdicts(self.probability, self.columns)

    @cached_property
    def confusion(self) -> Array:
        """Counts with a row for each label and a column for each prediction."""
        size = len(self.order)
        cell = self._places(self.truth) * size + self._places(self.predicted)
        return np.bincount(cell, minlength=size**2).reshape(size, size)

    @property
    def accuracy(self) -> float:
        """A prediction of UNK counts as an error."""
        return _ratio(self.confusion[:-1].trace(), self.confusion[:-1].sum())

    @property
    def region_accuracy(self) -> float:
        """The same with a project's own classes counted as their regions."""
        truth, predicted = (parent_regions(c, self.columns) for c in (self.truth, self.predicted))
        return _fraction((truth == predicted)[truth != UNK])

    @property
    def recall(self) -> list[float]:
        labelled = self.confusion[:-1]
        return list(map(_ratio, labelled.diagonal(), labelled.sum(axis=1), strict=True))

    @property
    def precision(self) -> list[float]:
        decided = self.confusion[:-1, :-1]
        return list(map(_ratio, decided.diagonal(), decided.sum(axis=0), strict=True))

    @property
    def second_choice(self) -> float:
        """Where the likeliest class is wrong, how often the next one is right."""
        wrong = self._known & ~self._top_right
        second = np.argsort(-self.probability[wrong], axis=1, kind="stable")[:, 1]
        return _fraction(second == self._places(self.truth[wrong]))

    @property
    def fraction_clear(self) -> float:
        return _fraction(self._top_region > CLEAR_PROBABILITY)

    @property
    def fraction_mixed(self) -> float:
        return _fraction(self._top_region < LEAST_TOP_PROBABILITY)

    @cached_property
    def calibration(self) -> list[CalibrationBin]:
        top, right = self._top[self._known], self._top_right[self._known]
        place = np.digitize(top, _CALIBRATION_EDGES)
        members = (place == index for index in np.flatnonzero(np.bincount(place)))
        return [
            CalibrationBin(int(member.sum()), float(top[member].mean()), _fraction(right[member]))
            for member in members
        ]

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy (the expected calibration error)."""
        gaps = sum(each.count * abs(each.confidence - each.accuracy) for each in self.calibration)
        return gaps / int(self._known.sum()) if self.calibration else np.nan

    def _places(self, codes: Codes) -> Indices:
        return map_codes(codes, {code: n for n, code in enumerate(self.order)}, 0, np.intp)

    @cached_property
    def _known(self) -> Mask:
        return np.asarray((self.truth != UNK) & has_valid_data(self.probability))

    @cached_property
    def _top(self) -> Floats:
        return np.asarray(self.probability.max(axis=1))

    @cached_property
    def _top_region(self) -> Floats:
        """Doubt between two classes of one region does not make a sample mixed."""
        member = np.equal.outer([column.parent for column in self.columns], REGIONS)
        return np.asarray((self.probability @ member.astype(np.float32)).max(axis=1))

    @cached_property
    def _top_right(self) -> Mask:
        return np.asarray(self.probability.argmax(axis=1) == self._places(self.truth))


def _fraction(hits: Mask) -> float:
    return _ratio(int(np.count_nonzero(hits)), len(hits))


def _ratio(part: int, whole: int) -> float:
    return float(part / whole) if whole else np.nan
