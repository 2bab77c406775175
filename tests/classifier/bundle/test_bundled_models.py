"""The committed weights, held to their targets."""

import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import resources
from classifier import simulator
from classifier.bundle import figures, real
from classifier.models.catalogue import open_model
from classifier.models.files import ARCHITECTURES
from classifier.models.inference import Predictor
from classifier.simulator.draws import mixed_spectra
from labeler.classes import IF, MSH, MSP, SW, UNK

each_model = pytest.mark.parametrize("name", ARCHITECTURES)


def calibration_slack(name):
    """As its card says, the class weights of `paper` make it less sure of the wind than is due."""
    return 0.01 * (name == "paper")


@cache
def predictor(name):
    return Predictor(open_model(name))


def thinned(name, spectra):
    """Lifting is slow, so the 3D models get a sample of the samples."""
    return spectra.take(np.arange(0, len(spectra), 1 if name == "spectrum" else 7))


@each_model
def test_simulated_regions(name):
    scores = figures.on_simulated(predictor(name), 600)
    assert scores.accuracy > 0.95
    assert min(scores.recall) >= 0.9
    assert scores.calibration_error < 0.03 + calibration_slack(name)


@each_model
def test_real_days_that_training_never_saw(name, real_data):
    days = thinned(name, real.load(real_data, [real.TEST_PASS]))
    scores = figures.on_spectra(predictor(name), days)
    assert scores.accuracy > 0.95
    assert scores.calibration_error < 0.02 + calibration_slack(name)
    # As its card says, `paper` misses faint foreshock, and is only kept from getting worse.
    assert min(scores.recall) > (0.85 if name == "paper" else 0.95)


@pytest.mark.parametrize("name", ["spectrum", "compact"])
@pytest.mark.parametrize("factor", [0.1, 3])
def test_scaled_flux_stays_on_its_side_of_the_magnetopause(name, factor, real_data):
    day = thinned(name, real.load(real_data, [real.TEST_PASS]))
    day = day.take(day.codes != UNK)
    found = figures.on_spectra(predictor(name), replace(day, flux=day.flux * factor)).predicted
    assert np.mean((found == MSP) != (day.codes == MSP)) < 0.01


@each_model
def test_wind_full_of_energetic_particles_is_wind(name):
    recall = figures.on_simulated(predictor(name), 600, simulator.UNFAMILIAR).recall
    assert recall[SW] > 0.85
    assert recall[IF] > 0.8


# The target is 99.5%. As its card says, `paper` misses it, and is only kept from getting worse.
@pytest.mark.parametrize(
    ("name", "least", "step"), [("spectrum", 0.995, 1), ("compact", 0.995, 1), ("paper", 0.99, 5)]
)
def test_unbroken_real_sheath(name, least, step, real_data):
    days = real.load(real_data, [real.TEST_PASS])
    sheath = days.take(np.flatnonzero(figures.unbroken_sheath(days.codes))[::step])
    assert figures.on_spectra(predictor(name), sheath).recall[MSH] >= least


@each_model
def test_the_real_tail_is_magnetosphere(name, real_data):
    tail = real.load(real_data, [real.TAIL_PASS])
    found = figures.on_spectra(predictor(name), tail).predicted
    assert np.mean(found == MSP) >= 0.9
    assert np.mean((found >= SW) & (found < MSP)) <= 0.01


@each_model
def test_the_real_burst_distributions(name, real_data):
    scores = figures.on_burst_file(predictor(name), real_data)
    assert scores.recall[SW] == 1
    assert scores.recall[MSH] == 1


@pytest.mark.parametrize("neighbour", [SW, MSP])
def test_boundary_mixtures_get_split_probabilities(neighbour):
    fractions = np.tile(0.25 * np.eye(4)[MSH] + 0.75 * np.eye(4)[neighbour], (400, 1))
    sheath = predictor("spectrum").predict(mixed_spectra(fractions, 3)).probability[:, MSH]
    assert np.mean((sheath > 0.1) & (sheath < 0.9)) > 0.6


@pytest.mark.parametrize("name", ["compact", "spectrum"])
def test_ten_examples_tell_lobe_from_plasma_sheet_by_embedding(name):
    draw = simulator.draw_distributions(np.full(300, MSP, np.int8))
    peak = draw.spectra().flux.max(axis=1)
    embedding = predictor(name).predict(draw).embedding
    lobe, sheet = embedding[peak < 1e5], embedding[peak > 1e6]
    centres = np.stack([lobe[:5].mean(axis=0), sheet[:5].mean(axis=0)])
    for index, rest in enumerate((lobe[5:], sheet[5:])):
        nearest = np.linalg.norm(rest[:, None] - centres, axis=2).argmin(axis=1)
        assert np.mean(nearest == index) > 0.9


@each_model
def test_the_file_names_its_days_and_no_folder(name):
    model = open_model(name)
    assert model.card.days == real.days_of(real.SOURCES)
    assert model.card.simulated
    held_out = real.days_of((real.TEST_PASS, real.TAIL_PASS, real.BURST_PASS))
    assert not set(held_out) & set(model.card.days)
    with zipfile.ZipFile(model.path) as archive:
        for member in archive.namelist():
            assert not re.search(rb"/(home|tmp|work|Users)/", archive.read(member))
    assert model.hash[:12] in (resources.MODELS / f"{name}.md").read_text("utf-8")
