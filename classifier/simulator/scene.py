"""Where the spacecraft is, which region it is in, and the magnetic field there."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from classifier.simulator.conditions import Conditions
from classifier.simulator.regions import field_direction, wind_density, wind_speed
from classifier.simulator.weather import HOUR, MINUTE, Weather, smoothstep, unit
from labeler.arrays import Array, Codes, Indices, Mask
from labeler.classes import IF, MSH, MSP, SW, UNK

_PERIOD: Final = 68 * HOUR
_SEMI_MAJOR_RE: Final = 13.2
_ECCENTRICITY: Final = 0.9
_SURVEY_BEYOND_RE: Final = 7.5
_FIRST_SURVEY: Final = 2.4 * HOUR
"""After perigee: a simulation starts outbound, in the outer magnetosphere."""


@dataclass(frozen=True)
class Scene:
    """The spacecraft's surroundings at N times."""

    weather: Weather
    position: Array
    """(N, 3) GSE, in Earth radii."""
    fractions: Array
    """(N, 4) of the regions. Mixed only inside a boundary."""
    parallel: Array
    """(N,) 1 where the field connects to the shock, 0 where it does not."""
    surveyed: Mask
    """(N,) whether the ion spectrometers are taking fast-survey data."""

    def take(self, rows: Indices) -> Self:
        arrays = (self.position, self.fractions, self.parallel, self.surveyed)
        return type(self)(self.weather.take(rows), *(array[rows] for array in arrays))

    def codes(self) -> Codes:
        return np.where(self.fractions.max(1) == 1, self.fractions.argmax(1), UNK).astype(np.int8)

    def field(self) -> tuple[Array, Array]:
        """The mean field in nT, and the amplitude of the waves on it."""
        weather, (x, _, z) = self.weather, unit(self.position).T
        strength = _field_strength(weather)
        upstream = field_direction(weather) * strength[:, None]
        draped = upstream * [1.3, 3.4, 3.4]
        dipole = 8 + 55e3 / np.linalg.norm(self.position, axis=1) ** 3
        lobe = 22 * np.tanh(8 * z + 3 * weather.vector("flapping", 30 * MINUTE)[:, 2])
        inside = dipole[:, None] * unit([0, 0, 1] + 0.3 * weather.vector("tilt", 3 * HOUR))
        inside[:, 0] += lobe * np.clip(-2 * x, 0, 1)
        mean = np.einsum("nr,rnc->nc", self.fractions, [upstream, upstream, draped, inside])
        shaking = 0.9 + 1.6 * self.parallel
        waves = (
            self.fractions[:, [SW, IF, MSP]] @ [0.06, 0.65, 0.12] + self.fractions[:, MSH] * shaking
        )
        in_boundary = 4 * self.fractions[:, MSH] * (1 - self.fractions[:, MSH])
        return mean, strength * (waves + 2 * in_boundary)


def along_orbit(weather: Weather, conditions: Conditions) -> Scene:
    """Real geometry: Shue's magnetopause and Farris's shock, moving with the wind."""
    since_perigee = weather.seconds + _FIRST_SURVEY
    position = orbit(since_perigee)
    radius = np.linalg.norm(position, axis=1)
    cosine = np.maximum(position[:, 0] / radius, -0.999)
    speed = wind_speed(weather, conditions)
    pressure = 1.94e-6 * wind_density(weather, conditions) * speed**2
    field = field_direction(weather)
    bz = field[:, 2] * _field_strength(weather)
    nose = (10.22 + 1.29 * np.tanh(0.184 * (bz + 8.14))) * pressure ** (-1 / 6.6)
    flaring = (0.58 - 0.007 * bz) * (1 + 0.024 * np.log(pressure))
    magnetopause = nose * (2 / (1 + cosine)) ** flaring + _ripples(weather, "magnetopause")
    shock = 1.32 * nose * 1.81 / (1 + 0.81 * cosine) + 1.5 * _ripples(weather, "shock")
    shock = np.maximum(shock, magnetopause + 1)
    normal = unit(unit(position) + np.array([0.81, 0, 0]))
    connection = np.abs((field * normal).sum(1)) - 0.68 - 0.015 * np.maximum(radius - shock, 0)
    from_apogee = np.abs(since_perigee % _PERIOD - _PERIOD / 2)
    outage = weather.happens("outage", 0.035, 25 * MINUTE)
    return _scene(
        weather,
        position,
        (shock - radius) / 0.035,
        (magnetopause - radius) / 0.07,
        connection / 0.012,
        (radius > _SURVEY_BEYOND_RE) & (from_apogee > 10 * HOUR) & ~outage,
    )


