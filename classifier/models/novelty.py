"""How unlike its training data a sample looks to a model."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from labeler.arrays import Floats, Indices

_RIDGE: Final = 1e-3
"""Fraction of the mean variance added to every direction, so that dead units do not dominate."""


@dataclass(frozen=True)
class Novelty:
    """Mahalanobis distance to the nearest class; 1 is the training data's 99.9th percentile."""

    whitening: Floats
    """(D, D)"""
    centres: Floats
    """(classes, D), already whitened."""

    @classmethod
    def fit(cls, embedding: Floats, classes: Indices) -> Self:
        present, member = np.unique(classes, return_inverse=True)
        means = np.stack([embedding[classes == code].mean(axis=0) for code in present])
        spread = (embedding - means[member]).astype(float)
        variance, axes = np.linalg.eigh(spread.T @ spread / len(spread))
        whitening = axes / np.sqrt(variance + _RIDGE * variance.mean() + 1e-12)
        unscaled = cls(whitening, means @ whitening)
        whitening /= max(float(np.quantile(unscaled.score(embedding), 0.999)), 1e-6)
        return cls(whitening.astype(np.float32), (means @ whitening).astype(np.float32))

    def score(self, embedding: Floats) -> Floats:
        # einsum keeps to one thread, where BLAS would wake a pool that competes with the network.
        offsets = np.einsum("nd,de->ne", embedding, self.whitening)[:, None] - self.centres
        return np.asarray(np.linalg.norm(offsets, axis=2).min(axis=1), np.float32)
