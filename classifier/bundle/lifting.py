"""Spreading omni spectra over the sky, so that the 3D models can learn from real ones.

The pattern is drawn without regard to the class. It can therefore give nothing away, and a model
that learns from it stays right when the angles tell little.
"""

import numpy as np

from classifier.simulator.instrument import distributions, one_count_flux, one_count_psd
from classifier.simulator.populations import Population, sky
from classifier.simulator.regions import TAILWARD
from classifier.simulator.weather import Weather, smoothstep, unit
from labeler.arrays import Array
from labeler.ions import Distributions, Spectra


def lift(
    spectra: Spectra, seed: int, *, beamed: float = 0.85, counted: float = 0.8
) -> Distributions:
    """Distributions with these omni spectra, exactly or within counting noise.

    The fraction `beamed` of them have a beam, and the others are isotropic. The fraction `counted`
    get counting noise.
    """
    count, energy = len(spectra.epoch), spectra.energy_ev
    weather = Weather.independent(seed, count)
    peak_ev = np.take_along_axis(energy, spectra.flux.argmax(1)[:, None], 1)
    from_peak = np.log(energy / peak_ev)
    has_beam = weather.happens("lifted beam", beamed)
    in_beam = spectra.flux * _beam_fraction(weather, spectra.flux, from_peak) * has_beam[:, None]
    astray = np.where(weather.happens("beam astray", 0.15), 2, 0.15)[:, None]
    beam = Population(
        in_beam,
        unit(TAILWARD + astray * weather.vector("beam")),
        _beam_focus(weather, spectra.flux, from_peak),
    )
    lean = weather.log("rest focus", 0.3, 8) * weather.happens("rest leans", 0.3) * has_beam
    rest = Population(
        spectra.flux - in_beam, unit(weather.vector("rest")), lean[:, None] * (from_peak > 0)
    )
    everywhere = np.arange(count)
    cells = sky([(everywhere, beam), (everywhere, rest)], count)

    # The spectra have their background and compression losses in them already.
    level = weather.log("lifted one count", 6e4, 9e4, *[1e5] * 4, 1.1e5, 1.25e5, 1.8e5)
    one_count = one_count_flux(level, energy)
    flat = weather.happens("flat response", 0.5)
    one_count[flat] = level[flat, None]
    cells /= one_count[:, :, None, None]
    rng = np.random.default_rng(seed)
    for row in np.flatnonzero(weather.happens("counted", counted)):
        cells[row] = rng.poisson(cells[row])
    cells *= one_count_psd(one_count, energy)
    return distributions(spectra.epoch, energy, cells)


def _beam_fraction(weather: Weather, flux: Array, from_peak: Array) -> Array:
    """How much of each channel is beam: what lies near the peak, what stands out, or all."""
    below, above = (weather.log(side, 0.15, 0.6, 1.2, 4)[:, None] for side in ("below", "above"))
    inside = np.minimum(from_peak + below, above - from_peak)
    near = smoothstep(inside / weather.log("beam edge", 0.01, 1.5)[:, None] + 0.5)
    cut = weather.log("beam cut", 5e3, 5e4, 2e6)[:, None]
    standing_out = np.maximum(1 - cut / (flux + 1), 0)
    kind = weather.uniform("beam kind")[:, None]
    fraction = np.select([kind < 0.6, kind < 0.88], [near, standing_out], 1)
    leak = weather.log("beam leak", 1e-4, 0.01, 0.5) * weather.happens("beam leaks", 0.5)
    return np.asarray(fraction * (1 - leak[:, None]))


def _beam_focus(weather: Weather, flux: Array, from_peak: Array) -> Array:
    """Any width at all, or about that of a drifting Maxwellian with a peak as wide as this one."""
    weight = np.square(flux / flux.max(1, keepdims=True))
    variance = 2 * (weight * from_peak**2).sum(1) / weight.sum(1) + 0.02
    maxwellian = (weather.log("beam match", 0.3, 2) * 4 / variance)[:, None] * np.exp(from_peak / 2)
    arbitrary = weather.log("beam focus", 1, 15, 60, 600)[:, None]
    return np.where(weather.happens("beam matches", 0.4)[:, None], maxwellian, arbitrary)
