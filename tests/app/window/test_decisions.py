"""What a person decided stays put, and nothing happens unseen."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from app.window.exchange.exporting import ExportDialog
from classifier.simulator import write_pass
from labeler.classes import MSH, MSP, UNLABELLED
from labeler.crossings.records import Verdict
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin
from labeler.project.notes import Note
from labeler.project.project import Project
from labeler.review.spots import Reason


@pytest.fixture
def person(open_window, predicted_pass):
    return open_window(predicted_pass[0])


def press(person, *keys):
    for key in keys:
        person.press(key)
        person.wait()


def crossings(person):
    return [(c.time, c.kind, c.verdict) for c in person.window.crossings.state.search.found]


def test_a_stroke_removes_only_the_crossing_under_it_and_says_so(person):
    session, messages = person.session, []
    press(person, "Home", "K", *["C"] * len(crossings(person)))
    before = crossings(person)
    assert {verdict for *_, verdict in before} == {Verdict.CONFIRMED}
    session.status_message.connect(messages.append)
    edge = session.samples.nearest(before[0][0])
    session.viewport.select(session.samples.span(slice(edge - 5, edge + 5)))
    press(person, "2")
    assert "removing 1 reviewed crossing" in messages[-1]
    assert [each for each in crossings(person) if each[2] is Verdict.CONFIRMED] == before[1:]
    press(person, "Ctrl+Z")
    assert crossings(person) == before


def test_agreeing_with_the_model_changes_no_proposal_or_crossing(person):
    review = person.window.review.state
    before, proposed = crossings(person), review.proposals.codes.copy()
    press(person, "Space", "Return")
    assert person.session.editor.checked().all()
    np.testing.assert_array_equal(review.proposals.codes, proposed)
    assert crossings(person) == before


def test_the_models_side_of_a_comparison_keeps_the_model_as_its_source(person, qtbot):
    editor, part = person.session.editor, slice(10, 20)
    editor.paint(part, MSP, "Paint")
    person.choose("Compare tracks…")
    person.wait()
    person.window.views["Compare tracks…"].review.click()
    person.window.activateWindow()
    qtbot.waitUntil(person.window.isActiveWindow)
    person.wait()
    press(person, "Space", "J")
    assert person.window.review.state.spots[0]["reason"] == Reason.COMPARED
    press(person, "O")
    np.testing.assert_array_equal(editor.codes[part], person.session.predictions.codes[part])
    assert (editor.origins(part) == Origin.ACCEPTED).all()
    assert editor.checked(part).all()


def test_only_the_data_shown_are_trained_on_and_exported(open_window, predicted_pass, tmp_path):
    write_pass(earlier := tmp_path / "earlier", probe=2, minutes=10, products=["dis-moms"])
    person = open_window(earlier)
    person.session.editor.paint(slice(0, 100), MSH, "Paint")
    person.window.close()
    person = open_window(predicted_pass[0])
    assert person.session.project.labels.probes == [2]
    person.choose("Train…")
    dialog = person.window.views["Train…"]
    assert dialog.labelled.text() == "Nothing is labelled here"
    dialog.train.click()
    assert "nothing to learn from" in person.warning()
    person.session.editor.paint(slice(0, 10), MSP, "Paint")
    person.choose("Export…")
    export = person.window.findChild(ExportDialog)
    export.path.edit.setText(str(out := tmp_path / "out.csv"))
    export.buttons.buttons()[0].click()
    person.wait()
    assert {n: rows["code"].tolist() for n, rows in read_labels(out).intervals.items()} == {
        1: [MSP]
    }


def test_a_deleted_note_returns_after_a_restart(person, open_window, predicted_pass):
    session, notes = person.session, person.window.review.notes
    session.editor.paint(slice(0, 10), MSH, "Paint")
    note = Note(1, *session.samples.span(slice(5, 50)), "Foot")
    session.project.notes.replace(replace(note, text=""), note, "Write a note")
    notes.table.selectRow(0)
    notes.delete.click()
    assert not notes.table.rows
    person.window.close()
    person = open_window(predicted_pass[0])
    press(person, "Ctrl+Z")
    assert [each.text for each in person.track("Notes").notes] == ["Foot"]
    assert (person.session.editor.codes[:10] == MSH).all()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot rename an open project")
def test_renaming_the_open_project_is_named_as_the_cause(open_window, predicted_pass, tmp_path):
    Project.create(folder := tmp_path / "project", [predicted_pass[0]]).close()
    person = open_window(folder)
    folder.rename(tmp_path / "renamed")
    person.session.viewport.select(person.session.samples.span(slice(10, 20)))
    with person.qtbot.captureExceptions() as raised:
        person.press("3")
    assert "moved, renamed or deleted" in str(raised[0][1])
    assert (person.session.editor.codes == UNLABELLED).all()


def test_predicting_data_that_have_moved_names_the_cause(open_window, tmp_path):
    write_pass(data := tmp_path / "data", minutes=10, products=["dis-moms"])
    person = open_window(data)
    data.rename(tmp_path / "moved")
    person.press("P")
    assert "If the data have moved" in person.warning()
