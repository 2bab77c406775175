"""Ion measurements in memory: the one array convention that everything else relies on."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final, NamedTuple

import numpy as np

from labeler.arrays import Epochs, Floats, Mask

SHAPE: Final = (32, 16, 32)
"""Energy, polar angle (theta), azimuth (phi). Angles are look directions."""
DISTRIBUTION_FRAME: Final = "DBCS"
"""The despun spacecraft frame, which is up to 4 degrees from GSE."""
CHANNELS: Final = SHAPE[0]
EVEN_PHI_DEG: Final = (np.arange(SHAPE[2], dtype=np.float32) + 0.5) * (360 / SHAPE[2])
"""The centres of equal azimuth bins."""
COARSE_SKY: Final = (4, 8)
"""Polar bands, and the cells of each. Stored models were trained on these, so they never change."""

SAMPLE_NS: Final = 4_500_000_000
"""A sample covers [epoch, epoch + SAMPLE_NS)."""

FLUX_PER_PSD_EV2: Final = 1.83508e24
"""2 / m^2 for protons: keV/(cm^2 s sr keV) from s^3/cm^6 times the square of the energy in eV."""

KM_S_PER_ROOT_EV: Final = 13.8411
"""A proton's speed at 1 eV."""

SIMULATED_ATTRIBUTE: Final = "Simulated"
"""The global CDF attribute that marks every file made from simulated data."""


def in_solar_wind_mode(energy_ev: Floats) -> Mask:
    """Which of (N, 32) energy tables are of FPI's solar-wind mode, which skips the low energies."""
    return energy_ev[:, 0] >= 190


_BINS_PER_CELL: Final = SHAPE[2] // COARSE_SKY[1]
# The Sun lies between the last and first azimuths. Half a cell more than half a turn puts the
# whole beam in one cell near the middle.
_CELLS_FROM_BINS: Final = np.roll(
    np.repeat(np.eye(COARSE_SKY[1], dtype=np.float32) / _BINS_PER_CELL, _BINS_PER_CELL, axis=1),
    -(SHAPE[2] + _BINS_PER_CELL) // 2,
    axis=1,
)


class SkySums(NamedTuple):
    """Weighted sums of N samples' densities over the sky. The last axis is energy."""

    coarse: Floats
    """(N, 4 * 8, 32) the mean over each cell of `COARSE_SKY`."""
    coarse_mean: Floats
    """(N, 32) the mean over the whole sphere. A hole in the azimuths counts as empty."""
    mean: Floats
    """(N, 32) the mean over what the file's cells cover, by solid angle."""
    plain_mean: Floats
    """(N, 32) the mean of the file's cells, without weights."""
    integrals: Floats
    """(N, 4, 32) of the density, and of it times the look direction's x, y and z."""


