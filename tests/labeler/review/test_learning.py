import re
from dataclasses import replace

import numpy as np
import pytest

from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNLABELLED, RegionClass
from labeler.labels.intervals import Origin
from labeler.predictions.predictions import ModelId
from labeler.predictions.proposals import propose
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.review.assessment import Assessor, Basis
from labeler.review.audit import Audit, Tally
from labeler.review.refit import with_layers
from tests.made_up import MODEL, acceptor, painted, predicted, samples_of, spelled, timeline_of

STORM, SHEET = 4, 5
KINDS = np.tile(spelled(*((kind, 300) for kind in (SW, STORM, IF, MSH, MSP, SHEET))), 4)
"""The storm's wind is SW, and the sheet is MSP, but each looks like nothing else."""
TRUTH = np.array([SW, IF, MSH, MSP, SW, MSP], np.int8)[KINDS]
SAID = np.array([SW, IF, MSH, MSP, IF, MSP], np.int8)[KINDS]
COUNT, SAMPLES = len(KINDS), samples_of(len(KINDS))
EMBEDDING = 4 * np.eye(6, 12)[KINDS] + np.random.default_rng(0).normal(0, 0.3, (COUNT, 12))
NOWHERE = np.zeros(COUNT, bool)
IN_THE_STORM = slice(350, 450)


@pytest.fixture(scope="module")
def predictions():
    return predicted(SAID, 0.999, EMBEDDING)


def lesson(predictions, marks, reserved=NOWHERE):
    return Assessor(timeline_of(SAMPLES)).learn(Basis(predictions), marks, reserved)


def proposals(predictions, layers=None):
    return propose(SAMPLES, with_layers(predictions, layers or {}))


def learned(predictions, marks):
    return proposals(predictions, lesson(predictions, marks).layers)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path) as made:
        yield made


def marks_in(project):
    return project.review.snapshot(project.labels, 1).on(SAMPLES)


def test_one_correction_mends_its_like_and_nothing_else(predictions):
    marks = painted(COUNT, (IN_THE_STORM, SW))
    assert (proposals(predictions).codes == SAID).all()
    codes = learned(predictions, marks).codes
    assert np.mean(codes[KINDS == STORM] == SW) > 0.95
    assert np.mean((codes == TRUTH)[KINDS != STORM]) > 0.995


def test_a_lesson_tells_where_unchecked_proposals_would_change(predictions):
    taught = lesson(predictions, painted(COUNT, (IN_THE_STORM, SW)))
    places = taught.places(SAMPLES)
    assert not taught.changed[IN_THE_STORM].any()
    assert places["count"].sum() == taught.changed.sum() > 1000
    assert places[0].tolist()[2:] == (300, IF, SW)
    assert taught.unchecked == COUNT - 100


def test_only_checked_labels_off_the_reserved_days_teach(predictions):
    marks = painted(COUNT, (IN_THE_STORM, SW))
    in_bulk = replace(marks, checked=NOWHERE, bulk_accepted=marks.checked)
    assert not lesson(predictions, in_bulk).layers
    assert not lesson(predictions, marks, reserved=np.arange(COUNT) < 1000).layers


def test_correcting_near_misses_leaves_the_sure_verdicts_beside_them():
    predictions = predicted(SAID, 0.999, EMBEDDING)
    misses = [slice(first + 100, first + 130) for first in range(0, COUNT, 1800)]
    for part in misses:
        predictions.probability[part] = [0.7, 0.3, 0, 0]
    marks = painted(COUNT, *((part, IF) for part in misses))
    codes = learned(predictions, marks).codes
    assert np.mean(codes[marks.checked] == IF) > 0.9
    assert np.mean(codes[(KINDS == SW) & ~marks.checked] == SW) > 0.99


def test_a_class_that_the_model_lacks_is_learned():
    classes = (*DEFAULT_CLASSES, RegionClass(7, "PS", "Plasma sheet", "#000000", "6", MSP))
    predictions = predicted(SAID, 0.999, EMBEDDING, classes)
    codes = learned(predictions, painted(COUNT, (slice(1550, 1700), 7))).codes
    assert np.mean(codes[KINDS == SHEET] == 7) > 0.95
    assert 7 not in codes[KINDS != SHEET]


