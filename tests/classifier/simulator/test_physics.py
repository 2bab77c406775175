import numpy as np
import pytest
from scipy.stats import ks_2samp

from classifier import simulator
from classifier.bundle import real
from classifier.simulator import Conditions, draw_distributions, draw_spectra
from classifier.simulator.draws import draw_plasma
from classifier.simulator.populations import PHI_DEG, THETA_DEG, drifting, moments, omni, sky
from classifier.simulator.regions import wind_density, wind_speed
from classifier.simulator.weather import Weather
from labeler.classes import IF, MSH, MSP, REGIONS, SW
from labeler.ions import FLUX_PER_PSD_EV2

PROTON_KG, JOULE_PER_EV = 1.67262e-27, 1.60218e-19


def of_class(code, count, table="15-17"):
    return draw_spectra(np.full(count, code, np.int8), conditions=Conditions(table=table))


def integrate(flux, energy):
    """Density, velocity and temperature of one sample, from first principles."""
    energy = energy.astype(float)
    speed = 100 * np.sqrt(2 * energy * JOULE_PER_EV / PROTON_KG)
    theta, phi = np.meshgrid(np.radians(THETA_DEG), np.radians(PHI_DEG), indexing="ij")
    moving = -np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    shell = speed**2 * np.gradient(np.log(speed)) * speed / (FLUX_PER_PSD_EV2 * energy**2)
    ions = flux * shell[:, None, None] * np.sin(theta) * np.radians(11.25) ** 2
    density = ions.sum()
    velocity = np.einsum("etp,e,ctp->c", ions, speed, moving) / density
    spread = (ions.sum((1, 2)) @ speed**2 / density - velocity @ velocity) / 1e4
    return density, velocity / 1e5, PROTON_KG * spread / 3 / JOULE_PER_EV


@pytest.mark.parametrize(
    ("density", "speed", "temperature"), [(6, 420, 12), (25, 150, 250), (0.5, 60, 2000)]
)
def test_a_population_has_the_moments_that_it_was_given(density, speed, temperature):
    energy = simulator.ENERGY_TABLES["3-5"][None].astype(np.float32)
    direction = np.array([[-0.8, 0.6, 0]])
    given = (np.array([value]) for value in (density, speed, temperature, 200))
    plasma = [(np.array([0]), drifting(energy, *given, direction))]
    n, v, t = integrate(sky(plasma, 1)[0], energy[0])
    assert n == pytest.approx(density, rel=0.05)
    assert v == pytest.approx(speed * direction[0], abs=0.04 * speed)
    # The instrument's own width heats a cold beam, as the real one does.
    assert 0.95 * temperature < t < 1.05 * temperature + 15


def test_reported_moments_and_spectra_are_those_of_the_distributions():
    count = 24
    fractions = np.eye(4)[simulator.balanced_codes(count)]
    plasma, detector = draw_plasma(fractions, 1, Conditions(table="3-5"))
    cells = sky(plasma, count)
    weight = np.sin(np.radians(THETA_DEG))
    mean = np.average(cells.mean(axis=3), axis=2, weights=weight)
    np.testing.assert_allclose(mean, omni(plasma, count), rtol=1e-3, atol=200)
    reported = zip(*moments(plasma, detector.energy), strict=True)
    for sample, (density, velocity, _) in zip(cells, reported, strict=True):
        n, v, _ = integrate(sample, detector.energy[0])
        assert density == pytest.approx(n, rel=0.02, abs=1e-3)
        assert velocity == pytest.approx(v, abs=15)


def test_spectra_drawn_alone_are_like_those_of_counted_distributions():
    codes = simulator.balanced_codes(400)
    alone, counted = draw_spectra(codes, seed=2), draw_distributions(codes, seed=2).spectra()
    bright = alone.flux > 1e6
    assert np.quantile(np.abs(counted.flux[bright] / alone.flux[bright] - 1), 0.99) < 0.1
    assert ks_2samp(alone.flux[~bright], counted.flux[~bright]).statistic < 0.02


def test_regions_follow_the_rubric():
    wind, foreshock, sheath, inside = (of_class(code, 1000) for code in REGIONS)
    energy = wind.energy_ev[0]

    def width(spectra):
        return np.median((spectra.flux > spectra.flux.max(1, keepdims=True) / 10).sum(1))

    assert width(wind) <= 4
    assert width(foreshock) <= 4
    assert width(sheath) >= 10
    assert 700 < np.median(energy[wind.flux.argmax(1)]) < 1300
    assert np.median(energy[inside.flux.argmax(1)]) > 3000
    assert np.median(inside.flux.max(1)) < np.median(sheath.flux.max(1)) / 10
    assert np.median(foreshock.flux[:, -4:]) > 5 * np.median(wind.flux[:, -4:])


def test_the_wind_comes_from_the_sun():
    flux = draw_distributions(np.full(30, SW, np.int8)).flux()
    _, theta, phi = np.unravel_index(flux.reshape(30, -1).argmax(1), flux.shape[1:])
    assert set(theta) <= {7, 8}
    assert set(phi) <= {30, 31, 0, 1}


def test_no_energy_table_gives_a_class_away():
    codes = simulator.balanced_codes(8000)
    energy = draw_spectra(codes).energy_ev
    for code in REGIONS:
        own = energy[codes == code]
        assert np.mean(own[:, 0] > 150) > 0.05
        for table in simulator.ENERGY_TABLES.values():
            assert np.isclose(own, table).all(axis=1).mean() > 0.05
        for end in (0, -1):
            assert ks_2samp(own[:, end], energy[:, end]).statistic < 0.03


def test_background_varies_thirtyfold_and_both_sensitivity_states_occur():
    for code in REGIONS:
        _, detector = draw_plasma(np.eye(4)[np.full(2000, code)], 0)
        background = detector.background * detector.one_count[:, -1]
        assert background.max() / background.min() > 30
        assert 0.01 < np.mean(detector.pedestal > 0) < 0.9


@pytest.mark.parametrize("code", [SW, IF, MSH, MSP])
def test_real_spectra_lie_within_the_simulated_ones(code, real_data):
    """Channel by channel, with the dayside's spectra lined up on their peaks."""

    def lined_up(flux):
        if code == MSP:
            return flux
        channels = flux.argmax(1)[:, None] + np.arange(-10, 8)
        return np.take_along_axis(flux, channels.clip(0, 31), 1)

    days = real.load(real_data, [name for name in real.SOURCES if "2018" < name < "2030"])
    measured = lined_up(days.flux[days.codes == code])
    low, high = np.quantile(lined_up(of_class(code, 3000).flux), [0.01, 0.99], axis=0)
    assert np.mean((measured >= low) & (measured <= high)) > 0.9


def test_the_simulated_wind_spans_the_wind_upstream_of_laltis_shocks(real_data):
    [path] = (real_data / "lists").glob("SDB_*.csv")
    omni_values = np.loadtxt(path, delimiter=",", usecols=(10, 12, 13, 14))
    density, *velocity = omni_values[(np.abs(omni_values) < 1e5).all(axis=1)].T
    weather = Weather.independent(0, 20_000)
    for measured, draw in ((density, wind_density), (np.hypot.reduce(velocity), wind_speed)):
        low, high = np.percentile(draw(weather, Conditions()), [1, 99])
        assert np.mean((measured > low) & (measured < high)) > 0.98
