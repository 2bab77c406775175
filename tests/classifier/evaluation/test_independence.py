"""An accuracy rests only on labels that were made without a model's proposals."""

import json

import numpy as np
import pytest

import classifier
import labeler
from classifier.evaluation.independence import Basis, basis_of
from classifier.models.catalogue import choose
from classifier.training.from_labels import project_labels
from classifier.workflows.accepting import Acceptor
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.classes import MSH, MSP, SW, UNLABELLED
from labeler.labels.intervals import Origin, Provenance
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.review.audit import Audit

PAINTED, IMPORTED, BULK, CHECKED, NONE = 0, 1, 2, 3, -1
PROVENANCE = [
    Provenance.painted(),
    Provenance(Origin.IMPORTED),
    Provenance(Origin.ACCEPTED),
    Provenance(Origin.ACCEPTED, checked=True),
]
WHOLE, CORRECTION = Basis.INDEPENDENT, Basis.CORRECTION


@pytest.mark.parametrize(
    ("segments", "expected"),
    [
        ([(PAINTED, SW, 300)], WHOLE),
        ([(PAINTED, SW, 150), (NONE, UNLABELLED, 5), (PAINTED, MSH, 150)], WHOLE),
        ([(PAINTED, SW, 150), (PAINTED, MSH, 150), (BULK, SW, 50)], WHOLE),
        ([(IMPORTED, SW, 300), (PAINTED, MSH, 3)], WHOLE),
        ([(PAINTED, SW, 150), (NONE, UNLABELLED, 50), (PAINTED, MSH, 150)], CORRECTION),
        ([(PAINTED, MSH, 900)], CORRECTION),
        ([(BULK, SW, 9), (PAINTED, SW, 900)], CORRECTION),
        ([(CHECKED, SW, 9), (PAINTED, MSH, 9)], Basis.REVIEW_CORRECTION),
    ],
)
def test_paint_is_a_whole_stretch_or_a_correction_of_a_model_that_says_sw(segments, expected):
    numbers, codes, lengths = np.transpose(segments)
    numbers, codes = np.repeat(numbers, lengths), np.repeat(codes, lengths).astype(np.int8)
    basis = basis_of(codes, numbers, PROVENANCE, np.full(len(codes), SW, np.int8))
    assert set(basis[numbers == PAINTED]) == {expected}


def test_a_review_gives_no_accuracy_until_it_is_audited(run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    with Project.create(tmp_path, [folder]) as project:
        choice, span = choose(None, project), (utc.EARLIEST, utc.LATEST)
        proposed = propose_range(project, project.archive(), 1, span, choice)
        editor = LabelEditor(project.labels, 1, proposed.timeline.samples)
        editor.paint(slice(10, 30), MSP, "Correct")
        status, out, _ = run("evaluate", tmp_path)
        assert (status, "Accuracy" in out, "20 samples with corrections" in out) == (1, False, True)
        Acceptor(project, editor, choice, proposed.proposals).check(slice(0, 200), "Check")
        status, out, _ = run("evaluate", tmp_path)
        assert (status, "Accuracy" in out) == (0, False)
        assert "Left unchanged by the reviewer: 90.00% of 200" in out
        assert np.isnan(classifier.evaluate(tmp_path).accuracy)
        audit = Audit(project.database, editor)
        for _ in range(10):
            audit.answer(max(int(truth.codes[audit.asking]), SW))
    assert classifier.evaluate(tmp_path).figures["samples"] == 10


def test_two_models_are_scored_on_the_same_samples(run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    project = labeler.new_project(tmp_path / "project", folder)
    labeler.import_labels(project, truth.labels_path)
    theirs = classifier.classify(project, model="spectrum").iloc[:100]
    labeler.paint(project, theirs.index[0], int(truth.epoch[100]), None)
    labeler.write_labels(project, theirs)
    both = "--model", "compact", "--model", "spectrum"
    status, out, _ = run("evaluate", project, *both, "-o", tmp_path / "both.json")
    assert (status, "MSH precision" in out) == (0, True)
    first, second = json.loads((tmp_path / "both.json").read_text())
    assert first["samples"] == second["samples"] == np.count_nonzero(truth.codes[100:] >= 0)
    assert "agreement with it" in repr(classifier.evaluate(project, model="compact"))


def test_no_training_uses_a_reserved_day(run, real_data, tmp_path):
    project = labeler.new_project(tmp_path, real_data / "passes")
    labeler.paint(project, "2017-01-01", "2020-01-01", "MSH")
    assert "no day is reserved" in run("evaluate", project, "--reserved")[2]
    assert "2018-12-10, 2019-01-05" in run("reserve", project, "5 Jan 2019", "2018-12-10")[1]
    assert labeler.reserve_days(project, "2019-01-05", release=True) == ["2018-12-10"]
    with Project(project) as opened:
        [(timeline, codes)] = project_labels(opened)
    days = set(utc.days(timeline.samples.epoch[codes >= 0]).astype(str))
    assert {"2017-12-14", "2019-01-05"} <= days
    assert "2018-12-10" not in days


def test_training_on_accepted_labels_is_called_agreement(run, predicted_pass, tmp_path):
    project = labeler.new_project(tmp_path / "project", predicted_pass[0])
    classifier.accept(project)
    status, out, _ = run(
        "train", project, "-o", tmp_path / "m.keras", "--epochs", 1, "--arch", "spectrum"
    )
    assert (status, "agreement with that earlier model" in out) == (0, True)
    assert "accuracy " not in out
