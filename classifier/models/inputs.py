"""Input recipes: what each network is fed, and which samples have valid data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Final

import numpy as np

from labeler.arrays import Floats, Mask
from labeler.ions import CHANNELS, COARSE_SKY, EVEN_PHI_DEG, SHAPE, Distributions, Spectra

Ions = Distributions | Spectra

PEAK_FLUX: Final = (1.0, 1e10)
"""Bounds on a spectrum's peak. One count gives 24 or more; the densest beam under 1e9."""
MOST_TOP_FLUX: Final = 1e8
"""In the highest channel. The ring current reaches 2e7 there."""
MOST_TURNS: Final = 9
MOST_DECADES: Final = 12
"""How often a spectrum turns above the background, and how far it climbs and falls there in all.

Real ones stay well under both, and random numbers do not.
"""
TOP_ENERGY_EV: Final = (1e3, 1e5)
"""Bounds on the highest channel. The known tables end between 8.5 and 28.3 keV."""
MOST_FILL: Final = 0.05
"""Up to this fraction of a sample may be fill, which then counts as no ions."""

GRID_EV: Final = np.geomspace(11.0, 28_000.0, 32).astype(np.float32)
"""The energies that `compact` and `spectrum` see, whichever table the instrument ran."""
FLOOR_FLUX: Final = 1e4
"""The usual background. Their scale is linear below it, so that stray counts weigh little."""
UNMEASURED: Final = -0.5
"""What they see beyond the table's ends. No flux maps to it: an empty channel is 0."""

_ABOVE_BACKGROUND: Final = 5e5
_CHUNK: Final = 64
"""Distributions handled together: few enough to stay in the processor's cache between steps."""


@dataclass(frozen=True)
class Recipe:
    """How measurements become a network's input."""

    shape: tuple[int, ...]
    transform: Callable[..., Floats]
    """Takes sound samples only, with no fill: `Distributions`, or else `Spectra`."""
    needs_distributions: bool = True
    per_sample: bool = True
    """False where a sample's input depends on the rest of its file."""


@dataclass(frozen=True)
class Inputs:
    """A network's input for N samples."""

    values: Floats
    """(N, *recipe.shape); zeros where a sample is not valid."""
    valid: Mask

    @classmethod
    def empty(cls, recipe_name: str, count: int) -> Inputs:
        return cls(
            np.zeros((count, *RECIPES[recipe_name].shape), np.float32), np.zeros(count, bool)
        )


def prepare(recipe_name: str, ions: Ions, into: Inputs | None = None) -> Inputs:
    """Apply a recipe. Empty, filled and nonsensical samples are marked as not valid.

    `into` takes the result, to save a copy; it must come from `Inputs.empty`.
    """
    recipe = RECIPES[recipe_name]
    count = len(ions.epoch)
    inputs = into or Inputs.empty(recipe_name, count)
    values, valid = inputs.values, inputs.valid
    chunked = recipe.per_sample and isinstance(ions, Distributions)
    step = _CHUNK if chunked else max(count, 1)
    for first in range(0, count, step):
        rows = slice(first, first + step)
        valid[rows], sound = _sound(_take(ions, rows) if count > step else ions)
        if not len(sound.epoch):
            continue
        if isinstance(sound, Distributions) and not recipe.needs_distributions:
            sound = sound.spectra()
        values[rows][slice(None) if valid[rows].all() else valid[rows]] = recipe.transform(sound)
    return inputs


def _cells(ions: Ions) -> Floats:
    return ions.psd if isinstance(ions, Distributions) else ions.flux


def _take(ions: Ions, rows: slice | Mask) -> Ions:
    if isinstance(ions, Spectra):
        return Spectra(ions.epoch[rows], ions.energy_ev[rows], ions.flux[rows])
    return Distributions(
        ions.epoch[rows], ions.energy_ev[rows], ions.theta_deg, ions.phi_deg[rows], ions.psd[rows]
    )


