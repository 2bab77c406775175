from dataclasses import replace

import numpy as np
import pytest

from classifier import simulator
from classifier.models.files import ARCHITECTURES
from classifier.models.inputs import GRID_EV, NEWEST_RECIPE, UNMEASURED, prepare

CODES = simulator.balanced_codes(40)
RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def ions():
    return simulator.draw_distributions(CODES, conditions=simulator.Conditions(table="3-5"))


def test_the_papers_normalisation_is_its_four_steps(ions):
    for psd, values in zip(ions.psd[:4], prepare("paper", ions).values, strict=False):
        level = np.log10(np.where(psd > 0, psd, psd[psd > 0].min()), dtype=float)
        level -= level.min()
        np.testing.assert_allclose(values[..., 0], np.roll(level / level.max(), 16, 2), atol=1e-5)


def test_compact_sees_the_omni_spectrum_beside_the_sky(ions):
    compact, spectrum = (prepare(name, ions).values for name in ("compact", "spectrum"))
    np.testing.assert_allclose(compact[:, :, 2, 5, 1], spectrum[..., 0], atol=1e-5)
    wind = compact[0, ..., 0]
    assert np.unravel_index(wind.argmax(), wind.shape)[1:] in ((1, 3), (2, 3), (1, 4), (2, 4))


def test_the_table_changes_only_what_is_masked():
    sheath = np.full(50, 2, np.int8)
    wide, narrow = (
        prepare(
            "spectrum", simulator.draw_spectra(sheath, conditions=simulator.Conditions(table=table))
        ).values[..., 0]
        for table in ("0-2", "12-14")
    )
    masked = (narrow == UNMEASURED).all(axis=0)
    assert (wide != UNMEASURED).all()
    assert masked[(GRID_EV < 170) | (GRID_EV > 1e4)].all()
    inside = (GRID_EV > 200) & (GRID_EV < 8500)
    assert np.median(np.abs(wide - narrow)[:, inside]) < 0.01


def test_a_stray_count_at_low_energy_hardly_shows(ions):
    psd = ions.psd.copy()
    psd[:, 4, 8, 8] += 1e5 / ions.flux_per_psd[:, 4]
    change = prepare("compact", replace(ions, psd=psd)).values - prepare("compact", ions).values
    assert 0 < np.abs(change).max() < 0.15


def crowded_towards_the_sun(ions):
    """The same sky, with half of the bins on the sunward quarter of it."""
    doubled = np.repeat(ions.psd, 2, axis=3)
    widths = np.array([1] * 8 + [3] * 16 + [1] * 8)
    first = np.cumsum(widths) - widths
    psd = (np.add.reduceat(doubled, first, axis=3) / widths).astype(np.float32)
    phi = np.tile((first + widths / 2) * 5.625, (len(psd), 1)).astype(np.float32)
    return replace(ions, psd=psd, phi_deg=phi)


@pytest.mark.parametrize("architecture", ["compact", "paper"])
def test_new_recipes_follow_the_files_azimuths_and_stored_ones_stay(ions, architecture):
    newest = NEWEST_RECIPE[architecture]
    assert np.array_equal(prepare(newest, ions).values, prepare(architecture, ions).values)

    # A beam 45 degrees from the Sun.
    wind = replace(ions, psd=np.roll(ions.psd, 4, axis=3))
    uneven = crowded_towards_the_sun(wind)

    def beam_azimuth(recipe, distributions):
        values = prepare(recipe, distributions).values[CODES == 0, 16:, ..., 0]
        return values.max(axis=(1, 2)).argmax(axis=1)

    expected = beam_azimuth(newest, wind)
    assert np.abs(beam_azimuth(newest, uneven) - expected).mean() < 0.35
    assert np.abs(beam_azimuth(architecture, uneven) - expected).mean() > 0.7
    as_if_even = replace(uneven, phi_deg=ions.phi_deg)
    stored = prepare(architecture, uneven).values
    assert np.array_equal(stored, prepare(architecture, as_if_even).values)


NONSENSE = {
    "empty": lambda cells: 0 * cells,
    "fill": lambda cells: np.nan * cells,
    "raw fill": lambda cells: 0 * cells - 1e31,
    "infinite": lambda cells: cells + np.inf,
    "negative": lambda cells: -cells,
    "constant": lambda cells: 0 * cells + cells.mean(),
    "other units": lambda cells: 1e12 * cells,
    "random bits": lambda cells: np.frombuffer(RNG.bytes(cells.nbytes), "f4").reshape(cells.shape),
    "zigzag": lambda cells: (cells.T * 10.0 ** np.resize([3, -3], cells.T.shape[-2:-1])[:, None]).T,
}


@pytest.mark.parametrize("spoil", NONSENSE.values(), ids=NONSENSE)
@pytest.mark.parametrize("recipe", ARCHITECTURES)
def test_nonsense_is_not_valid_and_spares_its_neighbours(ions, recipe, spoil):
    if recipe == "spectrum":
        ions = ions.spectra()
    field = "flux" if recipe == "spectrum" else "psd"
    cells = getattr(ions, field).copy()
    cells[:3] = spoil(cells[:3])
    inputs = prepare(recipe, replace(ions, **{field: cells}))
    assert not inputs.valid[:3].any()
    assert inputs.valid[3:].all()
    np.testing.assert_allclose(inputs.values[3:], prepare(recipe, ions).values[3:], atol=1e-6)


def test_random_spectra_are_not_valid_and_simulated_ones_are():
    spectra = simulator.draw_spectra(simulator.balanced_codes(4000))
    assert prepare("spectrum", spectra).valid.all()
    for flux in (10 ** RNG.uniform(0, 9, (4000, 32)), 1e7 * RNG.random((4000, 32))):
        noise = replace(spectra, flux=flux.astype(np.float32))
        assert prepare("spectrum", noise).valid.mean() < 0.03
