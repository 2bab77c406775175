from dataclasses import replace

import numpy as np
import pytest

from classifier.explanation.input_view import as_seen, brightest
from classifier.explanation.saliency import explain
from classifier.models.catalogue import open_model
from classifier.models.inference import Predictor
from classifier.models.inputs import RECIPES, prepare
from classifier.simulator import draw_distributions
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.classes import IF, MSH, SW


def drawn(code, seed):
    return draw_distributions(np.array([code], np.int8), seed=seed)


def chance_without(predictor, ions, blocks, token, roll=0):
    """Worked out apart from the code under test. `roll` moves the blocks to other energies."""
    gone = np.zeros(ions.psd.shape[1:], bool)
    for low, high, north, south, first, stop in blocks:
        gone[low:high, north:south, np.arange(first, stop)] = True
    left = replace(ions, psd=ions.psd * ~np.roll(gone, roll, axis=0))
    recipe = RECIPES[predictor.model.card.recipe]
    values = recipe.transform(left if recipe.needs_distributions else left.spectra())
    inputs = replace(prepare(predictor.model.card.recipe, ions), values=values)
    return predictor.run(inputs).probability[0, predictor.model.card.classes.index(token)]


@pytest.mark.parametrize(("name", "count"), [("compact", 4), ("spectrum", 4), ("paper", 8)])
def test_the_marked_cells_matter_more_than_others(name, count):
    predictor, falls = Predictor(open_model(name)), []
    for ions in (drawn(code, seed) for code in (SW, IF, MSH) for seed in range(900, 900 + count)):
        found = explain(predictor, ions)
        assert found.probability == pytest.approx(
            predictor.predict(ions).probability.max(), abs=1e-3
        )
        without = chance_without(predictor, ions, found.blocks, found.token)
        assert found.without == pytest.approx(without, abs=1e-3)
        moved = chance_without(predictor, ions, found.blocks, found.token, roll=-12)
        falls.append(found.probability - np.array([without, found.without_others, moved]))
    marked, at_random, elsewhere = np.mean(falls, axis=0)
    assert marked > 0.5
    assert marked > 2 * max(at_random, elsewhere)


def test_the_real_wind_is_called_so_for_its_beam(real_data):
    timeline = load_timeline(scan((real_data / "archive").rglob("*dis-dist*")), 1)
    [(_, wind)] = timeline.distributions(np.array([3]))
    predictor = Predictor(open_model("compact"))
    found = explain(predictor, wind)
    assert found.token == "SW"
    assert (18, 21, 6, 10, -2, 2) in found.blocks
    assert found.without < found.without_others
    assert explain(predictor, replace(wind, psd=0 * wind.psd)) is None


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_networks_input_is_laid_back_where_the_ions_were(recipe):
    ions = drawn(MSH, 1)
    ions.psd[0, 24, 2, 7] = ions.psd.max() * 3
    seen, values = as_seen(recipe, ions), prepare(recipe, ions).values[0, ..., 0]
    assert np.isin(seen[np.isfinite(seen)], values).all()
    assert np.broadcast_to(seen, ions.psd.shape[1:])[24, 2, 7] == np.nanmax(seen)
    assert 0.5 < np.nanmax(as_seen(recipe, drawn(SW, 1))) / brightest(recipe) < 1.1
    assert (as_seen(recipe, ions.spectra()) is None) == RECIPES[recipe].needs_distributions
