"""What the volume is drawn from. No Qt or OpenGL here: both sides of the pipe use it."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.analysis.cells import Cells
from labeler.analysis.velocity import velocity_at
from labeler.arrays import Array, Floats

LOG_ENERGY: Final = (1.0, 4.5)
BOX: Final = np.array([0.8, 0.5, 0.68])
"""Half the sides of the box of azimuth, polar angle and energy, which fits a unit sphere."""


@dataclass(frozen=True)
class Scale:
    """How values become colours. It never follows the data, so that samples can be compared."""

    name: str
    unit: str
    limits: tuple[float, float]
    """Powers of ten if `logarithmic`."""
    logarithmic: bool = True

    @property
    def clear(self) -> float:
        """The level that stands for nothing: the middle one where values have either sign."""
        return 0.5 if not self.logarithmic and self.limits[0] < 0 else 0

    @property
    def colour_map(self) -> str:
        return "CET-D1A" if self.clear else "plasma"

    def levels(self, values: Array) -> Floats:
        """From 0 to 1. NaN stays."""
        low, high = self.limits
        values = np.log10(np.maximum(values, 10.0**low)) if self.logarithmic else values
        return np.asarray(np.clip((values - low) / (high - low), 0, 1), np.float32)


@dataclass(frozen=True)
class Look:
    """Where the volume is seen from, and how its shells are drawn."""

    turn_deg: float = 52
    tilt_deg: float = 22
    zoom: float = 1
    threshold: float = 0
    """Shells under this level are left out."""
    opacity: float = 0.5

    @property
    def rotation(self) -> Array:
        """(3, 3): this times a column (x, y, z) is (right, up, towards the eye)."""
        turn, tilt = np.radians([self.turn_deg, self.tilt_deg])
        right, ahead = [np.cos(turn), np.sin(turn), 0], np.array([-np.sin(turn), np.cos(turn), 0])
        up = np.array([0, 0, np.cos(tilt)]) + ahead * np.sin(tilt)
        return np.array([right, up, np.cross(right, up)])


def in_box(log_energy: Array, polar_deg: Array, azimuth_deg: Array) -> Array:
    """(3, N) places in the box. North is at the back, and the Sun in the middle."""
    height = np.interp(log_energy, LOG_ENERGY, (-1, 1))
    return np.asarray(np.array([azimuth_deg / 180, 1 - polar_deg / 90, height]) * BOX[:, None])


@dataclass(frozen=True)
class Shells:
    """Surfaces of equal value in some cells."""

    cells: Cells
    """Values from 0, for nothing, to 1."""
    levels: list[float]
    colours: list[Array]
    """RGBA from 0 to 1, for each level."""


@dataclass(frozen=True)
class Order:
    """One picture for the renderer to make."""

    shells: list[Shells]
    limit_km_s: float | None
    """The speed that is drawn at unit length. None for the box of energy and angle."""
    floor: float
    """The height of the plane that takes the shadow."""
    rotation: Array
    size: tuple[int, int]
    unit: float
    """Pixels per unit length. The origin is in the middle of the picture."""

    def place(self, *coordinates: Array) -> Array:
        """(3, N) places of ions with these energies and angles, as in `Cells`."""
        if self.limit_km_s:
            return velocity_at(*coordinates) / self.limit_km_s
        return in_box(*coordinates)
