"""How well two tracks of labels agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array
from labeler.classes import IF, SW, TOKENS, UNK, RegionClass, map_codes
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Intervals, joined_up, paired


class Level(StrEnum):
    """How finely labels are told apart."""

    CLASSES = "classes"
    REGIONS = "regions"
    """A project's own classes count as their parents."""
    COARSE = "coarse"
    """The foreshock counts as solar wind too, as it does in IRFU's lists."""


@dataclass(frozen=True)
class TrackAgreement:
    """Only times that both tracks label count. A figure is NaN where nothing does."""

    tokens: Sequence[str]
    confusion: Array
    """Samples, with a row for each class of the first track and a column for the second's."""
    on_data: bool
    """Whether real samples were counted. Without data, time is counted in steps of 4.5 s."""
    disagreements: Intervals
    """With the second track's codes."""

    @classmethod
    def between(
        cls,
        first: Intervals,
        second: Intervals,
        classes: Sequence[RegionClass],
        samples: Samples | None = None,
        level: Level = Level.CLASSES,
    ) -> TrackAgreement:
        counts_as = {each.code: _counts_as(each, level) for each in classes}
        shown = [each for each in classes if counts_as[each.code] == each.code]
        shown.sort(key=lambda each: (each.code == UNK, each.code))
        codes = [each.code for each in shown]
        position = {code: codes.index(counted) for code, counted in counts_as.items()}
        pieces, under = paired(first, second)
        before = (samples or Samples(np.empty(0, np.int64))).centred_before
        weight: Array = before(pieces["stop"]) - before(pieces["start"])
        if not (on_data := bool(weight.any())):
            weight = (pieces["stop"] - pieces["start"]) / SAMPLE_NS
        row = map_codes(first["code"][under], position, 0, np.intp)
        column = map_codes(pieces["code"], position, 0, np.intp)
        confusion = np.bincount(row * len(shown) + column, weight, len(shown) ** 2)
        pieces["provenance_id"] = row  # Pieces are joined only where both tracks stay the same.
        differing = pieces[(row != column) & (weight > 0)]
        tokens = [each.token for each in shown]
        return cls(tokens, confusion.reshape(len(shown), -1), on_data, joined_up(differing))

    @property
    def count(self) -> int:
        return round(float(self.confusion.sum()))

    @property
    def fraction(self) -> float:
        return _fraction_agreeing(self.confusion)

    @property
    def kappa(self) -> float:
        """Cohen's. NaN too if both tracks are all of one class, where chance would do as well."""
        return _kappa(self.confusion)

    def summary(self) -> list[str]:
        if not self.confusion.any():
            return ["The two tracks label no time in common."]
        unit = "samples" if self.on_data else "steps of 4.5 s (there are no data there)"
        lines = [f"On {self.count:,} {unit} that both label: {_figures(self.confusion)}."]
        if (known := self.confusion[:-1, :-1]).any() and known.sum() < self.confusion.sum():
            lines.append(f"Where neither says {TOKENS[UNK]}: {_figures(known)}.")
        return lines

    def table(self) -> list[str]:
        counts = [[f"{count:,.0f}" for count in row] for row in self.confusion]
        rows = [
            ["", *self.tokens],
            *([t, *row] for t, row in zip(self.tokens, counts, strict=True)),
        ]
        width = max(len(cell) for row in rows for cell in row) + 2
        return ["".join(cell.rjust(width) for cell in row) for row in rows]


def _counts_as(region: RegionClass, level: Level) -> int:
    if level is Level.CLASSES:
        return region.code
    return SW if level is Level.COARSE and region.parent == IF else region.parent


def _fraction_agreeing(confusion: Array) -> float:
    return float(confusion.trace() / confusion.sum()) if confusion.any() else np.nan


def _kappa(confusion: Array) -> float:
    if not confusion.any():
        return np.nan
    chance = float(confusion.sum(axis=0) @ confusion.sum(axis=1) / confusion.sum() ** 2)
    return (_fraction_agreeing(confusion) - chance) / (1 - chance) if chance < 1 - 1e-12 else np.nan


def _figures(confusion: Array) -> str:
    kappa = "undefined, with one class" if np.isnan(value := _kappa(confusion)) else f"{value:.3f}"
    return f"{_fraction_agreeing(confusion):.2%} agree, Cohen's kappa {kappa}"
