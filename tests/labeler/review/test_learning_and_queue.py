import re
from dataclasses import replace

import numpy as np
import pytest

from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNLABELLED, RegionClass
from labeler.labels.intervals import INTERVAL, Origin, intervals
from labeler.predictions.predictions import ModelId
from labeler.predictions.proposals import propose
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project
from labeler.review.assessment import Assessor
from labeler.review.audit import Audit, Tally
from labeler.review.progress import by_day
from labeler.review.queue import Reason
from labeler.review.refit import with_layers
from tests.made_up import MODEL, acceptor, painted, predicted, samples_of, spelled

STORM, SHEET = 4, 5
KINDS = np.tile(spelled(*((kind, 300) for kind in (SW, STORM, IF, MSH, MSP, SHEET))), 4)
"""The storm's wind is SW, and the sheet is MSP, but each looks like nothing else."""
TRUTH = np.array([SW, IF, MSH, MSP, SW, MSP], np.int8)[KINDS]
SAID = np.array([SW, IF, MSH, MSP, IF, MSP], np.int8)[KINDS]
COUNT, SAMPLES = len(KINDS), samples_of(len(KINDS))
EMBEDDING = 4 * np.eye(6, 12)[KINDS] + np.random.default_rng(0).normal(0, 0.3, (COUNT, 12))
IN_THE_STORM = slice(350, 450)


@pytest.fixture(scope="module")
def assessor():
    return Assessor(SAMPLES, predicted(SAID, 0.999, EMBEDDING))


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path) as made:
        yield made


def learned(assessor, marks):
    return assessor.proposals(assessor.learn(marks))


def queue(assessor, marks, compared=None):
    compared = np.empty(0, INTERVAL) if compared is None else compared
    return assessor.queue(learned(assessor, marks), marks, compared)


def spans(items, reason):
    parts = (SAMPLES.within(i["start"], i["stop"]) for i in items if i["reason"] == reason)
    return sorted((part.start, part.stop) for part in parts)


def marks_in(project):
    return project.review.snapshot(project.labels, 1).on(SAMPLES)


def test_one_correction_mends_its_like_and_nothing_else(assessor):
    marks = painted(COUNT, (IN_THE_STORM, SW))
    assert (assessor.proposals({}).codes == SAID).all()
    codes = learned(assessor, marks).codes
    assert np.mean(codes[KINDS == STORM] == SW) > 0.95
    assert np.mean((codes == TRUTH)[KINDS != STORM]) > 0.995


def test_correcting_near_misses_leaves_the_sure_verdicts_beside_them():
    predictions = predicted(SAID, 0.999, EMBEDDING)
    misses = [slice(first + 100, first + 130) for first in range(0, COUNT, 1800)]
    for part in misses:
        predictions.probability[part] = [0.7, 0.3, 0, 0]
    marks = painted(COUNT, *((part, IF) for part in misses))
    codes = learned(Assessor(SAMPLES, predictions), marks).codes
    assert np.mean(codes[marks.checked] == IF) > 0.9
    assert np.mean(codes[(KINDS == SW) & ~marks.checked] == SW) > 0.99


def test_only_painted_and_confirmed_labels_teach(assessor):
    marks = painted(COUNT, (IN_THE_STORM, SW))
    in_bulk = replace(marks, checked=marks.bulk_accepted, bulk_accepted=marks.checked)
    assert not assessor.learn(in_bulk)


def test_a_class_that_the_model_lacks_is_learned():
    classes = (*DEFAULT_CLASSES, RegionClass(7, "PS", "Plasma sheet", "#000000", "6", MSP))
    assessor = Assessor(SAMPLES, predicted(SAID, 0.999, EMBEDDING, classes))
    codes = learned(assessor, painted(COUNT, (slice(1550, 1700), 7))).codes
    assert np.mean(codes[KINDS == SHEET] == 7) > 0.95
    assert 7 not in codes[KINDS != SHEET]


def test_a_correction_does_not_reach_another_models_samples(assessor):
    later = np.arange(COUNT) >= COUNT // 2
    models = MODEL, ModelId("other", "cd" * 32)
    both = Assessor(SAMPLES, replace(assessor.predictions, models=models, model=later.astype("i1")))
    codes = learned(both, painted(COUNT, (IN_THE_STORM, SW))).codes
    assert (codes[later] == SAID[later]).all()
    assert (codes[2150:2350] == SW).all()