class Sky:
    """The cells of N samples' skies. N is 1 where all samples have the same cells."""

    def __init__(self, theta_deg: Floats, phi_deg: Floats) -> None:
        self.phi_deg = phi_deg
        after = np.abs((np.roll(phi_deg, -1, axis=1) - phi_deg + 180) % 360 - 180)
        before = np.roll(after, 1, axis=1)
        self.widths_deg = (np.minimum(before, 4 * after) + np.minimum(after, 4 * before)) / 2
        """(N, 32) azimuth bins reach half way to each neighbour, but not across a hole."""
        self.uneven: Mask = np.abs(self.widths_deg - 360 / SHAPE[2]).max(axis=1) > 0.1
        self._covered = np.where(self.uneven, self.widths_deg.sum(axis=1) / 360, 1)[:, None]
        theta = np.radians(theta_deg).reshape(COARSE_SKY[0], -1)
        heights = 2 * np.sin(theta) / np.sin(theta).sum()
        self._cell_fractions = np.repeat(heights.sum(axis=1) / 2 / COARSE_SKY[1], COARSE_SKY[1])
        self._weights = self._band_weights(theta, heights)

    def sums(self, psd: Floats) -> SkySums:
        """All from one pass over the cells, which takes half the time of a pass for each."""
        count, (bands, cells) = len(psd), COARSE_SKY
        # A product for each sample and band: a large one wakes threads of the BLAS, which spin.
        stored = psd.reshape(count, CHANNELS, bands, self._weights.shape[-1])
        by_band = self._weights @ stored.transpose(0, 2, 3, 1)
        coarse = by_band[:, :, :cells].reshape(count, bands * cells, CHANNELS)
        mean, whole = self._cell_fractions @ coarse, by_band[:, :, cells:].sum(axis=1)
        integrals = np.concatenate([4 * np.pi * mean[:, None], whole[:, 1:]], axis=1)
        return SkySums(coarse, mean, mean / self._covered, whole[:, 0], integrals)

    def _band_weights(self, theta: Floats, heights: Floats) -> Floats:
        """(N, band, sum, the band's bins) for the coarse cells, the plain mean, and x, y and z."""
        phi = np.radians(self.phi_deg)
        widths = np.radians(np.where(self.uneven[:, None], self.widths_deg, 360 / SHAPE[2]))
        in_band = heights / heights.sum(axis=1, keepdims=True)
        polar, azimuthal = zip(
            *((in_band, cell) for cell in self._cells_from_bins().swapaxes(0, 1)),
            (np.full_like(theta, 1 / SHAPE[1]), np.full_like(phi, 1 / SHAPE[2])),
            (heights * np.sin(theta), widths * np.cos(phi)),
            (heights * np.sin(theta), widths * np.sin(phi)),
            (heights * np.cos(theta), widths),
            strict=True,
        )
        weights = np.stack(polar, 1)[..., None] * np.stack(azimuthal, 1)[:, None, :, None]
        return np.asarray(weights.reshape(*weights.shape[:3], -1))

    def _cells_from_bins(self) -> Floats:
        """(N, 8, 32) weights. An uneven bin counts in a coarse cell by how far they overlap."""
        cells = np.tile(_CELLS_FROM_BINS, (len(self.phi_deg), 1, 1))
        phi, half = self.phi_deg[self.uneven, None], self.widths_deg[self.uneven, None] / 2
        apart, step = (phi - EVEN_PHI_DEG[:, None] + 180) % 360 - 180, 360 / SHAPE[2]
        overlap = np.minimum(apart + half, step / 2) - np.maximum(apart - half, -step / 2)
        cells[self.uneven] = _CELLS_FROM_BINS @ (overlap.clip(0) / step)
        return np.asarray(cells)


@lru_cache(maxsize=4)
def _sky(theta_deg: bytes, phi_deg: bytes) -> Sky:
    theta, phi = (np.frombuffer(angles, np.float32) for angles in (theta_deg, phi_deg))
    with np.errstate(all="ignore"):
        return Sky(theta, phi.reshape(-1, SHAPE[2]))


@dataclass(frozen=True)
class Spectra:
    """Omnidirectional spectra of N samples."""

    epoch: Epochs
    energy_ev: Floats
    """(N, 32), ascending."""
    flux: Floats
    """(N, 32) differential energy flux in keV/(cm^2 s sr keV); NaN where the file has fill."""


@dataclass(frozen=True)
class Distributions:
    """3D distributions of N samples."""

    epoch: Epochs
    energy_ev: Floats
    """(N, 32), ascending."""
    theta_deg: Floats
    """(16,) colatitude of the look direction."""
    phi_deg: Floats
    """(N, 32) azimuth of the look direction, as in the file. The Sun is at 0.

    The bins are of equal width, except in the solar-wind mode.
    """
    psd: Floats
    """(N, energy, theta, phi) phase-space density in s^3/cm^6; NaN where the file has fill."""

    @cached_property
    def flux_per_psd(self) -> Floats:
        """(N, 32) factors that turn each channel's density into differential energy flux."""
        return (FLUX_PER_PSD_EV2 * np.square(self.energy_ev, dtype=float)).astype(np.float32)

    def flux(self) -> Floats:
        """Differential energy flux of every cell, in keV/(cm^2 s sr keV)."""
        return self.psd * self.flux_per_psd[:, :, None, None]

    def sky(self) -> Sky:
        phi = self.phi_deg[:1] if (self.phi_deg == self.phi_deg[:1]).all() else self.phi_deg
        return _sky(*(angles.astype(np.float32).tobytes() for angles in (self.theta_deg, phi)))

    @cached_property
    def sums(self) -> SkySums:
        """Computed once, so `psd` must not change afterwards."""
        with np.errstate(all="ignore"):
            return self.sky().sums(self.psd)

    def spectra(self) -> Spectra:
        """The solid-angle-weighted mean over the sky, as the moments files define it."""
        with np.errstate(all="ignore"):
            flux = self.sums.mean * self.flux_per_psd
        return Spectra(self.epoch, self.energy_ev, flux.astype(np.float32, copy=False))
