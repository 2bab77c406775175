"""What the bundled models train on: simulated ions and varied real ones, in fixed fractions."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from classifier.bundle.lifting import lift
from classifier.bundle.real import Labelled
from classifier.bundle.variation import pick, vary
from classifier.models.inputs import RECIPES, Ions, prepare
from classifier.simulator import USUAL, Conditions
from classifier.simulator.draws import mixed_distributions, mixed_spectra
from classifier.simulator.populations import density_per_flux
from classifier.simulator.weather import smoothstep
from classifier.training.examples import Examples
from labeler.arrays import Array, Codes
from labeler.classes import IF, MSH, MSP, REGIONS, SW
from labeler.ions import Spectra

CLASS_FRACTIONS: Final = (0.2, 0.31, 0.25, 0.24)
REAL_FRACTION: Final = 0.48
STORM_FRACTION: Final = 0.3
"""Of the simulated samples: those in fast, thin wind with solar energetic particles."""
STORM_CLASS_FRACTIONS: Final = (0.62, 0.2, 0.12, 0.06)
BOUNDARY_FRACTION: Final = 0.08
"""Of the simulated samples: mixtures of the sheath with a neighbour."""
RESCALED_FRACTIONS: Final = np.array([0.06, 0.06, 0.45, 0.1])
RESCALING: Final = (0.08, 3.5)
"""So much of each class is multiplied by a factor in this range, background included."""
DIVIDING_DENSITY_PER_CC: Final = 0.7
"""Rescaling takes no sheath below this and no magnetosphere above, or they would be doubles."""

_PURE: Final = np.eye(len(REGIONS))
_SEEDS_PER_CORPUS: Final = 1_000_000
_SIMULATOR: Final = "simulator"


@dataclass(frozen=True)
class Corpus:
    """Examples, each with the name of its source."""

    examples: Examples
    source: Array

    def without(self, sources: Collection[str]) -> Examples:
        rows = ~np.isin(self.source, list(sources)) if sources else slice(None)
        return Examples(self.examples.values[rows], self.examples.targets[rows])


def corpus(
    recipe: str,
    real: Labelled | None,
    count: int,
    seed: int,
    *,
    rescale: bool = True,
    reduce: Callable[[Array], Array] = lambda values: values,
) -> Corpus:
    """About `count` examples. Different seeds use the same real spectra, but vary them anew.

    Without `real`, all are simulated. `reduce` changes the recipe's values before they are stored.
    """
    in_3d = RECIPES[recipe].needs_distributions
    shape = reduce(np.zeros((1, *RECIPES[recipe].shape), np.float32)).shape[1:]
    values = np.empty((count, *shape), np.float16)
    targets = np.empty((count, len(REGIONS)), np.float32)
    sources = np.empty(count, "U16")
    size, filled = min(500 if in_3d else 2000, count), 0
    for batch in range(count // size):
        batch_seed = seed * _SEEDS_PER_CORPUS + 10 * batch
        for ions, target, source in _batch(real, size, batch_seed, in_3d, rescale):
            inputs = prepare(recipe, ions)
            valid = inputs.valid
            rows = slice(filled, filled := filled + int(valid.sum()))
            values[rows], targets[rows] = reduce(inputs.values)[valid], target[valid]
            sources[rows] = np.broadcast_to(source, len(valid))[valid]
    return Corpus(Examples(values[:filled], targets[:filled]), sources[:filled])


def boundary_targets(fractions: Array) -> Array:
    """What a model should say of a mixture.

    The odds are even at a quarter of the sheath's density: so little already outshines the
    magnetosphere, and beside the wind's beam it looks like a jet in the sheath.
    """
    odds = smoothstep(np.sqrt(fractions[:, MSH]))
    targets = (fractions > 0) * (1 - odds[:, None])
    targets[:, MSH] = odds
    return np.asarray(targets)


def _batch(
    real: Labelled | None, size: int, seed: int, in_3d: bool, rescale: bool
) -> Iterator[tuple[Ions, Array, Array | str]]:
    """In 3D, half of the simulated samples keep their true angles, and all else is lifted."""
    rng = np.random.default_rng(seed)

    def finished(spectra: Spectra, targets: Array) -> Ions:
        if rescale:
            spectra = _rescaled(spectra, targets, rng)
        return lift(spectra, int(rng.integers(2**31))) if in_3d else spectra

    codes = _codes(round(size * REAL_FRACTION) if real else 0, CLASS_FRACTIONS, rng)
    if real:
        varied = vary(real.take(pick(real, codes, rng)), seed + 1)
        yield finished(varied.spectra(), _PURE[codes]), _PURE[codes], varied.source

    for half, count in enumerate(map(len, np.array_split(np.arange(len(codes), size), 2))):
        stormy = rng.random() < STORM_FRACTION
        fractions = _mixed(
            _codes(count, STORM_CLASS_FRACTIONS if stormy else CLASS_FRACTIONS, rng), rng
        )
        draw = fractions, seed + 2 + half, _storm(rng) if stormy else USUAL
        targets = boundary_targets(fractions)
        if in_3d and half:
            yield mixed_distributions(*draw), targets, _SIMULATOR
        else:
            yield finished(mixed_spectra(*draw), targets), targets, _SIMULATOR


def _rescaled(spectra: Spectra, targets: Array, rng: np.random.Generator) -> Spectra:
    factor = _log_uniform(rng, *RESCALING, len(targets))
    ions = spectra.flux - spectra.flux[:, :1]
    density = (np.maximum(ions, 0) * density_per_flux(spectra.energy_ev)).sum(axis=1)
    thin = factor * density < DIVIDING_DENSITY_PER_CC
    crosses = np.where(factor < 1, thin & (targets[:, MSH] > 0), ~thin & (targets[:, MSP] == 1))
    factor[crosses | (rng.random(len(targets)) >= targets @ RESCALED_FRACTIONS)] = 1
    return replace(spectra, flux=spectra.flux * factor[:, None].astype(np.float32))


def _storm(rng: np.random.Generator) -> Conditions:
    return Conditions(
        wind_speed=rng.uniform(1.05, 1.4),
        density=_log_uniform(rng, 0.22, 0.8)[0],
        background=_log_uniform(rng, 2.3, 5)[0],
        sensitivity=_log_uniform(rng, 0.4, 0.8)[0],
        solar_particles=_log_uniform(rng, 1.3e5, 2.3e5)[0],
    )


def _log_uniform(rng: np.random.Generator, low: float, high: float, count: int = 1) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), count))


def _codes(count: int, odds: tuple[float, ...], rng: np.random.Generator) -> Codes:
    return rng.choice(REGIONS, count, p=odds).astype(np.int8)


def _mixed(codes: Codes, rng: np.random.Generator) -> Array:
    """(N, 4) fractions of the regions: those in `codes`, with a few replaced by mixtures."""
    fractions = _PURE[codes]
    mixed = np.flatnonzero(rng.random(len(codes)) < BOUNDARY_FRACTION)
    neighbour = rng.choice([SW, IF, MSP], len(mixed), p=[0.35, 0.3, 0.35])
    sheath = rng.random((len(mixed), 1)) ** 2
    fractions[mixed] = sheath * _PURE[MSH] + (1 - sheath) * _PURE[neighbour]
    return fractions
