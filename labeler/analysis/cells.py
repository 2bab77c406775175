"""Values on the instrument's cells, made ready for a picture."""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from labeler.arrays import Array, Floats

_FEW_COUNTS: Final = 4


def log_edges(log_centres: Array) -> Array:
    """The edges of bins with these centres."""
    middles = (log_centres[1:] + log_centres[:-1]) / 2
    return np.array([2 * log_centres[0] - middles[0], *middles, 2 * log_centres[-1] - middles[-1]])


def one_count(flux: Floats) -> float:
    """The energy flux of a single count, which is about the same in every channel.

    It is read from the emptiest channels of (energy, theta, phi) fluxes; 0 if there are no counts.
    """
    least = np.where(flux > 0, flux, np.inf).min(axis=(1, 2))
    least = np.sort(least[np.isfinite(least)])
    return float(least[len(least) // 4]) if len(least) else 0


def blurred(values: Floats) -> Floats:
    """Each (energy, theta, phi) cell shares half of its value with its neighbours on each axis."""
    for axis, count in enumerate(values.shape):
        steps = np.arange(-1, count + 1)
        around = steps % count if axis == 2 else steps.clip(0, count - 1)
        both = values.take(around[2:], axis) + values.take(around[:-2], axis)
        values = np.asarray((both + 2 * values) / 4, np.float32)
    return values


def without_single_counts(flux: Floats) -> Floats:
    """Average faint cells with their neighbours, and fade out what is under half a count.

    Bright cells stay sharp, and a thin population stays visible where it fills many cells.
    """
    if not (count := one_count(flux)):
        return flux
    faint = np.minimum(flux, _FEW_COUNTS * count)
    smooth = flux - faint + blurred(faint)
    weight = np.square(np.square(np.minimum(2 * smooth / count, 100))) ** 2
    return np.asarray(smooth * (weight / (1 + weight)), np.float32)


@dataclass(frozen=True)
class Cells:
    """(energy, theta, phi) values, and the centres along each axis. Angles are look directions."""

    values: Floats
    log_energy: Array
    """Base-10 logarithms of eV."""
    polar_deg: Array
    azimuth_deg: Array
    """Rising between -180 and 180, so that the Sun is in the middle."""

    @classmethod
    def of(cls, values: Array, energy_ev: Array, theta_deg: Array, phi_deg: Array) -> Cells:
        """From the order of a file."""
        azimuth = (np.nan_to_num(phi_deg) + 180) % 360 - 180
        order = np.argsort(azimuth, kind="stable")
        whole = np.broadcast_to(values, (len(energy_ev), len(theta_deg), len(order)))
        log_energy = np.log10(np.fmax(energy_ev, 1e-3))
        return cls(whole[..., order].astype(np.float32), log_energy, theta_deg, azimuth[order])

    @property
    def axes(self) -> tuple[Array, Array, Array]:
        return self.log_energy, self.polar_deg, self.azimuth_deg

    def with_values(self, values: Array) -> Cells:
        return replace(self, values=values)

    def nearest(self, axis: int, places: Array) -> Array:
        """The bin along an axis that holds each place, or -1."""
        bins = np.searchsorted(log_edges(self.axes[axis]), places) - 1
        return np.where(bins < len(self.axes[axis]), bins, -1)

    def bordered(self, blank: float, *, on_sphere: bool = True) -> Cells:
        """With one more cell at each end of each axis, so that every direction lies between cells.

        On the sphere the poles take the mean of their ring, and a full turn of azimuth is closed.
        """
        values = np.pad(np.nan_to_num(self.values, nan=blank), 1, constant_values=blank)
        energy, _, azimuth = (np.pad(a, 1, "reflect", reflect_type="odd") for a in self.axes)
        if on_sphere:
            if azimuth[-1] - azimuth[0] > 360:
                values[..., 0], values[..., -1] = values[..., -2], values[..., 1]
                azimuth[[0, -1]] = azimuth[-2] - 360, azimuth[1] + 360
            values[:, [0, -1]] = values[:, [1, -2], 1:-1].mean(axis=2, keepdims=True)
        return Cells(values, energy, np.array([0, *self.polar_deg, 180]), azimuth)

    def one_turn(self) -> Cells:
        """Bordered cells without the overlap in azimuth: both ends are then the same direction."""
        if not (over := np.count_nonzero(self.azimuth_deg > self.azimuth_deg[0] + 360.01)):
            return self
        values = self.values[..., :-over].copy()
        values[..., 0] = values[..., -1]
        return replace(self, values=values, azimuth_deg=self.azimuth_deg[:-over])

    def above(self, level: float) -> Cells:
        """Only the energies that exceed a level somewhere, and one more on each side."""
        filled = np.flatnonzero(self.values.max(axis=(1, 2)) > level)
        part = slice(max(filled[0] - 1, 0), filled[-1] + 2) if len(filled) else slice(2)
        return replace(self, values=self.values[part], log_energy=self.log_energy[part])

    def refined(self) -> Cells:
        """With a cell between each two, from the cubic through the four nearest."""
        values, axes = self.values, []
        for centres in self.axes:
            ends = np.concatenate([values[:1], values, values[-1:]])
            finer = np.empty((2 * len(values) - 1, *values.shape[1:]), np.float32)
            finer[::2] = values
            finer[1::2] = (9 * (ends[1:-2] + ends[2:-1]) - ends[:-3] - ends[3:]) / 16
            values = np.moveaxis(finer, 0, -1)
            axes.append(np.interp(np.arange(len(finer)) / 2, np.arange(len(centres)), centres))
        return Cells(np.ascontiguousarray(values), *axes)

    def at(self, log_energy: Array, polar_deg: Array, azimuth_deg: Array) -> Floats:
        """Interpolate linearly. Beyond the cells, the outermost one counts."""
        corner, fractions = np.zeros(log_energy.shape, np.intp), []
        for places, centres in zip((log_energy, polar_deg, azimuth_deg), self.axes, strict=True):
            index = np.interp(places, centres, np.linspace(0, len(centres) - 1.0001, len(centres)))
            corner = corner * len(centres) + (whole := index.astype(np.intp))
            fractions.append((index - whole).astype(np.float32))
        steps = np.ravel_multi_index(tuple(np.indices((2, 2, 2))), self.values.shape)
        around = self.values.take(np.add.outer(steps, corner))
        for fraction in fractions:
            around = around[0] + fraction * (around[1] - around[0])
        return np.asarray(around)