def _sound(ions: Ions) -> tuple[Mask, Ions]:
    """Which samples could have come from the instrument, and those samples without their fill."""
    count, energy = len(ions.epoch), ions.energy_ev
    lowest = _cells(ions).reshape(count, -1).min(axis=1)
    valid = np.ones(count, bool)
    if np.isnan(lowest).any():
        ions = _take(ions, valid)  # A mask copies, so the caller keeps its fill.
        fill = np.isnan(_cells(ions))
        _cells(ions)[fill] = 0
        valid = fill.reshape(count, -1).mean(axis=1) <= MOST_FILL
        lowest = _cells(ions).reshape(count, -1).min(axis=1)
    with np.errstate(all="ignore"):
        mean = ions.sums.plain_mean if isinstance(ions, Distributions) else ions.flux
        constant = lowest >= 0.999 * mean.max(axis=1)
        flux = mean * ions.flux_per_psd if isinstance(ions, Distributions) else mean
        valid &= (lowest >= 0) & ~constant & _plausible(energy, flux)
    return valid, ions if valid.all() else _take(ions, valid)


def _plausible(energy: Floats, flux: Floats) -> Mask:
    """Whether (N, 32) energies and mean fluxes could be those of ions."""
    fit: Mask = (energy[:, 0] > 0) & (energy[:, 1:] > energy[:, :-1]).all(axis=1)
    for value, (least, most) in ((flux.max(axis=1), PEAK_FLUX), (energy[:, -1], TOP_ENERGY_EV)):
        fit &= (value >= least) & (value <= most)
    fit &= flux[:, -1] < MOST_TOP_FLUX
    bright = np.maximum(flux, _ABOVE_BACKGROUND)
    ratio = bright[:, 1:] / bright[:, :-1]
    up, down = ratio > 1.1, ratio < 1 / 1.1
    turns = up[:, :-1] & down[:, 1:] | down[:, :-1] & up[:, 1:]
    decades = np.abs(np.log(ratio)).sum(axis=1) / np.log(10)
    return np.asarray(fit & (turns.sum(axis=1) <= MOST_TURNS) & (decades <= MOST_DECADES))


def _unit_log(psd: Floats, empty_below: float, axis: tuple[int, ...] | None) -> Floats:
    """Zeros become the smallest other value; then the logarithm, scaled to 0..1."""
    # Positive floats order as their bits do, and subtracting wraps the empty cells to the top.
    first_full = np.float32(empty_below).view(np.uint32) + np.uint32(1)
    scaled: Floats = np.abs(psd)  # The one array that every step writes to.
    bits = scaled.view(np.uint32)
    bits -= first_full
    least = (bits.min(axis=axis, keepdims=True) + first_full).view(np.float32)
    least = np.maximum(least, first_full.view(np.float32))
    np.log(np.maximum(psd, least, out=scaled), out=scaled)
    scaled -= np.log(least)
    scaled /= np.maximum(scaled.max(axis=axis, keepdims=True), np.float32(1e-6))
    return scaled


