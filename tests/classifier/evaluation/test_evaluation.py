"""Scores, what they leave out, and the evaluate command."""

import json
from dataclasses import replace

import numpy as np
import pytest

from classifier.evaluation import report
from classifier.evaluation.evaluation import LEFT_OUT, Use, score
from classifier.evaluation.scores import Scores
from classifier.models.catalogue import open_model
from classifier.training.label_set import LabelSet
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.samples import Samples
from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK, UNLABELLED, RegionClass
from labeler.errors import LabelerError
from labeler.labels.intervals import Origin, Provenance, covering, intervals
from labeler.predictions.predictions import Predictions, columns_of
from labeler.project.project import Project

LOBE = RegionClass(9, "LOBE", "Lobe", "#000000", "6", MSP)


def test_figures_worked_out_by_hand():
    truth, probability = zip(
        (SW, [0.9, 0.1, 0, 0]),
        (SW, [0.35, 0.65, 0, 0]),
        (IF, [0, 0.8, 0.2, 0]),
        (IF, [0.3, 0.1, 0.6, 0]),
        (MSH, [0.3, 0.2, 0.4, 0.1]),
        (UNK, [0, 0, 1, 0]),
        strict=True,
    )
    scores = Scores(np.int8(truth), np.float32(probability))
    assert scores.confusion.tolist() == [
        [1, 1, 0, 0, 0],
        [0, 1, 1, 0, 0],
        [0, 0, 0, 0, 1],
        [0, 0, 0, 0, 0],
        [0, 0, 1, 0, 0],
    ]
    assert scores.accuracy == 2 / 5
    assert scores.recall == pytest.approx([0.5, 0.5, 0, np.nan], nan_ok=True)
    assert scores.precision == pytest.approx([1, 0.5, 0, np.nan], nan_ok=True)
    assert (scores.second_choice, scores.fraction_clear, scores.fraction_mixed) == (
        0.5,
        3 / 6,
        1 / 6,
    )
    assert scores.calibration_error == pytest.approx((0.1 + 0.65 + 0.2 + 0.6 + 0.6) / 5)
    assert report.percent(0.999999) == "99.99%"


def test_own_classes_have_rows_of_their_own_and_count_for_their_region():
    probability = np.float32([[0, 0, 0.4, 0.25, 0.35], [0, 0, 0, 0.9, 0.1]])
    scores = Scores(np.int8([9, 9]), probability, columns_of([*DEFAULT_CLASSES, LOBE]))
    assert scores.confusion[4].tolist() == [0, 0, 0, 1, 1, 0]
    assert (scores.accuracy, scores.region_accuracy, scores.second_choice) == (0.5, 1, 1)
    assert scores.fraction_mixed == 0


@pytest.fixture
def scored():
    """Scores a model that says MSP on two samples of each of 30 November and 1 December."""
    days = utc.parse("2017-11-30 12:00"), utc.parse("2017-12-01 12:00")
    samples = Samples(np.add.outer(days, [0, 4_500_000_000]).ravel())

    def run(codes, provenance=(), provenance_id=0, simulated=False, kind=None, **card):
        model = open_model("spectrum")
        model = replace(model, card=replace(model.card, **{"days": ()} | card))
        classes = (*DEFAULT_CLASSES, LOBE)
        predictions = replace(Predictions.on(samples, classes=classes), models=(model.id,))
        predictions.model[:], predictions.probability[:] = 0, [0, 0, 0, 1, 0]
        labels = LabelSet(
            {1: covering(samples, slice(None), np.int8(codes), provenance_id=provenance_id)},
            provenance,
            classes,
            kind,
        )
        return score(1, samples, predictions, labels, [model], simulated=simulated)

    return run


def test_days_of_training_are_left_out_only_of_their_own_kind_of_data(scored):
    real = scored([SW, SW, MSP, UNLABELLED], days=("2017-11-30",))
    assert (real.left_out, real.scores.accuracy) == ({LEFT_OUT[Use.TRAINED_ON]: 2}, 1)
    assert "Left out: 2 samples on days" in report.as_text(real)
    assert [len(month.scores) for month in real.by_month().values()] == [0, 1]
    assert not scored([SW] * 4, simulated=True, days=("2017-11-30",)).left_out
    assert len(scored([SW] * 4, simulated=True, simulated_days=("2017-12-01",)).scores) == 2
    with pytest.raises(LabelerError, match="labels are of simulated data"):
        scored([SW] * 4, kind=True)