def test_accepted_labels_name_a_layer_that_can_be_run_again(assessor, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    editor.paint(IN_THE_STORM, SW, "Paint")
    project.layers.apply(assessor.learn(marks_in(project)), "Learn")
    acceptor(project, editor, assessor.proposals(project.layers.applied())).accept(
        slice(None), "All"
    )
    assert (editor.origins(IN_THE_STORM) == Origin.PAINTED).all()
    source = project.labels.provenance[editor.provenance_id[0]].source
    sha256 = re.fullmatch(rf"refit (\w+) of {re.escape(str(MODEL))}", source)[1]
    [layer] = [content for name, content in project.layers.all().items() if name.startswith(sha256)]
    again = propose(SAMPLES, with_layers(assessor.predictions, {MODEL.sha256: layer})).codes
    assert (again == editor.codes).all()
    assert (again != SAID).sum() > 1000


def test_confirmed_labels_stay_under_a_bulk_accept_and_undo_reopens_them(assessor, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    acceptor(project, editor, assessor.proposals({})).confirm(slice(0, 50), "Yes")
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


def test_errors_that_the_model_is_sure_of_come_up_among_the_first_items(assessor):
    first = queue(assessor, painted(COUNT))[:5]
    assert set(first["reason"]) == {Reason.TYPICAL}
    assert {kind for span in spans(first, Reason.TYPICAL) for kind in KINDS[slice(*span)]} == {
        *KINDS
    }


def test_the_queue_lists_boundaries_doubt_novelty_slips_and_other_tracks():
    predictions = predicted(spelled((SW, 3000), (MSH, COUNT - 3000)))
    predictions.probability[1000:1100] = [0.6, 0.4, 0, 0]
    predictions.novelty[[*range(2000, 2010), *range(2012, 2020), 2500]] = 2
    marks = painted(
        COUNT, (slice(4000, 4100), MSH), (slice(4050, 4051), MSP), (slice(5000, 5040), SW)
    )
    compared = intervals(SAMPLES.epoch[[6000]], SAMPLES.epoch[[6010]], IF)
    items = queue(Assessor(SAMPLES, predictions), marks, compared)
    assert spans(items, Reason.BOUNDARY) == [(2997, 3003)]
    [(first, stop)] = spans(items, Reason.DOUBTFUL)
    assert 985 < first <= 1000
    assert 1100 <= stop < 1115
    assert spans(items, Reason.NOVEL) == [(2000, 2020)]
    assert spans(items, Reason.DISAGREEMENT) == [(4050, 4051), (5000, 5040)]
    assert spans(items, Reason.COMPARED) == [(6000, 6010)]
    assert (np.diff(items["worth"]) <= 0).all()
    [day] = by_day(SAMPLES, marks, items)
    assert day.tolist()[2:] == (COUNT, 140, 140, len(items))


def test_a_span_with_several_reasons_is_listed_once_at_its_best_rank():
    codes = spelled((SW, 1250), (IF, 300), (SW, COUNT - 1550))
    predictions = predicted(codes, embedding=EMBEDDING[np.where(codes == IF, 600, 0)])
    predictions.probability[1250:1550] = [0.2, 0.8, 0, 0]
    items = queue(Assessor(SAMPLES, predictions), painted(COUNT))
    [item] = items[(items["code"] == IF) & (items["reason"] != Reason.BOUNDARY)]
    assert item["reason"] == Reason.DOUBTFUL
    assert item["worth"] > 300 * 0.2, "a spot check is worth more than its doubt alone"
    assert (np.diff(items["worth"]) <= 0).all()


def test_conceding_a_learned_slip_names_the_bare_model(assessor, project):
    editor, slip = LabelEditor(project.labels, 1, SAMPLES), slice(950, 1150)
    editor.paint(slip, SW, "Paint")
    proposals = learned(assessor, marks_in(project))
    acceptor(project, editor, proposals).concede(slip, MSH, np.ones(200, bool), "Take MSH")
    assert (editor.codes[slip] == MSH).all()
    assert {project.labels.provenance[n].source for n in editor.provenance_id[slip]} == {str(MODEL)}


def test_a_slip_stays_in_the_queue_although_the_refit_learned_it(assessor):
    marks = painted(COUNT, (slice(950, 1150), SW))
    assert (learned(assessor, marks).codes[950:1150] == SW).all()
    assert spans(queue(assessor, marks), Reason.DISAGREEMENT) == [(950, 1150)]


def test_the_audit_estimates_the_error_rate_of_accepted_labels(assessor, project):
    editor = LabelEditor(project.labels, 1, SAMPLES)
    editor.paint(slice(0, 300), SW, "Paint")
    acceptor(project, editor, assessor.proposals({})).accept(slice(0, 3600), "Half")
    audit = Audit(project.database, editor)
    with project.database.transaction():
        for _ in range(300):
            assert 300 <= audit.asking < 3600
            audit.answer(int(TRUTH[audit.asking]))
    low, high = audit.tally.interval
    assert low < 600 / 3300 < high < low + 0.1
    editor.paint(slice(300, 600), SW, "Mend what the audit met")
    assert Audit(project.database, editor).tally == audit.tally
    acceptor(project, editor, assessor.proposals({})).accept(slice(None), "All")
    assert Audit(project.database, editor).tally.answered < 10


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    for wrong, answered in ((0, 75), (3, 100), (20, 20)):
        expected = binomtest(wrong, answered).proportion_ci(method="wilson")
        assert Tally(answered, wrong, 0).interval == pytest.approx(expected, abs=1e-6)
