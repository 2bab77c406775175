"""The ions of each region, by the rubric in `labeler.classes`.

Ranges are quantiles, from the least value to the greatest. Fluxes are in keV/(cm^2 s sr keV).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from classifier.simulator.conditions import Conditions
from classifier.simulator.populations import Plasma, Population, bump, drifting, proton_energy
from classifier.simulator.weather import HOUR, MINUTE, Weather, smoothstep, unit
from labeler.arrays import Array, Floats

TAILWARD: Final = np.array([-1.0, 0.0, 0.0])
_THINNEST_SHEATH_PER_CC: Final = 1.0
_CLEARLY_ABOVE: Final = 3.0
"""How far foreshock ions must stand above all else, in their best channel, to count as such."""


@dataclass(frozen=True)
class Setting:
    """Where and when N samples are taken."""

    weather: Weather
    conditions: Conditions
    energy: Floats
    floor: Array
    """(N, 32) what the instrument reports in a vacuum."""
    zenith: Array
    """(N, 3) unit vectors from the Earth to the spacecraft."""
    parallel: Array
    """(N,) 1 behind a quasi-parallel shock, 0 behind a quasi-perpendicular one."""


def wind_speed(weather: Weather, conditions: Conditions) -> Array:
    slow = weather.log("speed", 255, 335, 410, 520, 800, period=30 * HOUR)
    return np.asarray(slow * conditions.wind_speed * _flicker(weather, "speed", 0.025, 8 * MINUTE))


def wind_density(weather: Weather, conditions: Conditions) -> Array:
    usual = 6.5 * (420 * conditions.wind_speed / wind_speed(weather, conditions)) ** 1.5
    excess = weather.log("density", 0.22, 0.65, 1, 1.5, 5, period=8 * HOUR)
    gusts = _flicker(weather, "density", 0.15, 12 * MINUTE)
    return np.asarray(usual * excess * gusts * conditions.density)


def field_direction(weather: Weather) -> Array:
    """The interplanetary field, wandering about the Parker spiral."""
    spiral = np.array([0.5, -0.5, 0]) * np.tanh(20 * weather.vector("sector", 90 * HOUR)[:, :1])
    wander = weather.vector("field", 2 * HOUR) + 0.5 * weather.vector("kinks", 14 * MINUTE)
    return unit(spiral + wander)


def solar_wind(at: Setting) -> list[Population]:
    weather = at.weather
    # The paper's network calls real samples foreshock from a flux of about 1e5 beyond the alphas.
    trace = _suprathermal(at, weather.log("trace", 1e3, 4e3, 1.3e4, 4.5e4, period=20 * MINUTE))
    return [*_beam(at, np.zeros(len(weather))), trace]


def foreshock(at: Setting) -> list[Population]:
    weather = at.weather
    strength = weather.uniform("foreshock strength", 12 * MINUTE)
    level = np.exp(np.interp(strength, [0, 0.35, 0.7, 1], np.log([8e4, 2e5, 5e5, 4e6])))
    level *= _flicker(weather, "foreshock level", 0.35, 15)
    beamed = weather.presence("beamed", 0.42, 9 * MINUTE)
    both = weather.log("lesser foreshock ions", 0.01, 0.1, 1, period=7 * MINUTE)
    diffuse = _suprathermal(at, level * np.maximum(1 - beamed, both))
    field = field_direction(weather)
    gyrating = weather.presence("gyrating", 0.5, 6 * MINUTE)
    reflected = bump(
        at.energy,
        1.5 * level * np.maximum(beamed, both / 3),
        proton_energy(wind_speed(weather, at.conditions))
        * weather.log("reflected energy", 1.8, 3, 5, 8, 22, period=2 * MINUTE),
        weather.log("reflected rise", 2, 5, 25, period=5 * MINUTE),
        weather.log("reflected fall", 2.5, 8, 50, period=5 * MINUTE),
        field * np.sign(field[:, :1]),
        weather.log("reflected focus", 3, 30, period=5 * MINUTE),
        gyrating * weather.linear("pitch", 0.4, 1.3, period=3 * MINUTE),
    )
    wind = _beam(at, strength * (1 - 0.7 * beamed))
    rest = at.floor + sum(population.flux for population in wind)
    contrast = ((diffuse.flux + reflected.flux) / rest).max(1)
    gain = np.clip(_CLEARLY_ABOVE / contrast, 1, np.maximum(1, 4e6 / level))
    return [*wind, diffuse.scaled(gain), reflected.scaled(gain)]


def sheath(at: Setting) -> list[Population]:
    weather = at.weather
    upstream = wind_speed(weather, at.conditions)
    turbulence = 0.25 + 0.75 * at.parallel
    flank = np.arccos(np.clip(at.zenith[:, 0], -0.3, 1)) / 1.88
    slowing = (0.3 + 0.5 * flank) * weather.log("sheath speed", 0.6, 1, 1.2, period=20 * MINUTE)
    slowing = np.minimum(slowing * _flicker(weather, "jets", 0.4 * turbulence, 22), 0.86)
    heat = proton_energy(upstream) * (1 - slowing**2)
    temperature = heat * weather.log("sheath heat", 0.05, 0.11, 0.16, 0.3, period=25 * MINUTE)
    temperature *= _flicker(weather, "sheath heat", 0.35 * turbulence, 16)
    # Down the flanks the shock is weak, and the plasma expands: it is thinner and cooler.
    temperature *= weather.log("flank cooling", 0.4, 1, period=HOUR) ** flank
    speed = upstream * slowing
    # Jets keep much of the wind's speed, and a core nearly as cold, but they have broad wings.
    jet = smoothstep((slowing - 0.6) / 0.25)
    temperature *= weather.log("jet core", 0.35, 1, period=40) ** jet
    temperature = np.maximum(temperature, 0.04 * proton_energy(speed))
    density = wind_density(weather, at.conditions) * (1 - 0.6 * flank)
    density *= weather.log("compression", 2.4, 4, 5.5, period=30 * MINUTE)
    density *= _flicker(weather, "mirror modes", 0.1 + 0.45 * turbulence, 11)
    density = np.hypot(density, _THINNEST_SHEATH_PER_CC)
    around = TAILWARD + 0.9 * at.zenith * at.zenith[:, :1]
    flow = unit(around + 0.3 * turbulence[:, None] * weather.vector("sheath flow", 30))
    kappa = weather.log("sheath kappa", 6, 40) * (1 - 0.5 * at.parallel)
    kappa = kappa ** (1 - jet) * weather.log("jet kappa", 2.5, 8) ** jet
    # Ions reflected at the shock come through as a shell, which flattens the top of the spectrum.
    shell = drifting(
        at.energy,
        density * weather.log("shell", 0.06, 0.2, 0.45, period=15 * MINUTE) * (1.3 - turbulence),
        upstream * weather.linear("shell speed", 0.65, 1.3, period=20 * MINUTE),
        proton_energy(upstream) * weather.log("shell heat", 0.1, 0.4, period=20 * MINUTE),
        weather.log("shell kappa", 8, 60),
        flow,
    )
    energetic = weather.log("sheath energetic", 1.5e5, 6e5, 2.5e6, period=4 * MINUTE)
    leaking = weather.log("sheath leak", 1e3, 1e4, 3e5, period=15 * MINUTE)
    return [
        drifting(at.energy, density, speed, temperature, kappa, flow),
        drifting(at.energy, density * _alphas(weather), speed, temperature, kappa, flow, 2),
        replace(shell, focus=shell.focus * (0.25 * slowing)[:, None]),
        _suprathermal(at, energetic * at.parallel + leaking),
    ]


def magnetosphere(at: Setting) -> list[Population]:
    weather = at.weather
    tail = np.clip(0.3 - 2 * at.zenith[:, 0], 0, 1)
    filled = 1 - tail * weather.presence("lobe", 0.4, 50 * MINUTE)
    dayside_flux = weather.log("ring flux", 6e5, 3e6, 1.3e7, period=2 * HOUR)
    dayside_ev = weather.log("ring energy", 6e3, 1.6e4, 4e4, period=HOUR)
    sheet_flux = weather.log("sheet flux", 6e4, 7e5, 1.7e6, 4.5e6, period=25 * MINUTE)
    sheet_ev = weather.log("sheet energy", 650, 2e3, 6e3, 3e4, period=30 * MINUTE)
    # At the plasma sheet's edge only fast ions have arrived yet, as beams along the field.
    edge = tail * weather.presence("sheet edge", 0.25, 12 * MINUTE)
    hot_ev = dayside_ev ** (1 - tail) * sheet_ev**tail
    hot = bump(
        at.energy,
        dayside_flux ** (1 - tail) * sheet_flux**tail * filled * _flicker(weather, "hot", 0.1, 40),
        hot_ev,
        # The cold plasma sheet is a kappa distribution: it rises as E^2, and never ends steeply.
        np.maximum(weather.linear("hot rise", 1, 1.7, 2.6) + 0.4 * tail, 2 * (hot_ev < 3e3))
        + edge * weather.log("edge rise", 1, 8),
        np.minimum(weather.log("hot fall", 1.2, 12), hot_ev / 400),
        unit(weather.vector("hot flow", 4 * MINUTE) * [1, 0.6, 0.3]),
        weather.log("hot focus", 0.02, 0.1, 0.3, 1.2, period=4 * MINUTE)
        * (1 + 2 * tail + 10 * edge),
    )
    warm = bump(
        at.energy,
        weather.log("warm flux", 3e3, 2e4, 1.5e5, 1.5e6, period=20 * MINUTE)
        * (0.02 + filled * (1 - edge))
        * (1 - 0.7 * tail),
        weather.log("warm energy", 150, 900, 4000, period=30 * MINUTE),
        weather.linear("warm rise", 0.8, 2.2),
        weather.log("warm fall", 1, 8),
        unit(weather.vector("warm axis")),
        weather.linear("warm focus", 0, 2),
        np.pi / 2,
    )
    # Cold ions show when the magnetopause's motion, or flow down the lobes, lifts their energy.
    cold_ev = weather.log("cold energy", 6, 25, 90, 350, period=2 * MINUTE)
    cold_ev *= weather.log("oxygen", 1, 3, 15) ** tail
    cold = bump(
        at.energy,
        weather.log("cold flux", 3e4, 3e5, 5e6, period=3 * MINUTE)
        * weather.presence("cold", 0.42, 25 * MINUTE)
        * (1 - 0.7 * tail),
        cold_ev,
        weather.log("cold rise", 2, 20, period=10 * MINUTE),
        weather.log("cold fall", 3, 30, period=10 * MINUTE),
        unit(weather.vector("cold flow", 2 * MINUTE) + 2 * tail[:, None] * TAILWARD),
        weather.log("cold focus", 2, 50, period=10 * MINUTE),
    )
    # The mantle flows tailward like the wind and the sheath, at a hundredth of their density.
    mantle = drifting(
        at.energy,
        weather.log("mantle density", 0.01, 0.1, 0.45, period=15 * MINUTE)
        * weather.presence("mantle", 0.3, 40 * MINUTE)
        * tail,
        weather.log("mantle speed", 50, 260, period=20 * MINUTE),
        weather.log("mantle heat", 10, 300, period=20 * MINUTE),
        weather.log("mantle kappa", 3, 20),
        unit(TAILWARD + 0.3 * weather.vector("mantle flow")),
    )
    return [hot, warm, cold, mantle]


RECIPES: Final[tuple[Callable[[Setting], list[Population]], ...]] = (
    solar_wind,
    foreshock,
    sheath,
    magnetosphere,
)
"""In the order of `labeler.classes.REGIONS`."""


def mixture(at: Setting, fractions: Array) -> Plasma:
    """The ions of samples that hold these (N, 4) fractions of each region."""
    plasma = []
    for recipe, fraction in zip(RECIPES, fractions.T, strict=True):
        rows = np.flatnonzero(fraction)
        arrays = (at.energy, at.floor, at.zenith, at.parallel)
        there = Setting(at.weather.take(rows), at.conditions, *(array[rows] for array in arrays))
        plasma += [(rows, population.scaled(fraction[rows])) for population in recipe(there)]
    return plasma


def _beam(at: Setting, waves: Array) -> list[Population]:
    """The wind's protons and alphas, shaken and heated by foreshock waves of strength 0 to 1."""
    weather = at.weather
    steady = wind_speed(weather, at.conditions)
    speed = steady * (1 - 0.05 * waves) * _flicker(weather, "wave speed", 0.1 * waves, 14)
    density = wind_density(weather, at.conditions)
    density *= _flicker(weather, "wave density", 0.03 + 0.6 * waves, 14)
    temperature = 7 * (steady / 420) ** 2.5 * weather.log("heat", 0.2, 0.7, 1.3, 3.2, period=HOUR)
    temperature *= 1 + waves * weather.log("wave heat", 0.05, 0.5, 3, period=20)
    temperature = np.minimum(temperature, proton_energy(speed) * (0.02 + 0.014 * waves))
    kappa = weather.log("kappa", 3.5, 7, 30) * (1 - 0.3 * waves)
    swing = 0.07 * weather.vector("flow") + 0.2 * waves[:, None] * weather.vector("wave flow", 14)
    flow = unit(TAILWARD + np.array([0, 0.07, 0]) + swing)
    protons = drifting(at.energy, density, speed, temperature, kappa, flow)
    alphas = drifting(
        at.energy,
        density * _alphas(weather),
        steady * weather.linear("alpha drift", 0.98, 1.1),
        temperature * weather.log("alpha heat", 0.4, 1.3, 2.5),
        kappa,
        flow,
        2,
    )
    # Faster protons and heavy ions make the shoulder that real spectra have around the alphas.
    faster = drifting(
        at.energy,
        density * weather.log("faster protons", 0.002, 0.03, 0.15),
        speed * weather.linear("faster speed", 1.05, 1.25),
        temperature * weather.log("faster heat", 0.7, 2),
        kappa,
        flow,
    )
    heavy = drifting(
        at.energy,
        density * weather.log("heavy ions", 2e-4, 1e-3, 3e-3, period=6 * HOUR),
        steady,
        1.5 * temperature,
        kappa,
        flow,
        3,
    )
    ones = np.ones(len(weather))
    scattered = bump(
        at.energy,
        protons.flux.max(1) * weather.log("scatter", 3e-5, 1.5e-4, 6e-4),
        proton_energy(speed) * weather.log("scatter energy", 0.6, 1.4),
        ones,
        2.5 * ones,
        flow,
        15 * ones,
    )
    # Some wind has a tail that falls smoothly from the alphas to the top of the table.
    tail = bump(
        at.energy,
        protons.flux.max(1) * weather.log("tail", 1e-5, 1e-4, 6e-4, 6e-3, period=6 * HOUR),
        2 * proton_energy(steady),
        4 * ones,
        weather.linear("tail fall", 2.5, 5, period=6 * HOUR),
        flow,
        12 * ones,
    )
    wind = [protons, alphas, faster, heavy, scattered, tail]
    if not at.conditions.solar_particles:
        return wind
    storm = at.conditions.solar_particles * weather.log("storm", 0.4, 2.5, period=6 * HOUR)
    particles = bump(at.energy, storm, 3e4 * ones, 0.8 * ones, ones, flow, 0.5 * ones)
    return [*wind, particles]


def _suprathermal(at: Setting, peak_flux: Array) -> Population:
    """The shock's diffuse ions."""
    weather = at.weather
    scale = np.sqrt(wind_speed(weather, at.conditions) / 420)
    return bump(
        at.energy,
        peak_flux,
        scale * weather.log("diffuse energy", 2200, 6e3, 1.2e4, 3e4, period=5 * MINUTE),
        weather.linear("diffuse rise", 0.7, 1.5, 3, period=10 * MINUTE),
        weather.log("diffuse fall", 1, 10, period=10 * MINUTE),
        unit(weather.vector("diffuse flow", 2 * MINUTE)),
        weather.linear("diffuse focus", 0, 0.6, 2, period=3 * MINUTE),
    )


def _alphas(weather: Weather) -> Array:
    return weather.log("alphas", 0.004, 0.02, 0.035, 0.05, 0.12, period=6 * HOUR)


def _flicker(weather: Weather, name: str, depth: Array | float, period: float) -> Array:
    """A factor near 1."""
    return np.asarray(np.exp(depth * weather.linear(f"{name} flicker", -1, 1, period=period)))
