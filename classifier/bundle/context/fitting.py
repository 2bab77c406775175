"""Fitting the second stage to real passes. It never sees simulated data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize
from scipy.special import expit

from classifier.bundle import real
from classifier.bundle.context.passes import Pass, boundary_layers, mixtures, picked, with_only
from classifier.models.context import BIAS, ContextStage, Weights
from classifier.models.evidence import Evidence
from labeler.arrays import Array, Codes, Mask
from labeler.classes import IF, MSH, MSP, REGIONS, SW, UNK, UNLABELLED
from labeler.predictions.predictions import INPUT_NAMES
from labeler.predictions.proposals import SHORTEST_VISIT

_SCALED_WEIGHT: Final = 0.3
_PASTED_WEIGHT: Final = 2.0
_MIXED_WEIGHT: Final = 2.5
_EXPECTED: Final[Weights] = {
    "magnetosphere": {
        "odds": 0.15,
        "odds alike": 0.85,
        "cold and dense": -3,
        "fast tailward": -3,
        "stagnant": 4,
        "field restless": -1.5,
        "field steady": 4,
    },
    "upstream": {"odds": 1, "field strong": -1, "magnetosphere near": -1},
    "foreshock": {"odds": 1},
    "mixed": {"ragged shock": -1},
}
"""What physics suggests for the weights, by question; others are 0. The fit is pulled towards
these, and keeps their signs (plus for a 0), because a few days could give any."""
_PULL: Final = 40.0
"""Strong, since neighbouring samples say much the same, and each network sees the same days."""
_FIXED: Final = {("magnetosphere", BIAS), ("magnetosphere", "odds")}
"""The passes hold too few magnetopauses to say how common one is, or how far to trust a sample."""

_NEIGHBOURS: Final = {SW: (MSH,), IF: (MSH,), MSH: (SW, IF, MSP, MSP), MSP: (MSH,)}
_LONGEST_PASTED: Final = 12
_BETWEEN_VISITS: Final = 80


@dataclass(frozen=True)
class _Example:
    """A variation of a pass, and what the stage should make of each sample."""

    evidence: Evidence
    codes: Codes
    """UNK for mixtures, and `UNLABELLED` for what teaches nothing."""
    weight: float
    foreshock_known: Mask | bool = False
    """Where the line between SW and IF is the paper's, and the flux is as it was measured."""
    boundary_layers: Mask | bool = False


def fit(passes: Sequence[Pass]) -> ContextStage:
    """The networks should not have learned these passes, or the stage trusts them too much."""
    examples = [*(example for each in passes for example in _scaled(each)), *_with_visits(passes)]
    weights = {name: _fit_for(inputs, examples) for inputs, name in INPUT_NAMES.items()}
    return ContextStage(weights, real.days_of({each.name for each in passes}))


def _wanted(each: Pass) -> Codes:
    codes = np.where((each.truth != UNK) | mixtures(each.truth), each.truth, UNLABELLED)
    return np.where(each.paper >= 0, each.paper, codes).astype(np.int8)


def _scaled(each: Pass) -> Iterator[_Example]:
    for scale, evidence in each.evidence.items():
        if scale == 1:
            yield _Example(evidence, _wanted(each), 1, each.paper >= 0, boundary_layers(each.truth))
        else:
            yield _Example(
                evidence, _wanted(each), _SCALED_WEIGHT, False, boundary_layers(each.truth)
            )


def _with_visits(passes: Sequence[Pass]) -> Iterator[_Example]:
    """Each pass, with short visits to a neighbouring region pasted in from any of them.

    The labels hold few visits of under a minute, so the stage would learn to smooth them away.
    """
    rng, codes = np.random.default_rng(0), np.concatenate([each.truth for each in passes])
    codes[codes == UNK] = UNLABELLED
    pool, first = [each.evidence[1] for each in passes], 0
    whole = sliding_window_view(codes, _LONGEST_PASTED)
    sources = {code: np.flatnonzero((whole == code).all(axis=1)) for code in REGIONS}
    for each in pool:
        rows = first + np.arange(len(each.epoch))
        first += len(rows)
        for at in range(_BETWEEN_VISITS, len(rows) - _BETWEEN_VISITS, _BETWEEN_VISITS):
            if guests := _NEIGHBOURS.get(codes[rows[at]]):
                length = rng.integers(SHORTEST_VISIT, _LONGEST_PASTED + 1)
                guest = int(rng.choice(guests))
                rows[at : at + length] = rng.choice(sources[guest]) + np.arange(length)
        yield _Example(picked(pool, rows, each.epoch), codes[rows], _PASTED_WEIGHT)


def _fit_for(inputs: int, examples: Sequence[_Example]) -> Weights:
    names: dict[str, list[str]] = {}
    rows: dict[str, list[Array]] = {}
    for example in examples:
        evidence = with_only(example.evidence, inputs)
        usable = evidence.inputs > 0
        for question, features in evidence.features().items():
            asked, yes, weight = _targets(question, example)
            columns: list[Array] = [np.ones(len(yes)), *features.values(), yes, weight]
            rows.setdefault(question, []).append(np.column_stack(columns)[asked & usable])
            names[question] = [BIAS, *features]
    return {each: _regress(each, names[each], np.vstack(rows[each])) for each in names}


def _targets(question: str, example: _Example) -> tuple[Mask, Mask, Array]:
    """Which samples answer a question, their answers, and their weights."""
    codes, weight = example.codes, np.full(len(example.codes), example.weight)
    upstream = np.isin(codes, (SW, IF))
    if question == "magnetosphere":
        return codes >= 0, codes == MSP, weight
    if question == "upstream":
        return upstream | (codes == MSH) | example.boundary_layers, upstream, weight
    if question == "foreshock":
        return upstream & example.foreshock_known, codes == IF, weight
    return codes != UNLABELLED, codes == UNK, np.where(codes == UNK, _MIXED_WEIGHT, 1) * weight


def _regress(question: str, names: list[str], table: Array) -> dict[str, float]:
    """On rows of (features, answer, weight). A feature that none of them has gets no weight."""
    present = np.asarray(np.isfinite(table[:, :-2]).any(axis=0))
    names = list(compress(names, present))
    features, (yes, weight) = np.nan_to_num(table[:, :-2][:, present]), table[:, -2:].T
    expected = np.array([_EXPECTED[question].get(name, 0) for name in names], float)

    def loss(fitted: Array) -> tuple[float, Array]:
        log_odds, pull = features @ fitted, _PULL * (fitted - expected)
        surprise = weight @ (np.logaddexp(0, log_odds) - yes * log_odds)
        slope = (weight * (expit(log_odds) - yes)) @ features
        return float(surprise + pull @ (fitted - expected) / 2), slope + pull

    def bounds(name: str, value: float) -> tuple[float | None, float | None]:
        if (question, name) in _FIXED:
            return value, value
        if name == BIAS:
            return None, None
        return (None, 0) if value < 0 else (0, None)

    limits = list(map(bounds, names, expected, strict=True))
    best = minimize(loss, expected, jac=True, method="L-BFGS-B", bounds=limits, tol=1e-7)
    return dict(zip(names, best.x.round(3).tolist(), strict=True))
