"""From a probability for each sample to segments that a person would draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Floats, Indices, Mask, runs
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED, RegionClass
from labeler.lazy_rows import Table, part_of
from labeler.predictions.predictions import LEAST_TOP_PROBABILITY, Predictions
from labeler.predictions.smoothing import posterior

UPSTREAM, SHEATH, INSIDE, NOWHERE = range(4)
SIDE_OF: Final = {SW: UPSTREAM, IF: UPSTREAM, MSH: SHEATH, MSP: INSIDE, UNK: NOWHERE}
"""Where each region lies: before the shock, behind it, or inside the magnetopause."""

SHORTEST_VISIT: Final = 4
_CLEAR_ODDS: Final = 9
"""No sample counts for more than these odds, however sure the model is of it."""
_SWITCH: Final = _CLEAR_ODDS ** -((SHORTEST_VISIT - 0.5) / 2)
"""There and back costs more than three clear samples give, and less than four."""
_MIXED_BELOW: Final = 0.7
_BESIDE: Final = 16
_LEAST_ADMIXTURE: Final = 0.15
_DOUBT_REACH: Final = 15
DOUBTFUL_FROM: Final = 0.15
NOVEL_ABOVE: Final = 1.0


@dataclass(frozen=True)
class Proposals:
    """Arrays have a row for each sample."""

    codes: Codes
    """`UNLABELLED` where there is no prediction."""
    doubt: Table
    """How much of the probability nearby in the same segment goes to other classes."""
    predictions: Predictions
    """What they were made from."""
    region_codes: Codes
    """The codes before transients became UNK."""
    transients: Array
    """(K, 2) first and past-the-end samples of the candidates for foreshock transients."""

    def side_probability(self, side: Array, sample: Indices) -> Floats:
        """The probability of `UPSTREAM`, `SHEATH` or `INSIDE` at each sample, from it alone."""
        side, sample = np.broadcast_arrays(side, sample)
        sides = _sides(_usable(self.predictions, sample.ravel()), self.predictions.columns)
        return _chosen(sides, side.ravel()).reshape(side.shape)

    def confident(self, part: slice = slice(None)) -> Mask:
        """Neither doubtful, nor UNK, nor unlike the training data."""
        novel = self.predictions.novelty[part] > NOVEL_ABOVE
        return (self.codes[part] >= 0) & (self.doubt[part] < DOUBTFUL_FROM) & ~novel

    def part(self, part: slice) -> Proposals:
        """Those of some whole passes."""
        first, stop = np.searchsorted(self.transients[:, 0], [part.start, part.stop])
        return Proposals(
            self.codes[part],
            part_of(self.doubt, part),
            self.predictions.part(part),
            self.region_codes[part],
            self.transients[first:stop] - part.start,
        )


def propose(samples: Samples, predictions: Predictions) -> Proposals:
    """The side of the boundaries is settled first, and then the class on that side.

    So neither flicker between SW and IF nor a project's own classes can move a boundary.
    """
    codes, doubt = np.empty(len(samples), np.int8), np.empty(len(samples), np.float32)
    for part in samples.groups_of_passes:
        codes[part], doubt[part] = _propose(samples, predictions, part)
    return Proposals(codes, doubt, predictions, codes, np.empty((0, 2), np.intp))


def _propose(samples: Samples, predictions: Predictions, part: slice) -> tuple[Codes, Floats]:
    columns, predicted, valid = (
        predictions.columns,
        predictions.model[part] >= 0,
        predictions.valid[part],
    )
    fresh = samples.after_gap[part] | (predicted != np.roll(predicted, 1))
    probability, members = _usable(predictions, part), _members(columns)
    sides = _sides(probability, columns)
    switching = _switching(len(sides))
    switching[UPSTREAM, INSIDE] = switching[INSIDE, UPSTREAM] = _SWITCH**2
    side = _decode(sides, switching, fresh)
    column = np.zeros(len(side), np.intp)
    for number, rows in enumerate(members):
        here = np.flatnonzero(side == number)
        column[here] = rows[0]
        if len(rows) > 1:
            begins = fresh[here] | (np.diff(here, prepend=0) > 1)
            shares = np.stack([probability[row][here] for row in rows])
            column[here] = np.take(rows, _decode(shares, _switching(len(rows)), begins))
    codes = np.array([each.code for each in columns], np.int8)[column]
    codes[_mixed(sides, side, fresh) | ~valid] = UNK
    codes[~predicted] = UNLABELLED
    doubt = _mean_nearby(1 - _chosen(probability, column), *runs(codes, fresh))
    return codes, doubt


def _usable(predictions: Predictions, chosen: slice | Indices) -> Floats:
    """(columns, samples) probabilities. A sample without a valid prediction says nothing."""
    probability = np.ascontiguousarray(predictions.probability[chosen].T)
    return np.where(predictions.valid[chosen], probability, np.float32(0))


def _sides(probability: Floats, columns: Sequence[RegionClass]) -> Floats:
    return np.stack([probability[rows].sum(axis=0) for rows in _members(columns)])


def likeliest_change(predictions: Predictions, edge: int, reach: int) -> int:
    """The sample near `edge` before which the probabilities change most; else `edge` itself."""
    width = SHORTEST_VISIT - 1
    first = max(edge - reach - width, 0)
    near = np.nan_to_num(predictions.probability[first : edge + reach + width], nan=0.25)
    total = np.cumsum(np.vstack([near[:1], near]), axis=0, dtype=float)
    means = (total[width:] - total[:-width]) / width
    change = np.abs(means[width:] - means[:-width]).sum(axis=1) / 2
    places = first + width + np.arange(len(change))
    # Of two changes that are much alike, the nearer wins.
    liking = np.where(change > 0.4, change - 0.2 * np.abs(places - edge) / reach, 0)
    return int(places[liking.argmax()]) if liking.any() else edge


def _mean_nearby(values: Floats, first: Indices, stop: Indices) -> Floats:
    total = np.append(0, np.cumsum(values, dtype=float))
    index = np.arange(len(values))
    low = np.maximum(index - _DOUBT_REACH, np.repeat(first, stop - first))
    high = np.minimum(index + _DOUBT_REACH + 1, np.repeat(stop, stop - first))
    return np.asarray((total[high] - total[low]) / (high - low), np.float32)


def _members(columns: Sequence[RegionClass]) -> list[list[int]]:
    """The columns on each side. Only a project's own classes can lie `NOWHERE`."""
    side = [SIDE_OF[each.parent] for each in columns]
    return [[row for row, at in enumerate(side) if at == number] for number in sorted(set(side))]


