from dataclasses import replace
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
from classifier.simulator.populations import density_per_flux
from classifier.training.settings import Settings
from labeler.classes import IF, MSH, SW, UNK, UNLABELLED


@pytest.fixture(scope="module")
def labelled():
    """Simulated spectra in the place of real ones."""
    codes = simulator.balanced_codes(200)
    spectra = simulator.draw_spectra(codes, conditions=simulator.Conditions(table="3-5"))
    return real.Labelled(
        spectra.energy_ev, spectra.flux, codes, np.full(len(codes), "a day"), codes
    )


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


def test_varied_sheath_spans_1_to_100_per_cc(labelled):
    sheath = labelled.take(np.repeat(np.flatnonzero(labelled.codes == MSH), 10))
    varied = vary(sheath, 0)
    ions = np.maximum(varied.flux - varied.flux[:, :1], 0)
    low, high = np.quantile((ions * density_per_flux(varied.energy_ev)).sum(1), [0.02, 0.98])
    assert 0.8 < low < 2
    assert 60 < high < 110


def test_the_papers_network_draws_the_line_between_wind_and_foreshock(labelled):
    plots, network = np.array([[SW, IF, UNK, MSH, SW], [IF, SW, IF, IF, UNLABELLED]], np.int8)
    both = replace(labelled.take(np.arange(5)), codes=plots, paper_codes=network)
    assert both.for_training().codes.tolist() == [IF, SW, IF, MSH, SW]


def test_a_fold_holds_nothing_of_the_days_that_it_leaves_out(labelled):
    days = np.where(np.arange(len(labelled)) < 100, "kept", "left out")
    # An absurd flux marks one day's spectra, through any variation.
    flux = np.where((days == "left out")[:, None], 3e7, np.minimum(labelled.flux, 1e5))
    flux = (flux * np.linspace(1, 0.5, 32)).astype(np.float32)
    examples = corpus("spectrum", replace(labelled, source=days, flux=flux), 2000, 1, rescale=False)

    def marked(values):
        return (np.where(values < 0, 9, values).min(axis=(1, 2)) > 1.2).sum()

    assert marked(examples.without([]).values) > 100
    assert marked(examples.without(["left out"]).values) == 0


def test_a_mixtures_odds_rise_with_its_sheath():
    sheath = np.linspace(0, 1, 21)
    targets = boundary_targets(np.column_stack([0 * sheath, 0 * sheath, sheath, 1 - sheath]))
    np.testing.assert_allclose(targets.sum(axis=1), 1)
    assert (np.diff(targets[:, MSH]) > 0).all()
    assert targets[[0, 5, 20], MSH] == pytest.approx([0, 0.5, 1])


def test_the_corpus_depends_on_its_seed_alone(labelled):
    one, same, other = (corpus("compact", labelled, 60, seed).examples.values for seed in (1, 1, 2))
    assert len(one) > 55
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_the_twin_unfolds_exactly_into_the_papers_network(labelled):
    values = corpus("paper", labelled, 20, 1).examples.values.astype(np.float32)
    front, head, rng = paper_start.new_front(), paper_start.new_head(), np.random.default_rng(0)
    for half in (front, head):
        half.set_weights([w + 0.05 * rng.random(w.shape) for w in half.get_weights()])
    weights = paper_start.unfolded(front, head)
    model = Model("unfolded", Path(), "", ModelCard("paper", "paper"), weights)
    network = networks.load(model)
    assert network.count_params() == 915_492
    expected = np.asarray(head(paper_start.features(front, values)))
    assert expected.std(axis=0).min() > 1e-2 * np.abs(expected).max()
    np.testing.assert_allclose(network(values), expected, rtol=1e-3, atol=1e-3)


def test_truth_covers_each_pass_without_a_hole():
    paths = sorted(real.TRUTH.glob("*.csv"))
    held_out = (real.TEST_PASS, real.TAIL_PASS, real.BURST_PASS)
    assert [path.stem for path in paths] == sorted({*real.SOURCES, *held_out} - {real.AHMADI})
    for path in paths:
        rows = real.truth(path.stem)
        np.testing.assert_array_equal(rows["start"][1:], rows["stop"][:-1])


def test_a_small_rebuild_learns_and_records_its_days(real_data, tmp_path):
    plan = build.BuildPlan(20_000, Settings(3, 3e-3, 128))
    left_out = set(real.SOURCES) - {"2021-02-13", "2021-08-14"}
    (model,) = build.build("spectrum", plan, real_data, {tmp_path / "small.keras": left_out})
    assert model.card.days == ("2021-02-13", "2021-08-14", "2021-08-15")
    codes = simulator.balanced_codes(400)
    found = Predictor(model).predict(simulator.draw_spectra(codes)).probability.argmax(axis=1)
    assert np.mean(found == codes) > 0.85
