"""Ion measurements in memory: the one array convention that everything else relies on."""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from labeler.arrays import Epochs, Floats, Mask

SHAPE: Final = (32, 16, 32)
"""Energy, polar angle (theta), azimuth (phi). Angles are look directions."""
DISTRIBUTION_FRAME: Final = "DBCS"
"""The despun spacecraft frame, which is up to 4 degrees from GSE."""
CHANNELS: Final = SHAPE[0]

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


def _are_uneven(widths_deg: Floats) -> Mask:
    return np.asarray(np.abs(widths_deg - 360 / SHAPE[2]).max(axis=1) > 0.1)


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

    def flux_per_psd(self) -> Floats:
        """(N, 32) factors that turn each channel's density into differential energy flux."""
        return (FLUX_PER_PSD_EV2 * np.square(self.energy_ev, dtype=float)).astype(np.float32)

    def flux(self) -> Floats:
        """Differential energy flux of every cell, in keV/(cm^2 s sr keV)."""
        return self.psd * self.flux_per_psd()[:, :, None, None]

    def azimuth_widths_deg(self) -> Floats:
        """(N, 32) widths of the azimuth bins: half way to each neighbour, but not across a hole."""
        after = np.abs((np.roll(self.phi_deg, -1, axis=1) - self.phi_deg + 180) % 360 - 180)
        before = np.roll(after, 1, axis=1)
        return np.asarray((np.minimum(before, 4 * after) + np.minimum(after, 4 * before)) / 2)

    def on_even_azimuths(self) -> "Distributions":
        """The same ions in 32 equal azimuth bins from 0 to 360 degrees, where bins are uneven."""
        widths = self.azimuth_widths_deg()
        uneven = np.flatnonzero(_are_uneven(widths))
        if not len(uneven):
            return self
        step = 360 / SHAPE[2]
        even = (np.arange(SHAPE[2], dtype=np.float32) + 0.5) * step
        apart = (self.phi_deg[uneven, :, None] - even + 180) % 360 - 180
        half = widths[uneven, :, None] / 2
        overlap = (np.minimum(apart + half, step / 2) - np.maximum(apart - half, -step / 2)).clip(0)
        psd, phi = self.psd.copy(), self.phi_deg.copy()
        psd[uneven], phi[uneven] = self.psd[uneven] @ (overlap / step)[:, None], even
        return replace(self, phi_deg=phi, psd=psd)

    def spectra(self) -> Spectra:
        """The solid-angle-weighted mean over the sky, as the moments files define it."""
        weight = np.repeat(np.sin(np.radians(self.theta_deg)), SHAPE[2])
        # A product for each sample: one large one wakes threads of the BLAS, which then spin.
        mean_psd = self.psd.reshape(-1, CHANNELS, weight.size) @ (weight / weight.sum())
        widths = self.azimuth_widths_deg()
        if (uneven := _are_uneven(widths)).any():
            rings = (weight[:: SHAPE[2]] / weight[:: SHAPE[2]].sum()) @ self.psd[uneven]
            share = widths[uneven] / widths[uneven].sum(axis=1, keepdims=True)
            mean_psd[uneven] = np.einsum("nep,np->ne", rings, share)
        flux = mean_psd * self.flux_per_psd()
        return Spectra(self.epoch, self.energy_ev, flux.astype(np.float32))