def _switching(states: int) -> Array:
    return np.where(np.eye(states), 1, _SWITCH)


def _chosen(rows: Floats, index: Array) -> Floats:
    return np.asarray(np.take_along_axis(rows, index[None], axis=0)[0])


def _decode(probability: Floats, switching: Array, fresh: Mask) -> Array:
    evidence = probability + np.float32(1e-9)
    evidence /= evidence.max(axis=0)
    np.maximum(evidence, 1 / _CLEAR_ODDS, out=evidence)
    belief = posterior(evidence, switching, fresh)
    best, top = np.zeros(belief.shape[1], np.intp), belief[0]
    for state in range(1, len(belief)):  # Several times quicker than argmax across so few rows.
        best[belief[state] > top] = state
        top = np.maximum(top, belief[state])
    return best


def _mixed(sides: Floats, side: Array, fresh: Mask) -> Mask:
    """The samples in each boundary, and lasting runs in which no side has even odds."""
    support = _chosen(sides, side)
    lost = support < LEAST_TOP_PROBABILITY
    first, stop = runs(lost, fresh)
    mixed = lost & np.repeat(stop - first >= SHORTEST_VISIT, stop - first)

    first, stop = runs(side, fresh)
    after = np.flatnonzero(~fresh[first])
    edge, steps = first[after, None], np.arange(_BESIDE)
    # (2, boundaries, steps): the samples before and after each, going outwards.
    lengths = (stop - first)[[after - 1, after], None]
    near = np.stack([edge - 1 - steps, edge + steps]).clip(
        first[after - 1, None], stop[after, None] - 1
    )
    # A network is sure even of a mixture, but far less so than of the pure plasma beside it.
    old, new = (np.log(sides[side[at], near] + 1e-9) for at in (edge - 1, edge))
    pure = np.median(new - old, axis=2, keepdims=True)
    across = pure[::-1] - pure
    between = ((new - old - pure) * across > _LEAST_ADMIXTURE * across**2) & (lengths >= _BESIDE)
    unclear = (between | (support[near] < _MIXED_BELOW)) & (steps < lengths)
    mixed[near[np.logical_and.accumulate(unclear, axis=2)]] = True
    return mixed
