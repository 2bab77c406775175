"""Learning from corrections: a light last layer on the cached embeddings, in NumPy.

The layer adds to the model's log probabilities a sum of Gaussian bumps, with a Gaussian-process
prior. So it changes samples that are like the corrected ones, and leaves the rest.
"""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

import numpy as np

from labeler.arrays import Array, Codes, Floats, Indices, Mask, runs
from labeler.classes import REGIONS, UNLABELLED, class_positions
from labeler.predictions.predictions import Predictions
from labeler.review.landmarks import Landmarks, closeness, rows_of, spread

LEAST_CORRECTIONS: Final = 100
"""Samples corrected from one class to another, before that is learned."""
_FLOOR: Final = 1e-4
"""Added to each probability, so that a model that is sure and wrong can be overruled."""
_WHOLE_STROKE: Final = 16
_MOST_TAUGHT: Final = 5000
_ANCHORS: Final = 1500
_FULL_TRUST: Final = 0.5
"""The weight of an anchor in a class that was never corrected, where a checked sample has 1."""
_HALVES_TRUST: Final = 20
_APART: Final = 100
_SURE_ODDS: Final = 100
_PRIOR_SHIFT: Final = 5.0
"""The standard deviation of what is added to a log probability, before any correction."""


@dataclass(frozen=True, eq=False)
class Layer:
    landmarks: Landmarks
    codes: Array
    """The classes that it gives."""
    weights: Floats
    """(landmarks, classes)"""

    @cached_property
    def content(self) -> bytes:
        """Plain arrays one after another, so that equal layers give equal bytes."""
        stream = io.BytesIO()
        for array in (*vars(self.landmarks).values(), self.codes, self.weights):
            np.save(stream, array)
        return stream.getvalue()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @classmethod
    def read(cls, content: bytes) -> Layer:
        stream = io.BytesIO(content)
        *landmarks, codes, weights = (np.load(stream) for _ in range(5))
        return cls(Landmarks(*landmarks), codes, weights)


def fit_layers(predictions: Predictions, labels: Codes) -> dict[str, bytes]:
    """A stored layer for each model that the labels correct, by the model's hash."""
    codes = np.array([each.code for each in predictions.columns], np.int8)
    wanted = class_positions(labels, predictions.columns)
    layers = {}
    for number, model in enumerate(predictions.models):
        rows = rows_of(predictions, number)
        taught = _thinned(_worth_learning(predictions, rows[wanted[rows] >= 0], wanted), wanted)
        predicted = predictions.probability[taught].argmax(axis=1)
        if predictions.embedding.shape[1] and (predicted != wanted[taught]).any():
            landmarks = Landmarks.among(predictions.embedding, rows)
            anchors = spread(rows, _ANCHORS)
            anchors = anchors[labels[anchors] == UNLABELLED]
            weights = _fit(predictions, landmarks, taught, wanted[taught], anchors)
            layers[model.sha256] = Layer(landmarks, codes, weights).content
    return layers


def with_layers(predictions: Predictions, stored: Mapping[str, bytes]) -> Predictions:
    """The predictions as the layers give them. Each such model's name gains its layer's hash."""
    layers = {
        number: Layer.read(stored[model.sha256])
        for number, model in enumerate(predictions.models)
        if model.sha256 in stored
    }
    if not layers:
        return predictions
    probability, models = np.array(predictions.probability), list(predictions.models)
    codes = [each.code for each in predictions.columns]
    for model, layer in layers.items():
        weights = layer.weights @ np.equal.outer(layer.codes, codes).astype(np.float32)
        rows = rows_of(predictions, model)
        for chunk, near in layer.landmarks.in_chunks(predictions.embedding, rows):
            shift = weights.T @ np.exp(near, out=near).T
            probability[chunk] = _shifted(probability[chunk].T, shift).T
        name = f"refit {layer.sha256[:12]} of {models[model].name}"
        models[model] = replace(models[model], name=name)
    return replace(predictions, probability=probability, models=tuple(models))


def _shifted(probability: Floats, shift: Floats) -> Floats:
    """Both are (classes, N)."""
    odds = np.exp(shift - shift.max(axis=0)) * (probability + np.float32(_FLOOR))
    return np.asarray(odds / odds.sum(axis=0))


def _worth_learning(predictions: Predictions, rows: Indices, wanted: Array) -> Indices:
    """Without the corrections of a rare kind. Those are near misses, and would move the line
    between two classes for the worse. A class that the model lacks is always learned."""
    predicted, classes = predictions.probability[rows].argmax(axis=1), len(predictions.columns)
    kind = predicted * classes + wanted[rows]
    common = np.bincount(kind)[kind] >= LEAST_CORRECTIONS
    return np.asarray(rows[common | (predicted == wanted[rows]) | (wanted[rows] >= len(REGIONS))])


