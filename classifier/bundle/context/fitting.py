"""Fitting the second stage to real passes. It never sees simulated data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.special import expit

from classifier.bundle import real
from classifier.bundle.context.passes import Pass, rearranged, with_only
from classifier.models.context import BIAS, ContextStage, Weights
from classifier.models.evidence import Evidence
from classifier.models.inference import Predictor
from labeler.arrays import Array, Codes, Indices, Mask, runs
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.predictions.predictions import INPUT_NAMES
from labeler.predictions.proposals import SHORTEST_VISIT

SCALES: Final = {1: 1.0, 3: 0.3, 0.3: 0.3, 0.1: 0.3, 0.03: 0.15}
"""Factors on the flux, and their weights. The last is beyond what the networks learned, so that
the stage sees them fail."""
_VISITS: Final = ((MSH, (SW, IF)), (IF, (MSH,)), (SW, (MSH,)), (MSH, (MSP,)), (MSP, (MSH,)))
"""The class of a short visit, and the classes that it is pasted into."""
_BETWEEN_VISITS: Final = 80
_PASTED_WEIGHT: Final = 0.5
_PENALTY: Final = 3.0
"""Pulls the weights towards those that leave the network's answer as it is."""
_MIXED_WEIGHT: Final = 1.0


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
    return (each.truth == UNK) & np.repeat(beside, stop - first)


def examples_of(each: Pass, predictor: Predictor) -> Iterator[Example]:
    """Lifting is slow, so a 3D network gets the flux only as it is and at a tenth."""
    codes = np.where((each.truth != UNK) | mixtures(each), each.truth, UNLABELLED)
    codes = np.where(each.paper >= 0, each.paper, codes).astype(np.int8)
    for scale in (1, 0.1) if predictor.model.needs_distributions else SCALES:
        evidence = each.evidence(predictor, scale)
        known = (each.paper >= 0) & (scale == 1)
        yield Example(each.name, evidence, codes, SCALES[scale], known)
        rows = with_visits(each.truth, np.random.default_rng(len(codes)))
        if scale == 1 and (rows != np.arange(len(rows))).any():
            pasted = rearranged(evidence, rows)
            pure = np.where(codes[rows] == UNK, UNLABELLED, codes[rows]).astype(np.int8)
            yield Example(each.name, pasted, pure, _PASTED_WEIGHT, np.zeros(len(rows), bool))


def with_visits(truth: Codes, rng: np.random.Generator) -> Indices:
    """Rows that paste short visits to a neighbouring region into a pass, from the same pass.

    The labels hold few visits of under a minute, so the stage would learn to smooth them away.
    """
    rows = np.arange(len(truth))
    for at in range(_BETWEEN_VISITS, len(truth) - _BETWEEN_VISITS, _BETWEEN_VISITS):
        length = int(rng.integers(SHORTEST_VISIT, 3 * SHORTEST_VISIT))
        guests = [guest for guest, hosts in _VISITS if truth[at] in hosts]
        windows = np.lib.stride_tricks.sliding_window_view(np.isin(truth, guests), length)
        if len(sources := np.flatnonzero(windows.all(axis=1))):
            rows[at : at + length] = rng.choice(sources) + np.arange(length)
    return rows


def fit(examples: Sequence[Example]) -> ContextStage:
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
            columns = [np.ones(len(yes)), *features.values(), yes, weight]
            rows.setdefault(question, []).append(np.column_stack(columns)[asked & usable])
            names[question] = [BIAS, *features]
    return {question: _regress(names[question], np.vstack(rows[question])) for question in names}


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


def _regress(names: list[str], table: Array) -> dict[str, float]:
    """Newton's method on rows of (features, answer, weight). Absent features get no weight."""
    present = np.isfinite(table[:, :-2]).any(axis=0)
    names = [name for name, kept in zip(names, present, strict=True) if kept]
    features, (yes, weight) = np.nan_to_num(table[:, :-2][:, present]), table[:, -2:].T
    unchanged = np.array([name == "odds" for name in names], float)
    fitted = np.zeros(len(names))
    for _ in range(50):
        probability = expit(features @ fitted)
        slope = features.T @ (weight * (probability - yes)) + _PENALTY * (fitted - unchanged)
        curvature = (features.T * (weight * probability * (1 - probability))) @ features
        step = np.linalg.solve(curvature + _PENALTY * np.eye(len(names)), slope)
        fitted -= step
        if np.abs(step).max() < 1e-5:
            break
    return dict(zip(names, fitted.round(3).tolist(), strict=True))
