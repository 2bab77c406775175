"""Ion measurements in memory: the one array convention that everything else relies on."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Epochs, Floats, Mask

SHAPE: Final = (32, 16, 32)
"""Energy, polar angle (theta), azimuth (phi). Angles are look directions, close to GSE."""
CHANNELS: Final = SHAPE[0]

SAMPLE_NS: Final = 4_500_000_000
"""A sample covers [epoch, epoch + SAMPLE_NS)."""

FLUX_PER_PSD_EV2: Final = 1.83508e24
"""2 / m^2 for protons: keV/(cm^2 s sr keV) from s^3/cm^6 times the square of the energy in eV."""

SIMULATED_ATTRIBUTE: Final = "Simulated"
"""The global CDF attribute that marks every file made from simulated data."""


def in_solar_wind_mode(energy_ev: Floats) -> Mask:
    """Which of (N, 32) energy tables are of FPI's solar-wind mode, which skips the low energies."""
    return energy_ev[:, 0] >= 190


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
    """(N, 32) azimuth of the look direction. The Sun is at 0, between the last and first bins."""
    psd: Floats
    """(N, energy, theta, phi) phase-space density in s^3/cm^6; NaN where the file has fill."""

    def flux_per_psd(self) -> Floats:
        """(N, 32) factors that turn each channel's density into differential energy flux."""
        return (FLUX_PER_PSD_EV2 * np.square(self.energy_ev, dtype=float)).astype(np.float32)

    def flux(self) -> Floats:
        """Differential energy flux of every cell, in keV/(cm^2 s sr keV)."""
        return self.psd * self.flux_per_psd()[:, :, None, None]

    def spectra(self) -> Spectra:
        """The solid-angle-weighted mean over the sky, as the moments files define it."""
        weight = np.repeat(np.sin(np.radians(self.theta_deg)), SHAPE[2])
        mean_psd = self.psd.reshape(-1, weight.size) @ (weight / weight.sum())
        flux = mean_psd.reshape(-1, CHANNELS) * self.flux_per_psd()
        return Spectra(self.epoch, self.energy_ev, flux.astype(np.float32))
