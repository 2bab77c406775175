"""Model shapes of the magnetopause and the bow shock, in Earth radii."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Array
from labeler.physics.shocks import unit

ABERRATION_DEG: Final = 3.8
"""The Earth's own motion turns the nose of both boundaries this far towards dawn."""
_SHOCK_ECCENTRICITY: Final = 0.81
_GAMMA: Final = 5 / 3


@dataclass(frozen=True)
class Wind:
    """The defaults are the medians at MMS's bow-shock crossings."""

    pressure_npa: float = 2.3
    bz_nt: float = 0.0
    mach: float = 5.6
    """Fast magnetosonic."""

    @property
    def flaring(self) -> float:
        return float((0.58 - 0.007 * self.bz_nt) * (1 + 0.024 * np.log(self.pressure_npa)))

    def magnetopause(self, angle: Array) -> Array:
        """Shue et al. 1998: the distance at an angle from the nose, in radians."""
        nose = 10.22 + 1.29 * np.tanh(0.184 * (self.bz_nt + 8.14))
        return np.asarray(
            nose * self.pressure_npa ** (-1 / 6.6) * (2 / (1 + np.cos(angle))) ** self.flaring
        )

    def bow_shock(self, angle: Array) -> Array:
        """The conic of Farris et al. 1991, at Farris and Russell's stand-off distance."""
        sheath = 1.1 * ((_GAMMA - 1) * self.mach**2 + 2) / ((_GAMMA + 1) * (self.mach**2 - 1))
        nose = self.magnetopause(np.zeros(())) * (1 + sheath)
        return np.asarray(
            nose * (1 + _SHOCK_ECCENTRICITY) / (1 + _SHOCK_ECCENTRICITY * np.cos(angle))
        )


def bow_shock_normal(position: Array) -> Array:
    """(N, 3) outward normals, in GSE, of Farris's conic scaled to pass through each position."""
    return _normal(position, _SHOCK_ECCENTRICITY, _SHOCK_ECCENTRICITY)


def magnetopause_normal(position: Array) -> Array:
    """The same for Shue's surface, with the flaring of the usual wind."""
    return _normal(position, Wind().flaring, 1)


def _normal(position: Array, opening: float, eccentricity: float) -> Array:
    """For r(angle) with d ln r / d angle = opening sin / (1 + eccentricity cos)."""
    turn = np.radians(ABERRATION_DEG)
    axis, radial = np.array([np.cos(turn), -np.sin(turn), 0]), unit(position)
    cosine = (radial * axis).sum(axis=-1, keepdims=True)
    return unit(radial - opening / (1 + eccentricity * cosine) * (cosine * radial - axis))
