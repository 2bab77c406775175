"""What the bundled models train on: simulated ions and varied real ones, in fixed shares."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from classifier.bundle.lifting import lift
from classifier.bundle.real import Labelled
from classifier.bundle.variation import pick, vary
from classifier.models.inputs import RECIPES, Ions, prepare
from classifier.simulator.draws import mixed_distributions, mixed_spectra
from classifier.simulator.weather import smoothstep
from classifier.training.examples import Examples
from labeler.arrays import Array, Codes
from labeler.classes import IF, MSH, MSP, REGIONS, SW

CLASS_SHARES: Final = (0.28, 0.3, 0.25, 0.17)
"""Most of the effort goes where the errors are."""
REAL_SHARE: Final = 0.4
BOUNDARY_SHARE: Final = 0.08
"""Of the simulated samples: mixtures of the sheath with a neighbour."""

_PURE: Final = np.eye(len(REGIONS))
_SEEDS_PER_CORPUS: Final = 1_000_000


def corpus(recipe: str, real: Labelled, count: int, seed: int) -> Examples:
    """About `count` examples. Different seeds share real spectra, but none of their variation."""
    in_3d = RECIPES[recipe].needs_distributions
    values = np.empty((count, *RECIPES[recipe].shape), np.float16)
    targets = np.empty((count, len(REGIONS)), np.float32)
    size, filled = min(500 if in_3d else 10_000, count), 0
    for batch in range(count // size):
        for ions, target in _batch(real, size, seed * _SEEDS_PER_CORPUS + 10 * batch, in_3d):
            inputs = prepare(recipe, ions)
            rows = slice(filled, filled := filled + int(inputs.valid.sum()))
            values[rows], targets[rows] = inputs.values[inputs.valid], target[inputs.valid]
    return Examples(values[:filled], targets[:filled])


def boundary_targets(shares: Array) -> Array:
    """What a model should say of a mixture.

    The odds are even at a quarter of the sheath's density: so little already outshines the
    magnetosphere, and beside the wind's beam it looks like a jet in the sheath.
    """
    odds = smoothstep(np.sqrt(shares[:, MSH]))
    targets = (shares > 0) * (1 - odds[:, None])
    targets[:, MSH] = odds
    return np.asarray(targets)


def _batch(real: Labelled, size: int, seed: int, in_3d: bool) -> Iterator[tuple[Ions, Array]]:
    """In 3D, half of the simulated samples keep their true angles, and all else is lifted."""
    rng = np.random.default_rng(seed)
    codes = _codes(round(size * REAL_SHARE), rng)
    varied = vary(real.take(pick(real, codes, rng)), seed + 1).spectra()
    yield lift(varied, seed + 2) if in_3d else varied, _PURE[codes]

    first, second = np.array_split(_shares(size - len(codes), rng), 2)
    spectra = mixed_spectra(first, seed + 3)
    yield lift(spectra, seed + 4) if in_3d else spectra, boundary_targets(first)
    draw = mixed_distributions if in_3d else mixed_spectra
    yield draw(second, seed + 5), boundary_targets(second)


def _codes(count: int, rng: np.random.Generator) -> Codes:
    return rng.choice(REGIONS, count, p=CLASS_SHARES).astype(np.int8)


def _shares(count: int, rng: np.random.Generator) -> Array:
    shares = _PURE[_codes(count, rng)]
    mixed = np.flatnonzero(rng.random(count) < BOUNDARY_SHARE)
    neighbour = rng.choice([SW, IF, MSP], len(mixed), p=[0.35, 0.3, 0.35])
    sheath = rng.random((len(mixed), 1)) ** 2
    shares[mixed] = sheath * _PURE[MSH] + (1 - sheath) * _PURE[neighbour]
    return shares
