"""Samples with their targets, ready for a network."""

from dataclasses import dataclass

import numpy as np

from labeler.arrays import Array, Codes, Floats
from labeler.classes import REGIONS


@dataclass(frozen=True)
class Examples:
    """N valid samples and what the network should say of them."""

    values: Array
    """(N, *recipe.shape) from `inputs.prepare`. Large sets can be float16."""
    targets: Floats
    """(N, K) probabilities of the card's classes: one-hot, or soft for mixtures."""
    weights: Floats | None = None
    """(N,) each sample's weight in the loss."""

    def __len__(self) -> int:
        return len(self.values)


def one_hot(regions: Codes) -> Floats:
    """(N, 4) targets from the codes of SW, IF, MSH and MSP."""
    return np.asarray(regions[:, None] == np.array(REGIONS), np.float32)
