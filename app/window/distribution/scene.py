"""The box that a distribution is drawn in. No Qt or OpenGL here: both sides of the pipe use it.

In the box, x is azimuth, y is polar angle and z is energy, each from -1 to 1.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Array, Floats
from labeler.ions import CHANNELS, SHAPE, Distributions

LOG_ENERGY: Final = (1.0, 4.5)
_PROPORTIONS: Final = np.array([1.0, 0.62, 0.85])


@dataclass(frozen=True)
class Scale:
    """How values become colours. It never follows the data, so that samples can be compared."""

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


FLUX: Final = Scale("keV/(cm² s sr keV)", (4, 10))


@dataclass(frozen=True)
class Look:
    """Where the box is seen from, and the transfer function."""

    turn_deg: float = 24
    tilt_deg: float = 20
    zoom: float = 1
    threshold: float = 0.3
    """Levels below this are clear."""
    opacity: float = 0.5

    def matrix(self, width: float, height: float) -> Array:
        """(4, 4): a row (x, y, z, 1) of the box times this is (right, down, away, 1) in pixels."""
        turn, tilt = np.radians([self.turn_deg, self.tilt_deg])
        right = np.array([np.cos(turn), np.sin(turn), 0])
        ahead, up = np.array([-np.sin(turn), np.cos(turn), 0]), np.array([0, 0, 1])
        down = -(up * np.cos(tilt) + ahead * np.sin(tilt))
        away = ahead * np.cos(tilt) - up * np.sin(tilt)
        scale = self.zoom * max(min((width - 80) / 2.4, (height - 56) / 2.3), 10)
        matrix = np.eye(4)
        # Depth is kept small, so that the whole box lies between OpenGL's clipping planes.
        matrix[:3, :3] = np.column_stack([right * scale, down * scale, away / 100])
        matrix[:3] *= _PROPORTIONS[:, None]
        matrix[3, :2] = width / 2 + 12, height / 2 - 14
        return matrix

    def alpha(self, levels: Array) -> Array:
        """The opacity of one voxel."""
        above = np.clip((levels - self.threshold) / (1 - self.threshold), 0, 1)
        return np.asarray(np.minimum(above * (0.25 + 3 * above**2) * 4 * self.opacity**2, 1))


@dataclass(frozen=True)
class Order:
    """One picture for the renderer to make."""

    levels: Floats
    """(energy, theta, phi) from 0 to 1."""
    colours: Array
    """(N, 4) RGBA from 0 to 1, spread evenly over the levels."""
    matrix: Array
    size: tuple[int, int]
    background: str


def in_box(cells: Floats, energy_ev: Floats) -> Floats:
    """(energy, theta, phi) cells on the box's energies, with the Sun in the middle."""
    rows = np.interp(np.arange(CHANNELS) + 0.5, (0, CHANNELS), LOG_ENERGY)
    centres = np.log10(np.fmax(energy_ev, 1e-3))
    ends = 2 * centres[[0, -1]] - centres[[1, -2]]
    place = np.interp(rows, [ends[0], *centres, ends[1]], np.arange(-1, CHANNELS + 1))
    weights = np.maximum(1 - np.abs(place[:, None] - np.arange(CHANNELS)), 0).astype(np.float32)
    regridded = (weights @ np.nan_to_num(cells).reshape(CHANNELS, -1)).reshape(SHAPE)
    # The polar angle counts from the north, which is drawn at the back.
    return np.asarray(np.roll(regridded, SHAPE[2] // 2, axis=2)[:, ::-1])


def smoothed(cells: Array) -> Array:
    """A cell holds few counts, so it shares with its neighbours, or single ions would glitter."""
    cells = (2 * cells + np.roll(cells, 1, axis=2) + np.roll(cells, -1, axis=2)) / 4
    padded = np.pad(cells, ((0, 0), (1, 1), (0, 0)), mode="edge")
    return np.asarray((2 * cells + padded[:, 2:] + padded[:, :-2]) / 4)


def flux_levels(distribution: Distributions) -> Floats:
    """The first sample's energy flux in the box, from 0 to 1 along the colour scale."""
    return FLUX.levels(smoothed(in_box(distribution.flux()[0], distribution.energy_ev[0])))
