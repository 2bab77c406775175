"""Real spectra as another day might have shown them.

There are few real days, and each has one wind speed, background and energy table. Left alone, a
network would learn those instead of the regions.
"""

from dataclasses import replace
from typing import Final

import numpy as np

from classifier.bundle.real import Labelled
from classifier.simulator.instrument import any_tables
from classifier.simulator.populations import density_per_flux
from classifier.simulator.weather import Weather
from labeler.arrays import Array, Codes, Floats, Indices
from labeler.classes import IF, MSH, MSP, REGIONS, SW

_BEAM_EV: Final = (330.0, 3300.0)
"""Wind of 250 to 800 km/s."""
_SHEATH_PER_CC: Final = (1.0, 4.0, 7.0, 12.0, 20.0, 30.0, 45.0, 100.0)
"""Quantiles, from the far flank to the nose."""
_DENSEST_MAGNETOSPHERE_PER_CC: Final = 1.0
_RING_CURRENT_EV: Final = 1.2e4
_NOISE_FLUX: Final = 3e3
_BRIGHT_FLUX: Final = 2e5
"""Above any background, and above the faint ions that decide between wind and foreshock."""


def pick(real: Labelled, codes: Codes, rng: np.random.Generator) -> Indices:
    """A sample of each class in `codes`. A day weighs as the square root of its samples."""
    # The few spectra in solar-wind mode count as a day of their own.
    source = 2 * np.unique(real.source, return_inverse=True)[1] + (real.energy_ev[:, 0] > 100)
    rows = np.empty(len(codes), np.intp)
    for code in REGIONS:
        own = np.flatnonzero(real.codes == code)
        weight = np.bincount(source[own])[source[own]] ** -0.5
        rows[codes == code] = rng.choice(own, np.sum(codes == code), p=weight / weight.sum())
    return rows


def vary(real: Labelled, seed: int) -> Labelled:
    """The same regions at other speeds, densities and backgrounds, on other tables."""
    weather = Weather.independent(seed, len(real))
    energy = any_tables(weather)
    flux = _moved(real, energy, weather)
    flux *= weather.log("gain", 0.7, 0.92, 1.08, 1.4)[:, None]
    flux = _at_other_density(flux, energy, real.codes, weather)

    quieter = weather.log("quieter", 0.12, 1, 1, 1, 1)[:, None]
    flux *= (flux + 3e4 * quieter) / (flux + 3e4)
    added = weather.log("added background", 3e3, 2e4, 1.5e5) * weather.happens("louder", 0.25)
    added *= np.where(real.codes == MSP, weather.log("radiation belt", 1, 5), 1)
    # Background must not drown the ions that make a sample foreshock.
    beyond_alphas = energy > 4 * _peak_ev(energy, flux)[:, None]
    faint = (flux * beyond_alphas).max(1)
    flux += np.where(real.codes == IF, np.minimum(added, faint / 6), added)[:, None]
    return replace(real, energy_ev=energy, flux=flux.astype(np.float32))


def _at_other_density(flux: Array, energy: Floats, codes: Codes, weather: Weather) -> Array:
    """Sheath takes any density in its range. The background stays as it is."""
    sheath = codes == MSH
    floor = np.where(sheath, np.minimum(flux[:, :3].mean(1), _BRIGHT_FLUX), _BRIGHT_FLUX)
    ions = np.maximum(flux - floor[:, None], 0)
    density = (ions * density_per_flux(energy)).sum(1) + 0.01
    to_sheath_range = weather.log("sheath density", *_SHEATH_PER_CC) / density
    to_densest = np.maximum(_DENSEST_MAGNETOSPHERE_PER_CC / density, 1)
    factor = np.select(
        [sheath, codes == MSP],
        [
            np.clip(to_sheath_range, 0.03, 4),
            np.minimum(weather.log("denser", 0.35, 1, 1.5, 4), to_densest),
        ],
        weather.log("denser", 0.12, 0.6, 1, 1.4, 5),
    )
    return np.asarray(flux + (factor[:, None] - 1) * ions)


def _moved(real: Labelled, energy: Floats, weather: Weather) -> Array:
    """Shifted in energy so that the peak meets a channel of the new table.

    Sheath also becomes wider or narrower. All else stays as sharp as it was.
    """
    peak = _peak_ev(real.energy_ev, real.flux)
    wanted = peak * weather.log("shift", 0.55, 0.9, 1.1, 2)
    # Few real days show the cold plasma sheet, so some of the hot one is cooled to it.
    cooled = (real.codes == MSP) & (peak < _RING_CURRENT_EV) & weather.happens("cooled", 0.35)
    wanted = np.where(cooled, np.minimum(weather.log("cold sheet", 700, 5000), peak), wanted)
    wanted = np.where(np.isin(real.codes, (SW, IF)), np.clip(wanted, *_BEAM_EV), wanted)
    nearest = _peak_ev(energy, -np.abs(np.log(energy / wanted[:, None])))
    on_table = (energy[:, 0] < wanted) & (wanted < energy[:, -1])
    stretch = np.where(real.codes == MSH, weather.log("stretch", 0.75, 1, 1.35), 1)
    moved = np.log(np.where(on_table, nearest, wanted))[:, None]
    moved = moved + stretch[:, None] * np.log(real.energy_ev / peak[:, None])
    rows = np.log(energy), moved, np.log(real.flux + _NOISE_FLUX)
    level = np.array([np.interp(*row) for row in zip(*rows, strict=True)])
    # Rounding makes empty channels exactly empty again.
    return np.asarray(np.abs(np.round(np.exp(level) - _NOISE_FLUX)))


def _peak_ev(energy: Floats, values: Array) -> Array:
    return np.asarray(energy[np.arange(len(energy)), values.argmax(1)])
