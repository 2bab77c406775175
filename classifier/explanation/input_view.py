"""A network's input, laid back onto the instrument's cells so that it can be looked at.

Recipes roll, pool, regrid and reorder the axes. Which input each cell feeds is found by lighting
one slab of cells at a time, so that a recipe needs to say nothing about itself.
"""

from functools import cache, lru_cache

import numpy as np

from classifier.models.inputs import GRID_EV, RECIPES, Ions, prepare
from labeler.arrays import Array, Floats
from labeler.ions import EVEN_PHI_DEG, FLUX_PER_PSD_EV2, SHAPE, Distributions

_DIM, _BRIGHT = 1e4, 1e9
"""Energy fluxes."""
_THETA = EVEN_PHI_DEG[: SHAPE[1]]


def as_seen(recipe: str, ions: Ions) -> Floats | None:
    """The first sample as (energy, theta, phi) inputs, with NaN for unseen cells.

    The result has one direction if the recipe has none. None if the sample has no valid data.
    """
    if RECIPES[recipe].needs_distributions and not isinstance(ions, Distributions):
        return None
    inputs = prepare(recipe, ions)
    if not inputs.valid[0]:
        return None
    phi = ions.phi_deg[0] if isinstance(ions, Distributions) else EVEN_PHI_DEG
    axes, places = _wiring(recipe, tuple(ions.energy_ev[0].tolist()), tuple(phi.tolist()))
    values = inputs.values[0, ..., 0].transpose(axes)
    padded: Floats = np.pad(values, (0, 1), constant_values=np.nan)[np.ix_(*places)]
    return padded.reshape(padded.shape + (1,) * (len(SHAPE) - len(axes)))


def _inputs_for(recipe: str, flux: Floats, energy_ev: Floats, phi: Floats) -> Floats:
    """The first channel of the input for (N, energy, theta, phi) invented fluxes."""
    psd = flux / (FLUX_PER_PSD_EV2 * energy_ev**2)[:, None, None]
    # A recipe may scale by a sample's extremes, so every trial has the same two.
    psd[:, 0, 0, 0], psd[:, -1, -1, -1] = psd.max() * 2, psd.min() / 2
    tables, azimuths = np.tile(energy_ev, (len(psd), 1)), np.tile(phi, (len(psd), 1))
    ions = Distributions(np.arange(len(psd)), tables, _THETA, azimuths, psd)
    taken = RECIPES[recipe]
    return taken.transform(ions if taken.needs_distributions else ions.spectra())[..., 0]


@cache
def brightest(recipe: str) -> float:
    """About the highest input that plasma gives."""
    flux = np.full((1, *SHAPE), _BRIGHT, np.float32)
    return float(_inputs_for(recipe, flux, GRID_EV, EVEN_PHI_DEG).max())


@lru_cache(maxsize=16)
def _wiring(
    recipe: str, energy_ev: tuple[float, ...], phi: tuple[float, ...]
) -> tuple[list[int], list[Array]]:
    """For energy and then each angle: the input's axis, and each bin's place on it or -1."""
    rank = len(RECIPES[recipe].shape) - 1
    axes, places = [], []
    for axis, count in enumerate(SHAPE[:rank]):
        flux = np.full((count, *SHAPE), _DIM, np.float32)
        np.moveaxis(flux, axis + 1, 1)[np.diag_indices(count)] = _BRIGHT
        lit = _inputs_for(recipe, flux, np.array(energy_ev, np.float32), np.array(phi, np.float32))
        rise = lit - lit.min(axis=0)
        profiles = [
            np.moveaxis(rise, own + 1, 1).reshape(count, rise.shape[own + 1], -1).mean(axis=2)
            for own in range(rank)
        ]
        own = int(np.argmax([(each.max(axis=1) - each.mean(axis=1)).sum() for each in profiles]))
        axes.append(own)
        places.append(np.where(profiles[own].max(axis=1) > 0, profiles[own].argmax(axis=1), -1))
    return axes, places