def test_a_correction_does_not_reach_another_models_samples(predictions):
    later = np.arange(COUNT) >= COUNT // 2
    models = MODEL, ModelId("other", "cd" * 32)
    both = replace(predictions, models=models, model=later.astype("i1"))
    codes = learned(both, painted(COUNT, (IN_THE_STORM, SW))).codes
    assert (codes[later] == SAID[later]).all()
    assert (codes[2150:2350] == SW).all()


def test_accepted_labels_name_a_layer_that_can_be_run_again(predictions, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    editor.paint(IN_THE_STORM, SW, "Paint")
    project.layers.apply(lesson(predictions, marks_in(project)).layers, "Learn")
    acceptor(project, editor, proposals(predictions, project.layers.applied())).accept(
        slice(None), "All"
    )
    assert (editor.origins(IN_THE_STORM) == Origin.PAINTED).all()
    source = project.labels.provenance[editor.provenance_id[0]].source
    sha256 = re.fullmatch(rf"refit (\w+) of {re.escape(str(MODEL))}", source)[1]
    [layer] = [content for name, content in project.layers.all().items() if name.startswith(sha256)]
    again = propose(SAMPLES, with_layers(predictions, {MODEL.sha256: layer})).codes
    assert (again == editor.codes).all()
    assert (again != SAID).sum() > 1000


def test_confirmed_labels_stay_under_a_bulk_accept_and_undo_reopens_them(predictions, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    acceptor(project, editor, proposals(predictions)).check(slice(0, 50), "Yes")
    other = propose(SAMPLES, predicted(np.full(COUNT, MSH)))
    acceptor(project, editor, other).accept(slice(0, 100), "Accept")
    assert editor.codes[:101].tolist() == [SW] * 50 + [MSH] * 50 + [UNLABELLED]
    assert np.flatnonzero(marks_in(project).checked).tolist() == list(range(50))
    project.history.undo(), project.history.undo()
    assert not marks_in(project).checked.any()


def test_only_what_is_confident_is_accepted_as_such(project):
    predictions = predicted(np.full(COUNT, SW))
    predictions.probability[100:200] = [0.6, 0.4, 0, 0]
    predictions.novelty[500:510] = 3
    editor = LabelEditor(project.labels, 1, SAMPLES)
    proposals = propose(SAMPLES, predictions)
    acceptor(project, editor, proposals).accept(slice(None), "Accept", only_confident=True)
    left = set(np.flatnonzero(editor.codes == UNLABELLED))
    assert {*range(100, 200), *range(500, 510)} <= left <= {*range(85, 215), *range(500, 510)}


def test_conceding_a_learned_slip_names_the_bare_model(predictions, project):
    editor, slip = LabelEditor(project.labels, 1, SAMPLES), slice(950, 1150)
    editor.paint(slip, SW, "Paint")
    proposals = learned(predictions, marks_in(project))
    acceptor(project, editor, proposals).concede(slip, MSH, "Take MSH")
    assert (editor.codes[slip] == MSH).all()
    assert {project.labels.provenance[n].source for n in editor.provenance_id[slip]} == {str(MODEL)}


def test_the_audit_estimates_the_error_rate_of_accepted_labels(predictions, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    editor.paint(slice(0, 300), SW, "Paint")
    acceptor(project, editor, proposals(predictions)).accept(slice(0, 3600), "Half")
    audit = Audit(project.database, editor)
    with project.database.transaction():
        for _ in range(300):
            assert 300 <= audit.asking < 3600
            audit.answer(int(TRUTH[audit.asking]))
    low, high = audit.tally.interval
    assert low < 600 / 3300 < high < low + 0.1
    editor.paint(slice(300, 600), SW, "Mend what the audit met")
    assert Audit(project.database, editor).tally == audit.tally
    acceptor(project, editor, proposals(predictions)).accept(slice(None), "All")
    assert Audit(project.database, editor).tally.answered < 10


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    for wrong, answered in ((0, 75), (3, 100), (20, 20)):
        expected = binomtest(wrong, answered).proportion_ci(method="wilson")
        assert Tally(answered, wrong, 0).interval == pytest.approx(expected, abs=1e-6)


def test_a_rare_error_is_not_learned(predictions):
    assert not lesson(
        predictions, painted(COUNT, (slice(350, 380), SW), (slice(900, 1200), MSH))
    ).layers