def test_labels_accepted_from_the_model_or_an_ancestor_are_left_out(scored):
    own = open_model("spectrum").id
    provenance = [
        Provenance(Origin.ACCEPTED, "renamed", model=own.short_hash),
        Provenance(Origin.IMPORTED, "theirs.csv", model="a" * 12),
        Provenance(Origin.IMPORTED, f"better than {own}.csv", model="b" * 12),
        Provenance(Origin.IMPORTED, "list.csv"),
    ]
    result = scored([MSP, MSP, SW, MSP], provenance, np.arange(4), ancestors=("a" * 64,))
    assert (result.left_out, result.scores.accuracy) == ({LEFT_OUT[Use.OWN_PREDICTION]: 2}, 0.5)
    assert result.cell(SW, MSP)["epoch"].tolist() == [utc.parse("2017-12-01 12:00")]


def test_a_class_that_the_model_lacks_counts_as_its_region(scored):
    assert scored([LOBE.code] * 4).scores.accuracy == 1


def test_a_project_and_a_label_file_give_the_same_figures(run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    with Project.create(tmp_path / "project", [folder]) as project:
        assert "nothing to score" in run("evaluate", project.folder)[2]
        rows = covering(Samples(truth.epoch), slice(None), truth.codes)
        project.labels.write({1: rows}, [Provenance.painted()], "Paint")
    status, out, _ = run("evaluate", project.folder, "--by-month", "-o", tmp_path / "a.json")
    assert (status, "simulated samples" in out, "\n2017-11 " in out) == (0, True, True)
    assert run("evaluate", folder, "--labels", truth.labels_path, "-o", tmp_path / "b.json")[0] == 0
    ours, theirs = (json.loads((tmp_path / name).read_text()) for name in ("a.json", "b.json"))
    assert ours == theirs
    counts = [np.count_nonzero(truth.codes == code) for code in (SW, IF, MSH, MSP, UNK)]
    assert np.sum(ours["confusion"], axis=1).tolist() == counts
    assert ours["accuracy"] > 0.9

    stop = utc.iso(truth.epoch[100], 9)
    first = run("evaluate", folder, "--labels", truth.labels_path, "--stop", stop)[1]
    assert f"scored on {np.count_nonzero(truth.codes[:100] != UNK)} simulated" in first
    assert ours["samples"] == sum(counts[:4])


@pytest.mark.parametrize("name", ["own.csv", "own.cdf", "paper.cdf"])
def test_a_model_is_not_scored_against_its_own_output(run, predicted_pass, tmp_path, name):
    run("classify", predicted_pass[0], "-o", tmp_path / name)
    if name == "paper.cdf":
        run("new", project := tmp_path / "project", "--data", predicted_pass[0])
        run("import", project, tmp_path / name)
        assert (
            run("export", project, "-o", tmp_path / name, "--format", "paper", "--overwrite")[0]
            == 0
        )
    status, out, _ = run("evaluate", predicted_pass[0], "--labels", tmp_path / name)
    assert (status, "labels accepted from the model" in out) == (1, True)


def test_a_score_against_irfus_list_says_that_it_has_no_foreshock(run, real_data):
    regions = real_data / "lists" / "mms1_edp_sdp_regions_20241202_v0.0.0.txt"
    status, out, _ = run("evaluate", real_data / "passes" / "2017-12-14", "--labels", regions)
    assert (status, f"{regions.name}: Its solar wind includes the foreshock" in out) == (0, True)


def test_only_files_with_labels_are_read(real_data):
    noon = np.array([utc.parse("2015-12-01 11:00")])
    labels = LabelSet({1: intervals(noon, noon + utc.MINUTE, MSH)})
    [file] = labels.ion_files(scan([real_data / "archive"])).files
    assert "20151201100000" in file.path.name


def test_an_empty_sample_is_an_error_but_no_guess():
    scores = Scores(np.int8([0, 0]), np.float32([[0.9, 0.1, 0, 0], [0.25] * 4]))
    assert scores.accuracy == 0.5
    assert [each.count for each in scores.calibration] == [1]