def _paper(ions: Distributions) -> Floats:
    """The paper's four steps, on each sample alone. The roll puts the Sun in the middle."""
    return np.roll(_unit_log(ions.psd, 0, (1, 2, 3)), SHAPE[2] // 2, axis=3)[..., None]


def _nearest_even_azimuths(ions: Distributions) -> Distributions:
    """Uneven bins are picked, not averaged: the paper's network reads the size of one count."""
    phi, widths = (sky := ions.sky()).phi_deg, sky.widths_deg
    if not (uneven := np.ptp(widths, axis=1) > 0.1).any():
        return ions
    bins = np.arange(SHAPE[2])
    apart = (phi[:, None] - EVEN_PHI_DEG[:, None].astype(float) + 180) % 360 - 180
    nearest = np.where(uneven[:, None], np.abs(apart).argmin(axis=2), bins)
    return replace(ions, psd=np.take_along_axis(ions.psd, nearest[:, None, None], axis=3))


def _published(ions: Distributions) -> Floats:
    """What the authors' code does: one scale for a whole file, no roll, azimuth first."""
    return _unit_log(ions.psd, 1e-30, None).transpose(0, 3, 2, 1)[..., None]


def _on_grid(flux: Floats, energy_ev: Floats) -> Floats:
    """(N, 32, K) flux as (N, grid, K), on a fixed scale that rises by 1 in two decades."""
    # Without AVX-512, NumPy's `log10` takes several times as long as its `log`.
    level = np.log(1 + flux * np.float32(1 / FLOOR_FLUX))
    values = np.empty((len(flux), len(GRID_EV), flux.shape[2]), np.float32)
    changes = np.flatnonzero((energy_ev[1:] != energy_ev[:-1]).any(axis=1)) + 1
    for first, stop in zip([0, *changes], [*changes, len(flux)], strict=True):
        weights, unmeasured = _grid_weights(energy_ev[first].astype(np.float32).tobytes())
        np.matmul(weights, level[first:stop], out=values[first:stop])
        values[first:stop, unmeasured] = UNMEASURED
    return values


@lru_cache(maxsize=16)
def _grid_weights(table: bytes) -> tuple[Floats, Mask]:
    """(grid, 32) interpolation in log energy, and which energies the table lacks.

    The weights also turn a natural logarithm of the flux into one of base 100.
    """
    energy_ev, channels = np.frombuffer(table, np.float32), np.arange(CHANNELS)
    place = np.interp(np.log(GRID_EV), np.log(energy_ev), channels)
    weights = np.maximum(1 - np.abs(place[:, None] - channels), 0) / np.log(100)
    unmeasured = (energy_ev[0] / 1.15 > GRID_EV) | (energy_ev[-1] * 1.15 < GRID_EV)
    return weights.astype(np.float32), unmeasured


def _as_if_even(ions: Distributions) -> Distributions:
    if not ions.sky().uneven.any():
        return ions
    return replace(ions, phi_deg=np.broadcast_to(EVEN_PHI_DEG, ions.phi_deg.shape))


def _compact(ions: Distributions) -> Floats:
    """(energy, theta, phi, 2): the flux of a coarse sky, and beside it the mean over the sky."""
    count, sums = len(ions.epoch), ions.sums
    flux = np.concatenate([sums.coarse, sums.coarse_mean[:, None]], axis=1)
    flux *= ions.flux_per_psd[:, None]
    gridded = _on_grid(flux.swapaxes(1, 2), ions.energy_ev)
    values = np.empty((count, len(GRID_EV), flux.shape[1] - 1, 2), np.float32)
    values[..., 0], values[..., 1] = gridded[:, :, :-1], gridded[:, :, -1:]
    return values.reshape(count, -1, *COARSE_SKY, 2)


def _spectrum(ions: Spectra) -> Floats:
    """(energy, 1): the omnidirectional flux."""
    return _on_grid(ions.flux[:, :, None], ions.energy_ev)


RECIPES: Final = {
    "paper": Recipe((*SHAPE, 1), _paper),
    "published": Recipe((*SHAPE, 1), _published, per_sample=False),
    "compact": Recipe((len(GRID_EV), *COARSE_SKY, 2), lambda ions: _compact(_as_if_even(ions))),
    "spectrum": Recipe((len(GRID_EV), 1), _spectrum, needs_distributions=False),
    "paper-2": Recipe((*SHAPE, 1), lambda ions: _paper(_nearest_even_azimuths(ions))),
    "compact-2": Recipe((len(GRID_EV), *COARSE_SKY, 2), _compact),
}
"""A model's file names its recipe, so a recipe never changes: it gets a successor.

The second versions follow the file's azimuths, which are uneven in solar-wind mode. The first
take the 32 bins as equal.
"""
NEWEST_RECIPE: Final = {"paper": "paper-2", "compact": "compact-2", "spectrum": "spectrum"}
"""What a new model of each architecture is fed."""
