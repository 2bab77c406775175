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
from classifier.bundle.context.passes import Pass, picked, with_only
from classifier.models.context import BIAS, ContextStage, Weights
from classifier.models.evidence import WIDEST, Evidence
from classifier.models.inference import Predictor
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import IF, MSH, MSP, REGIONS, SW, UNK, UNLABELLED
from labeler.predictions.predictions import INPUT_NAMES
from labeler.predictions.proposals import SHORTEST_VISIT

SCALES: Final = {1: 1.0, 3: 0.3, 0.3: 0.3, 0.1: 0.3, 0.03: 0.15}
"""Factors on the flux, and their weights. The last is beyond what the networks learned, so that
the stage sees them fail."""
_NEIGHBOURS: Final = {SW: (MSH,), IF: (MSH,), MSH: (SW, IF, MSP, MSP), MSP: (MSH,)}
_LONGEST_PASTED: Final = 12
_BETWEEN_VISITS: Final = 80
_PASTED_WEIGHT: Final = 2.0
_PENALTY: Final = 20.0
"""Pulls the weights towards those that leave the network's answer as it is."""
_MIXED_WEIGHT: Final = 1.0
_AGAINST: Final = {
    ("magnetosphere", "field fluctuation"),
    ("magnetosphere", "speed 2"),
    ("magnetosphere", f"speed {WIDEST}"),
    ("upstream", "magnetosphere around"),
    ("upstream", "field strength"),
}
"""The features that speak against a yes; all others speak for it. Physics sets these signs,
because a few days could give any."""


@dataclass(frozen=True)
class Example:
    """A pass or a variation of it, and what the stage should make of each sample."""

    name: str
    evidence: Evidence
    codes: Codes
    """UNK for mixtures, and `UNLABELLED` for what teaches nothing."""
    weight: float
    foreshock_known: Mask
    """Where the line between SW and IF is the paper's, and the flux is as it was measured."""


def mixtures(each: Pass) -> Mask:
    """Samples labelled UNK in stretches that touch the sheath or the magnetosphere."""
    first, stop = runs(each.truth)
    codes = np.pad(each.truth[first], 1, constant_values=UNK)
    beside = np.isin(codes[:-2], (MSH, MSP)) | np.isin(codes[2:], (MSH, MSP))
    return np.asarray((each.truth == UNK) & np.repeat(beside, stop - first))


def examples_of(each: Pass, predictor: Predictor) -> Iterator[Example]:
    """Lifting is slow, so a 3D network gets the flux only as it is and at a tenth."""
    codes = np.where((each.truth != UNK) | mixtures(each), each.truth, UNLABELLED)
    codes = np.where(each.paper >= 0, each.paper, codes).astype(np.int8)
    for scale in (1, 0.1) if predictor.model.needs_distributions else SCALES:
        evidence = each.evidence(predictor, scale)
        known = (each.paper >= 0) & (scale == 1)
        yield Example(each.name, evidence, codes, SCALES[scale], known)


def with_visits(examples: Sequence[Example]) -> Iterator[Example]:
    """Each example, with short visits to a neighbouring region pasted in from any of them.

    The labels hold few visits of under a minute, so the stage would learn to smooth them away.
    """
    rng, codes = np.random.default_rng(0), np.concatenate([each.codes for each in examples])
    pool, first = [each.evidence for each in examples], 0
    whole = sliding_window_view(codes, _LONGEST_PASTED)
    sources = {code: np.flatnonzero((whole == code).all(axis=1)) for code in REGIONS}
    for each in examples:
        rows = first + np.arange(len(each.codes))
        first += len(rows)
        for at in range(_BETWEEN_VISITS, len(rows) - _BETWEEN_VISITS, _BETWEEN_VISITS):
            if guests := _NEIGHBOURS.get(each.codes[at]):
                length = rng.integers(SHORTEST_VISIT, _LONGEST_PASTED + 1)
                source = rng.choice(sources[rng.choice(guests)])
                rows[at : at + length] = source + np.arange(length)
        pure = np.where(codes[rows] == UNK, UNLABELLED, codes[rows]).astype(np.int8)
        evidence = picked(pool, rows, each.evidence.epoch)
        yield Example(each.name, evidence, pure, _PASTED_WEIGHT, np.zeros(len(rows), bool))


def fit(examples: Sequence[Example]) -> ContextStage:
    examples = [*examples, *with_visits([each for each in examples if each.weight == SCALES[1]])]
    weights = {name: _fit_for(inputs, examples) for inputs, name in INPUT_NAMES.items()}
    return ContextStage(weights, real.days_of({example.name for example in examples}))


def _fit_for(inputs: int, examples: Sequence[Example]) -> Weights:
    names: dict[str, list[str]] = {}
    rows: dict[str, list[Array]] = {}
    for example in examples:
        evidence = with_only(example.evidence, inputs)
        usable = evidence.inputs == inputs
        if not usable.any():
            continue
        for question, features in evidence.features().items():
            asked, yes, weight = _targets(question, example)
            columns: list[Array] = [np.ones(len(yes)), *features.values(), yes, weight]
            rows.setdefault(question, []).append(np.column_stack(columns)[asked & usable])
            names[question] = [BIAS, *features]
    return {
        question: _regress(question, names[question], np.vstack(rows[question]))
        for question in names
    }


def _targets(question: str, example: Example) -> tuple[Mask, Mask, Array]:
    """Which samples answer a question, their answers, and their weights."""
    codes, weight = example.codes, np.full(len(example.codes), example.weight)
    upstream = np.isin(codes, (SW, IF))
    if question == "magnetosphere":
        return codes >= 0, codes == MSP, weight
    if question == "upstream":
        return upstream | (codes == MSH), upstream, weight
    if question == "foreshock":
        return upstream & example.foreshock_known, codes == IF, weight
    return codes != UNLABELLED, codes == UNK, np.where(codes == UNK, _MIXED_WEIGHT, 1) * weight


def _regress(question: str, names: list[str], table: Array) -> dict[str, float]:
    """On rows of (features, answer, weight). A feature that none of them has gets no weight."""
    present = np.asarray(np.isfinite(table[:, :-2]).any(axis=0))
    names = list(compress(names, present))
    features, (yes, weight) = np.nan_to_num(table[:, :-2][:, present]), table[:, -2:].T
    unchanged = np.array([name == "odds" for name in names], float)

    def loss(fitted: Array) -> tuple[float, Array]:
        log_odds, pull = features @ fitted, _PENALTY * (fitted - unchanged)
        surprise = weight @ (np.logaddexp(0, log_odds) - yes * log_odds)
        slope = (weight * (expit(log_odds) - yes)) @ features
        return float(surprise + pull @ (fitted - unchanged) / 2), slope + pull

    bounds = [
        (None, None) if name == BIAS else (None, 0) if (question, name) in _AGAINST else (0, None)
        for name in names
    ]
    best = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return dict(zip(names, best.x.round(3).tolist(), strict=True))
