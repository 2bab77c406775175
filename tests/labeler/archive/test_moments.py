"""Moments from distributions, uneven azimuths, and burst records."""

from dataclasses import replace

import numpy as np
import pytest

import labeler
from labeler import utc
from labeler.archive.burst import burst_records
from labeler.archive.files import scan
from labeler.archive.fpi import IonFile
from labeler.archive.moments import compute_moments
from labeler.archive.timeline import load_timeline
from labeler.ions import Distributions
from labeler.physics import quantities
from tests.labeler.archive.conftest import ENERGY, PHI, THETA

FINE_NEAR_THE_SUN = np.sort(
    np.r_[(np.arange(16) - 7.5) * 5.625, 45 + (np.arange(16) + 0.5) * 16.875] % 360
).astype(np.float32)
PLASMA = 20, -250, 90, 40, 150


def maxwellian(density, vx, vy, vz, temperature_ev, phi_deg=PHI):
    """One sample, worked out in SI units."""
    mass, charge = 1.672622e-27, 1.602177e-19
    theta, phi = np.radians(THETA)[:, None], np.radians(phi_deg)
    look = np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)
    speed = np.sqrt(2 * charge * ENERGY.astype(float) / mass)[:, None, None]
    square = sum((speed * axis + 1e3 * v) ** 2 for axis, v in zip(look, (vx, vy, vz), strict=True))
    thermal = 2 * charge * temperature_ev / mass
    psd = density * 1e6 * (np.pi * thermal) ** -1.5 * np.exp(-square / thermal) * 1e-12
    return Distributions(
        np.zeros(1, np.int64), ENERGY[None], THETA, phi_deg[None], psd[None].astype(np.float32)
    )


@pytest.mark.parametrize("phi", [PHI, FINE_NEAR_THE_SUN], ids=["even", "uneven"])
@pytest.mark.parametrize("plasma", [PLASMA, (0.5, 30, -20, 10, 2000), (6, -420, 20, 0, 30)])
def test_a_maxwellian_gives_its_own_moments(plasma, phi):
    [found] = compute_moments(maxwellian(*plasma, phi))
    assert found[0] == pytest.approx(plasma[0], rel=0.03)
    assert found[1:4] == pytest.approx(plasma[1:4], abs=6)
    assert found[4:] == pytest.approx(plasma[4], rel=0.04)


def test_uneven_azimuths_give_the_same_spectrum_and_sky():
    even, uneven = (maxwellian(*PLASMA, phi) for phi in (PHI + 2.875, FINE_NEAR_THE_SUN))
    flux = even.spectra().flux
    assert np.abs(uneven.spectra().flux - flux).max() < 0.02 * flux.max()
    coarse, as_if_even = even.sums.coarse, replace(uneven, phi_deg=even.phi_deg)
    assert np.abs(uneven.sums.coarse - coarse).max() < 0.05 * coarse.max()
    assert np.abs(as_if_even.sums.coarse - coarse).max() > 0.3 * coarse.max()


def test_they_fill_in_for_a_missing_moments_file_and_say_so(files):
    psd = np.repeat(maxwellian(*PLASMA).psd, 6, axis=0)
    psd[4], psd[5] = 0, -1e31
    files.distributions(psd)
    files.moments(count=2)
    data = labeler.load(files.folder)
    assert data.moments_computed.values.tolist() == [False] * 2 + [True] * 4
    expected = [np.nan, np.nan, 20, 20, np.nan, np.nan]
    assert data.density.values == pytest.approx(expected, rel=0.03, nan_ok=True)


def test_the_solar_wind_mode_is_marked(files):
    energy = np.array([ENERGY, np.geomspace(210, 8700, 32), ENERGY], np.float32)
    files.moments(count=3, energy=energy)
    assert labeler.load(files.folder).solar_wind_mode.values.tolist() == [False, True, False]


def test_simulated_distributions_give_the_simulators_moments(simulated_pass):
    [slot] = scan([simulated_pass[0]]).ion_slots
    with IonFile(slot.dist) as dist, IonFile(slot.moms) as moms:
        ours, theirs = dist.spectra_and_moments()[1], moms.spectra_and_moments()[1]
    assert np.median(np.abs(ours[:, 0] / theirs[:, 0] - 1)) < 0.05
    assert np.median(quantities.speed(ours - theirs)) < 10


def test_real_computed_moments_join_on_to_those_of_the_next_file(real_data):
    timeline = load_timeline(scan((real_data / "archive").rglob("*_202011*.cdf")), 1)
    seam = utc.parse("2020-11-19 23:36:33")
    records = burst_records(timeline, seam - utc.SECOND // 3, seam + utc.SECOND // 3)
    assert np.diff(records.epoch) == pytest.approx(150e6, rel=0.01)
    assert records.computed.tolist() == [True, True, True, False, False]
    ours, theirs = records.moments[2:4]
    assert ours[0] == pytest.approx(theirs[0], rel=0.05)
    assert ours[1:4] == pytest.approx(theirs[1:4], abs=20)
    temperatures = quantities.ion_temperature(records.moments[2:4])
    assert temperatures[0] == pytest.approx(temperatures[1], rel=0.05)


def test_burst_records_keep_their_own_cadence_beside_fast_data(files):
    psd = maxwellian(*PLASMA).psd * np.arange(1, 61, dtype=np.float32)[:, None, None, None]
    files.distributions(psd, "20171214180030", "brst")
    files.moments()
    timeline, start = load_timeline(scan([files.folder]), 1), utc.parse("20171214180030")
    for _ in ("read", "cached"):
        records = burst_records(timeline, start + utc.SECOND, start + 2 * utc.SECOND)
        assert records.moments[:, 0] == pytest.approx(20 * np.arange(7, 15), rel=0.03)
    assert burst_records(timeline, start - utc.MINUTE, start).flux.shape == (0, 32)