def through_all_regions(weather: Weather, duration: float) -> Scene:
    """A staged inbound pass: the boundaries sweep over the spacecraft, however short the time."""
    part = weather.seconds / duration
    # Midway between the usual places of the two boundaries.
    position = orbit(weather.seconds - duration / 2 + _PERIOD - 7 * HOUR)

    def across(name: str, crossings: list[float], seconds: float) -> Array:
        """Signed depth in boundary thicknesses, negative before the first crossing."""
        moved = np.add(
            crossings, Weather.independent(weather.seed, len(crossings)).linear(name, -0.008, 0.008)
        )
        side = 2 * (np.searchsorted(moved, part) % 2) - 1
        nearest = np.abs(part[:, None] - moved).min(1)
        return np.asarray(side * nearest * duration / min(seconds, duration / 75))

    return _scene(
        weather,
        position,
        across("shock", [0.37, 0.43, 0.49], 16),
        across("magnetopause", [0.73, 0.78, 0.84], 45),
        across("connection", [0.18, 0.59], 12),
        (part < 0.645) | (part > 0.665),
    )


def orbit(since_perigee: Array) -> Array:
    """Like the mission's second phase. Apogee starts past noon and circles the Earth in a year."""
    mean = 2 * np.pi * (since_perigee / _PERIOD % 1)
    anomaly = np.full_like(mean, np.pi)
    for _ in range(12):
        error = anomaly - _ECCENTRICITY * np.sin(anomaly) - mean
        anomaly -= error / (1 - _ECCENTRICITY * np.cos(anomaly))
    minor = np.sqrt(1 - _ECCENTRICITY**2) * np.sin(anomaly)
    tilt = np.radians(20)
    longitude = np.radians(20) - 2 * np.pi * since_perigee / (365.25 * 24 * HOUR)
    ecliptic = (_ECCENTRICITY - np.cos(anomaly) - 1j * minor * np.cos(tilt)) * np.exp(
        1j * longitude
    )
    in_axes = np.stack([ecliptic.real, ecliptic.imag, minor * np.sin(tilt)], 1)
    return np.asarray(_SEMI_MAJOR_RE * in_axes)


def _scene(
    weather: Weather,
    position: Array,
    behind_shock: Array,
    inside_magnetopause: Array,
    connection: Array,
    surveyed: Mask,
) -> Scene:
    """The three depths are in thicknesses of their boundary, and 0 at its middle."""
    shocked, inside = smoothstep(behind_shock + 0.5), smoothstep(inside_magnetopause + 0.5)
    connected = smoothstep(connection + 0.5)
    # Sheath outshines the magnetosphere tenfold, so a boundary layer holds little of it.
    outside = (1 - inside) ** 3
    upstream = 1 - shocked
    fractions = [upstream * (1 - connected), upstream * connected, shocked * outside, 1 - outside]
    parallel = smoothstep(connection / 10 + 0.5)
    return Scene(weather, position, np.stack(fractions, 1), parallel, surveyed)


def _field_strength(weather: Weather) -> Array:
    return weather.log("field strength", 2, 4.7, 11, period=7 * HOUR)


def _ripples(weather: Weather, name: str) -> Array:
    """A boundary's own motion in Earth radii, which makes crossings come in groups."""
    slow = weather.linear(f"{name} swell", -0.35, 0.35, period=11 * MINUTE)
    return np.asarray(slow + weather.linear(f"{name} ripple", -0.2, 0.2, period=2 * MINUTE))
