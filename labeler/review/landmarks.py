"""The kinds of sample that one model sees in some data: landmarks among its embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Array, Floats, Indices
from labeler.lazy_rows import Table
from labeler.predictions.predictions import Predictions

LANDMARKS: Final = 128
_AXES: Final = 24
_DRAWN: Final = 6000
_CHUNK: Final = 2048
_RIDGE: Final = 0.02
"""Share of the mean variance added to every direction, so that noise is not blown up."""


@dataclass(frozen=True)
class Landmarks:
    """Gaussian bumps, in a space where no few directions of the embedding drown the rest."""

    axes: Floats
    """(D, axes)"""
    origin: Floats
    centres: Floats
    """(landmarks, axes), in units of a bump's width."""

    @classmethod
    def among(cls, embeddings: Table, rows: Indices) -> Landmarks:
        """For some rows of one model, whose embeddings may be padded with zeros."""
        drawn = embeddings[spread(rows, _DRAWN)].astype(np.float32)
        embedding = drawn[:, : np.flatnonzero(drawn.any(axis=0)).max(initial=0) + 1]
        mean = embedding.mean(axis=0)
        centred = (embedding - mean).astype(float)
        variance, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        variance, axes = np.maximum(variance[-_AXES:], 0), axes[:, -_AXES:]
        axes = axes / np.sqrt(variance + _RIDGE * variance.mean() + 1e-12)
        points = centred @ axes
        width = np.sqrt(2 * np.square(points).sum(axis=1).mean()) + 1e-6
        axes, centres = axes / width, _k_means((points / width).astype(np.float32))
        return cls(axes.astype(np.float32), (mean @ axes).astype(np.float32), centres)

    def place(self, embedding: Array) -> Floats:
        """(N, axes) points in the space of the centres."""
        return embedding[:, : len(self.axes)].astype(np.float32) @ self.axes - self.origin

    def in_chunks(self, embedding: Table, rows: Indices) -> Iterator[tuple[Indices, Floats]]:
        """The `closeness` of some rows to the centres, in pieces that fit the processor's cache."""
        for first in range(0, len(rows), _CHUNK):
            chunk = rows[first : first + _CHUNK]
            yield chunk, closeness(self.place(embedding[chunk]), self.centres)

    def between(self) -> Array:
        """(landmarks, landmarks): each bump's height at the others' centres."""
        centres = self.centres.astype(float)
        return np.asarray(np.exp(closeness(centres, centres)))


def closeness(points: Array, centres: Array) -> Array:
    """(points, centres): minus the squared distances, from one matrix product."""
    one = np.ones_like
    own, other = (-np.einsum("nd,nd->n", each, each) for each in (points, centres))
    left = np.column_stack([points, own, one(own)])
    return np.asarray(left @ np.vstack([2 * centres.T, one(other), other]))


def _k_means(points: Floats) -> Floats:
    """Seeded far apart, so that rare kinds get a landmark too."""
    random, chosen = np.random.default_rng(0), [0]
    distance = np.full(len(points), np.inf)
    while len(chosen) < LANDMARKS:
        offset = points - points[chosen[-1]]
        distance = np.minimum(distance, np.einsum("nd,nd->n", offset, offset))
        if not distance.any():
            break
        chosen.append(random.choice(len(points), p=distance / distance.sum()))
    centres: Array = points[chosen]
    for _ in range(4):
        nearest = closeness(points, centres).argmax(axis=1)
        member = np.equal.outer(np.arange(len(centres)), nearest).astype(np.float32)
        centres = (member @ points + centres) / (member.sum(axis=1, keepdims=True) + 1)
    return centres


def rows_of(predictions: Predictions, model: int) -> Indices:
    return np.flatnonzero(predictions.valid & (predictions.model == model))


def spread(rows: Indices, most: int) -> Indices:
    """At most so many of some rows, evenly."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp)]
