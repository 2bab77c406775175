"""Named random quantities, either smooth in time or independent from sample to sample."""

import zlib
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from labeler.arrays import Array, Indices, Mask

MINUTE: Final = 60.0
HOUR: Final = 3600.0


@dataclass(frozen=True)
class Weather:
    """A source of chance with no state: a name and a time always give the same value.

    So one recipe serves both a time series and independent draws, a sheath can ask for the speed
    of the wind that feeds it, and a month can be made a file at a time.
    """

    seed: int
    seconds: Array
    smooth: bool = True

    @classmethod
    def independent(cls, seed: int, count: int) -> Self:
        return cls(seed, np.arange(count, dtype=float), smooth=False)

    def __len__(self) -> int:
        return len(self.seconds)

    def take(self, rows: Indices | slice) -> Self:
        return replace(self, seconds=self.seconds[rows])

    def uniform(self, name: str, period: float = HOUR) -> Array:
        """Values between 0 and 1 that lose their memory in `period` seconds."""
        key = zlib.crc32(f"{self.seed} {name}".encode())
        if not self.smooth:
            return _hashed(key, self.seconds)
        fraction, knot = np.modf(self.seconds / period + key / 2**32)
        blend = smoothstep(fraction)
        return np.asarray(_hashed(key, knot) * (1 - blend) + _hashed(key, knot + 1) * blend)

    def linear(self, name: str, *quantiles: float, period: float = HOUR) -> Array:
        """Values with these evenly spaced quantiles, from the least to the greatest."""
        levels = np.linspace(0, 1, len(quantiles))
        return np.asarray(np.interp(self.uniform(name, period), levels, quantiles))

    def log(self, name: str, *quantiles: float, period: float = HOUR) -> Array:
        """As `linear`, on a logarithmic scale."""
        return np.asarray(np.exp(self.linear(name, *np.log(quantiles), period=period)))

    def happens(self, name: str, fraction: float | Array, period: float = HOUR) -> Mask:
        return self.uniform(name, period) < fraction

    def presence(self, name: str, fraction: float, period: float = HOUR) -> Array:
        """As `happens`, but fading between 0 and 1."""
        return smoothstep((fraction - self.uniform(name, period)) / 0.08 + 0.5) ** 2

    def vector(self, name: str, period: float = HOUR) -> Array:
        """(N, 3) components between -1 and 1."""
        return np.stack([2 * self.uniform(f"{name} {axis}", period) - 1 for axis in "xyz"], 1)


def smoothstep(x: Array) -> Array:
    """Exactly 0 below 0, exactly 1 above 1, and smooth between."""
    x = np.clip(x, 0, 1)
    return np.asarray(x * x * (3 - 2 * x))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _hashed(key: int, knots: Array) -> Array:
    """SplitMix64 of each knot: NumPy's generators cannot jump to many places at once."""
    x = (knots.astype(np.uint64) + np.uint64(key << 32)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray((x ^ (x >> np.uint64(31))) / 2.0**64)
