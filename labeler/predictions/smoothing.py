"""A hidden Markov model over samples, run on many blocks of time at once."""

from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labeler.arrays import Array, Floats, Mask

_BLOCK: Final = 384
_OVERLAP: Final = 64
"""The chain has forgotten where it began after this many samples, so blocks stand alone."""


def posterior(evidence: Floats, switching: Array, fresh: Mask) -> Floats:
    """(K, N) probabilities of K states, from (K, N) positive likelihoods.

    `switching` is the symmetric (K, K) weight of a change of state, where staying has 1.
    Nothing is carried into a `fresh` sample from before it, or out of it backwards.
    """
    states, count = evidence.shape
    blocks = max(-(-count // _BLOCK), 1)
    padding = _OVERLAP, blocks * _BLOCK - count + _OVERLAP

    def by_step(values: Array) -> Array:
        padded = np.pad(values, ((0, 0), padding), constant_values=1)
        windows = sliding_window_view(padded, _BLOCK + 2 * _OVERLAP, axis=1)[:, ::_BLOCK]
        return np.ascontiguousarray(windows.transpose(2, 0, 1))

    likelihood, begins = by_step(evidence), by_step(fresh[None])
    weights = switching.astype(np.float32)
    past = _carried(likelihood, weights, begins)
    future = _carried(likelihood[::-1], weights, np.roll(begins, -1, axis=0)[::-1])[::-1]
    belief = past * future * likelihood[_OVERLAP:-_OVERLAP]
    belief /= belief.sum(axis=1, keepdims=True)
    return np.asarray(belief.transpose(1, 2, 0).reshape(states, -1)[:, :count])


def _carried(likelihood: Array, weights: Array, begins: Array) -> Array:
    """What the steps before each step say of it, for the steps inside the blocks."""
    carried = np.ones_like(likelihood[:-_OVERLAP])
    for step in range(1, len(carried)):
        belief = carried[step - 1] * likelihood[step - 1]
        belief /= belief.sum(axis=0)
        np.matmul(weights, belief, out=carried[step])
        np.copyto(carried[step], 1, where=begins[step])
    return carried[_OVERLAP:]
