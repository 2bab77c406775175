import shutil
import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import PCA

from labeler import utc
from labeler.analysis import pca, sample_map
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.predictions.predictions import ModelId, Predictions


def by_the_paper(psd):
    """Steps 1 and 2 of its section 3.2, sample by sample."""
    return np.array(
        [np.log10(np.where(each > 0, each, each[each > 0].min())).ravel() for each in psd]
    )


def assert_as_scikit_learn(found, values, count, slack=1e-3):
    theirs = PCA(count, svd_solver="arpack", random_state=0)
    scores = theirs.fit_transform(values)
    assert found.explained[:count] == pytest.approx(theirs.explained_variance_ratio_, rel=slack)
    agreement = (found.axes[:count] * theirs.components_).sum(axis=1)
    assert np.abs(agreement) == pytest.approx(1, abs=slack)
    error = found.scores[:, :count] * np.sign(agreement) - scores
    assert (error.std(axis=0) <= 10 * slack * scores.std(axis=0)).all()


@pytest.mark.parametrize(
    ("data", "scouted", "count", "slack"), [("real", 2048, 6, 1e-3), ("simulated", 250, 2, 0.03)]
)
def test_the_map_of_distributions_is_scikit_learns_pca(
    request, monkeypatch, data, scouted, count, slack
):
    monkeypatch.setattr(pca, "SCOUTED", scouted)
    if data == "real":
        roots = (request.getfixturevalue("real_data") / "archive").rglob("*dis-dist*")
    else:
        roots = [request.getfixturevalue("simulated_pass")[0]]
    timeline = load_timeline(scan(roots), 1)
    found = sample_map.distribution_map(timeline)
    everything = np.arange(len(timeline.samples))
    assert found.rows.tolist() == everything.tolist()
    values = np.concatenate([by_the_paper(d.psd) for _, d in timeline.distributions(everything)])
    assert_as_scikit_learn(found, values, count, slack)
    assert np.array_equal(sample_map.cached_distribution_map(timeline).scores, found.scores)


def test_memory_grows_with_the_scores_and_not_with_the_data(monkeypatch):
    monkeypatch.setattr(pca, "SCOUTED", 200)
    block = np.random.default_rng(0).random((100, 2000), np.float32)

    def read(rows):
        return ((some, block[some % 100]) for some in np.array_split(rows, len(rows) // 100))

    tracemalloc.start()
    found = pca.principal_components(read, np.arange(20_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.scores) == 20_000
    assert peak < 20_000 * block[0].nbytes / 8


def test_empty_and_filled_distributions_are_left_out():
    psd = np.random.default_rng(0).random((4, 32, 16, 32), np.float32).round(1) * np.float32(1e-24)
    psd[1], psd[2, 0, 0, 0] = 0, np.nan
    usable, logs = sample_map.log_distributions(psd)
    assert usable.tolist() == [True, False, False, True]
    assert np.allclose(logs, by_the_paper(psd[[0, 3]]))


def test_a_file_that_vanishes_is_named(real_data, tmp_path):
    [source] = (real_data / "archive").rglob("*dis-dist*.cdf")
    shutil.copy(source, tmp_path)
    timeline = load_timeline(scan([tmp_path]), 1)
    (tmp_path / source.name).unlink()
    problems = []
    assert sample_map.distribution_map(timeline, on_problem=problems.append) is None
    assert {problem.path.name for problem in problems} == {source.name}


def test_real_spectra_on_different_energy_tables_are_compared_by_energy(real_data):
    timeline = load_timeline(scan([real_data / "archive"]), 1)
    assert len(timeline.tables_ev) > 2
    found = sample_map.spectrum_map(timeline)
    spectra = timeline.spectra(found.rows)
    values = [
        np.interp(np.log(sample_map.SPECTRUM_EV), np.log(energy), np.log10(np.maximum(flux, 1e3)))
        for energy, flux in zip(spectra.energy_ev, spectra.flux, strict=True)
    ]
    assert_as_scikit_learn(found, np.array(values), 5)


def test_embeddings_of_different_models_are_never_mixed():
    embedding = (np.random.default_rng(0).normal(size=(600, 48)) * 0.8 ** np.arange(48)).astype(
        "f2"
    )
    model, valid = np.arange(600, dtype=np.int8) % 2, np.arange(600) > 9
    models = ModelId("a", "0"), ModelId("b", "1")
    found = sample_map.embedding_map(Predictions(models, model, None, valid, None, embedding), 1)
    assert found.rows.tolist() == list(range(11, 600, 2))
    assert_as_scikit_learn(found, embedding[found.rows].astype(float), 4)


def test_similar_samples_are_the_nearest_from_other_times():
    scores = np.random.default_rng(1).normal(size=(3000, 8)).astype(np.float32)
    epoch = np.arange(3000) * 9 * utc.SECOND
    scores[[501, 2000, 2001]] = scores[500] + np.array([0.01, 0.03, 0.02])[:, None]
    rows, distances = map(list, zip(*sample_map.similar(scores, epoch, 500, 10), strict=True))
    assert rows[0] == 2001
    assert distances == sorted(distances)
    assert distances == pytest.approx(np.linalg.norm(scores[rows] - scores[500], axis=1))
    assert np.diff(np.sort(epoch[[500, *rows]])).min() >= sample_map.APART
    assert sample_map.similar(scores[:50], epoch[:50], 20, 10) == []