def _thinned(rows: Indices, wanted: Array) -> Indices:
    """Neighbours are much alike, so a long stroke teaches little more than a short one."""
    first, stop = runs(wanted[rows], np.diff(rows, prepend=0) > 1)
    length = np.repeat(stop - first, stop - first)
    place = np.arange(len(rows)) - np.repeat(first, stop - first)
    step = np.ceil(np.sqrt(length / _WHOLE_STROKE)).astype(np.intp)
    return spread(rows[place % step == 0], _MOST_TAUGHT)


def _trust(predicted: Array, corrected: Indices, classes: int) -> Array:
    """For each class of the model. One stroke may be a slip; several far apart are a pattern."""
    places = np.bincount(
        predicted[np.diff(corrected, prepend=-2 * _APART) > _APART], minlength=classes
    )
    against = np.bincount(predicted, minlength=classes) * np.maximum(places, 1)
    return np.asarray(_FULL_TRUST / (1 + against / _HALVES_TRUST))


def _unlikeness(points: Floats, corrected: Floats, rows: Indices) -> Array:
    """0 within the scatter of the corrected samples from one to the next, and 1 well beyond."""
    steps = np.square(np.diff(corrected, axis=0)).sum(axis=1)[np.diff(rows) <= _APART]
    scatter = np.median(steps) if len(steps) else 0
    nearest = -closeness(points, corrected[spread(np.arange(len(rows)), 500)]).max(axis=1)
    return np.asarray(1 - np.exp(-np.square(nearest / (scatter + 1e-6))))


def _surer(probability: Floats, corrected: Indices) -> Mask:
    """Predictions that are surer than most corrected ones. A near miss does not weaken them."""
    predicted, (second, best) = probability.argmax(axis=0), np.sort(probability, axis=0)[-2:]
    odds, bar = best / (second + 1e-30), np.full(len(probability), np.inf)
    for column in np.unique(predicted[corrected]):
        usual, highest = np.quantile(odds[corrected][predicted[corrected] == column], [0.5, 0.97])
        # Where the model was sure and wrong, its being surer still proves little.
        bar[column] = highest if usual >= _SURE_ODDS else usual
    return np.asarray(odds > bar[predicted])


def _fit(
    predictions: Predictions, landmarks: Landmarks, taught: Indices, wanted: Array, anchors: Indices
) -> Floats:
    """Anchors are samples that nobody has checked. They pull towards the model's own prediction,
    except where they are very like a corrected sample."""
    from scipy.optimize import minimize

    rows = np.concatenate([taught, anchors])
    points = landmarks.place(predictions.embedding[rows])
    bumps = np.exp(closeness(points, landmarks.centres))
    height, directions = np.linalg.eigh(landmarks.between())
    unit = (directions / np.sqrt(np.maximum(height, 0) + 1e-3)).astype(np.float32)
    features = bumps @ unit
    probability = np.ascontiguousarray(predictions.probability[rows].T)
    classes, count = len(probability), len(taught)
    predicted = probability.argmax(axis=0)
    corrected = np.flatnonzero(predicted[:count] != wanted)
    pull = _trust(predicted[corrected], taught[corrected], classes)[predicted[count:]]
    pull *= _unlikeness(points[count:], points[corrected], taught[corrected])
    pull[_surer(probability, corrected)[count:]] = _FULL_TRUST
    weight = np.concatenate([np.ones(count), pull]).astype(np.float32)
    target = _shifted(probability, np.zeros_like(probability))
    target[:, :count] = np.equal.outer(np.arange(classes), wanted)

    # Whitening by a bound on the curvature lets the optimiser finish in a few dozen steps.
    curvature = (features.T * weight) @ features / 20 + np.eye(len(unit)) / _PRIOR_SHIFT**2
    height, directions = np.linalg.eigh(curvature)
    whitening = (directions / np.sqrt(height)).astype(np.float32)
    features, prior = features @ whitening, 1 / (_PRIOR_SHIFT**2 * height)

    def loss(flat: Array) -> tuple[float, Array]:
        w = flat.reshape(classes, -1)
        fitted = _shifted(probability, w.astype(np.float32) @ features.T)
        surprise = -(weight * target * np.log(fitted + 1e-30)).sum(dtype=float)
        gradient = (weight * (fitted - target)) @ features + prior * w
        return float(surprise + (prior * w * w).sum() / 2), gradient.ravel()

    start = np.zeros(classes * len(unit))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-5})
    return np.asarray(unit @ whitening @ best.x.reshape(classes, -1).T, np.float32)
