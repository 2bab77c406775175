"""Choosing a few stretches that stand for the rest.

A model that is sure and wrong doubts nothing. So each kind of sample gets a look, and the kinds
that are commonest and least like anything checked come first.
"""

from collections.abc import Iterator
from typing import Final

import numpy as np

from labeler.arrays import Array, Floats, Indices, Mask
from labeler.review.clusters import LANDMARKS, Clusters

_MOST: Final = 12
_LEAST_WORTH: Final = 5
_NOISE: Final = 0.3
"""How much of its own kind one checked sample leaves unknown."""


def representatives(
    atlas: Clusters, checked: Mask, risk: Floats, first: Indices, stop: Indices
) -> Iterator[tuple[int, float]]:
    """Indices of some runs, each with the `risk` of all samples that its answer would settle.

    What is unknown is a Gaussian process over the landmarks, and the choice is greedy.
    """
    run = np.repeat(np.arange(len(first)), stop - first)
    kinds = atlas.kind[np.arange(len(run)) + (stop - np.cumsum(stop - first))[run]]
    width = LANDMARKS * (max(atlas.landmarks, default=0) + 1)
    holds = np.bincount(run * width + kinds, minlength=len(first) * width).reshape(-1, width)
    at_risk = np.bincount(atlas.kind + 1, risk, width + 1)[1:]
    seen = np.bincount(atlas.kind[checked] + 1, minlength=width + 1)[1:]
    for model, landmarks in atlas.landmarks.items():
        alike = landmarks.between() ** 2
        own = slice(model * LANDMARKS, model * LANDMARKS + len(alike))
        unknown = alike - alike @ np.linalg.solve(alike + np.diag(_noise(seen[own])), alike)
        length = holds[:, own].sum(axis=1)
        share = holds[:, own] / np.maximum(length, 1)[:, None]
        told = share @ unknown
        for _ in range(min(_MOST, len(first))):
            variance = np.einsum("rk,rk->r", told, share) + _noise(length)
            worth = np.square(told) @ at_risk[own] / variance
            best = int(worth.argmax())
            if worth[best] < _LEAST_WORTH:
                break
            yield best, float(worth[best])
            told -= np.outer(share @ told[best], told[best] / variance[best])
            share[best] = told[best] = 0


def _noise(count: Array) -> Array:
    """Neighbours are much alike, so their number counts only by its root."""
    return np.asarray(_NOISE / np.sqrt(count + 1e-9))
