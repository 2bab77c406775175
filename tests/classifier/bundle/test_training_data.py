from pathlib import Path

import numpy as np
import pytest

from classifier import simulator
from classifier.bundle import build, paper_start, real
from classifier.bundle.corpus import boundary_targets, corpus
from classifier.bundle.lifting import lift
from classifier.bundle.variation import vary
from classifier.models import networks
from classifier.models.files import Model, ModelCard
from classifier.models.inference import Predictor
from classifier.training.settings import Settings
from labeler.classes import MSH, SW


@pytest.fixture(scope="module")
def labelled():
    """Simulated spectra in the place of real ones."""
    codes = simulator.balanced_codes(200)
    spectra = simulator.draw_spectra(codes, conditions=simulator.Conditions(table="3-5"))
    return real.Labelled(spectra.energy_ev, spectra.flux, codes, np.full(len(codes), "a day"))


@pytest.mark.parametrize("beamed", [0, 1])
def test_lifting_keeps_the_spectrum(labelled, beamed):
    exact = lift(labelled.spectra(), 0, beamed=beamed, counted=0)
    np.testing.assert_allclose(exact.spectra().flux, labelled.flux, rtol=1e-3, atol=60)
    uneven = exact.psd.max((2, 3)) > 1.01 * exact.psd.min((2, 3))
    assert uneven.any(axis=1).mean() == pytest.approx(beamed, abs=0.1)
    counted = lift(labelled.spectra(), 0, beamed=beamed, counted=1)
    assert np.mean(counted.psd == 0) > 0.3
    error = (counted.spectra().flux - labelled.flux) / np.sqrt(250 * labelled.flux + 1e4)
    assert abs(error.mean()) < 0.1
    assert 0.5 < error.std() < 1.5


def test_varied_wind_keeps_a_sharp_beam_at_a_possible_speed(labelled):
    wind = labelled.take(labelled.codes == SW)
    varied = vary(wind, 0)
    peak = varied.energy_ev[np.arange(len(wind)), varied.flux.argmax(1)]
    assert peak.min() > 250
    assert peak.max() < 4000
    assert len(np.unique(varied.energy_ev, axis=0)) > 4
    assert 0.8 < np.median(varied.flux.max(1) / wind.flux.max(1)) < 1.25


def test_a_mixtures_odds_rise_with_its_sheath():
    sheath = np.linspace(0, 1, 21)
    targets = boundary_targets(np.column_stack([0 * sheath, 0 * sheath, sheath, 1 - sheath]))
    np.testing.assert_allclose(targets.sum(axis=1), 1)
    assert (np.diff(targets[:, MSH]) > 0).all()
    assert targets[[0, 5, 20], MSH] == pytest.approx([0, 0.5, 1])


def test_the_corpus_depends_on_its_seed_alone(labelled):
    one, same, other = (corpus("compact", labelled, 60, seed).values for seed in (1, 1, 2))
    assert len(one) > 55
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_the_twin_unfolds_exactly_into_the_papers_network(labelled):
    values = corpus("paper", labelled, 20, 1).values.astype(np.float32)
    twin, rng = paper_start.twin(), np.random.default_rng(0)
    twin.set_weights([w + 0.05 * rng.random(w.shape) for w in twin.get_weights()])
    model = Model("unfolded", Path(), "", ModelCard("paper", "paper"), paper_start.unfolded(twin))
    network = networks.load(model)
    assert network.count_params() == 915_492
    expected = np.asarray(twin(paper_start.views(values)))
    assert expected.std(axis=0).min() > 1e-2 * np.abs(expected).max()
    np.testing.assert_allclose(network(values), expected, rtol=1e-3, atol=1e-3)


def test_truth_covers_each_pass_without_a_hole():
    paths = sorted(real.TRUTH.glob("*.csv"))
    held_out = (*real.TEST_PASSES, real.TAIL_PASS, real.BURST_PASS)
    assert [path.stem for path in paths] == sorted((*real.TRAINING_PASSES, *held_out))
    for path in paths:
        rows = real.truth(path.stem)
        np.testing.assert_array_equal(rows["start"][1:], rows["stop"][:-1])


def test_a_small_rebuild_learns_and_records_its_days(real_data, tmp_path):
    plan = build.BuildPlan(20_000, Settings(3, 3e-3, 128))
    sources = "2021-02-13", "2021-08-14"
    model = build.build("spectrum", plan, real_data, tmp_path / "small.keras", sources=sources)
    assert model.card.days == ("2021-02-13", "2021-08-14", "2021-08-15")
    codes = simulator.balanced_codes(400)
    found = Predictor(model).predict(simulator.draw_spectra(codes)).probability.argmax(axis=1)
    assert np.mean(found == codes) > 0.9
