import numpy as np
import pytest
from PyQt6.QtWidgets import QApplication

from classifier.models.catalogue import model_names
from labeler import utc
from labeler.classes import SW, UNLABELLED
from labeler.labels.intervals import Origin
from labeler.review.spots import Reason


def at_work(person):
    person.review = person.window.review.state
    person.parts = person.window.review
    person.wait()
    return person


@pytest.fixture
def person(open_window, predicted_pass):
    return at_work(open_window(predicted_pass[0]))


def press(person, *keys):
    for key in keys:
        person.press(key)
        person.wait()


def test_accepting_leaves_painted_labels_and_is_one_step(person):
    session = person.session
    session.viewport.select(session.samples.span(slice(10, 20)))
    press(person, "4")
    session.viewport.go_to(int(session.samples.centre[30]))
    press(person, "A")
    segment = person.parts.accepting.track.segment_at(session.viewport.cursor)
    assert np.flatnonzero(session.editor.codes != UNLABELLED).tolist() == [*range(segment.stop)]
    press(person, "Ctrl+Shift+A")
    assert 0.8 < np.mean(session.editor.codes != UNLABELLED) < 1
    press(person, "Ctrl+0", "Shift+A")
    differs = session.editor.codes != person.review.proposals.codes
    assert np.flatnonzero(differs).tolist() == [*range(10, 20)]
    kept = {model.sha256 for model in session.project.models.all()}
    used = np.unique(session.predictions.model)
    assert kept == {session.predictions.models[index].sha256 for index in used}
    assert model_names(session.project) == model_names()
    press(person, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert np.count_nonzero(session.editor.codes != UNLABELLED) == 10


def test_return_and_space_still_work_in_the_time_box(person):
    press(person, "Space", "G")
    person.type("2017-11-16 02:30")
    press(person, "Return")
    assert person.session.viewport.cursor == utc.parse("2017-11-16 02:30")
    assert not person.session.project.history.undoable


def test_the_brush_snaps_when_asked_to(person):
    edge = person.session.samples.nearest(person.window.crossings.state.search.found[0].time)
    person.zoom_to(0, 600)
    person.choose("Snap the brush to changes")
    person.drag(edge - 30, edge + 4)
    assert abs(np.flatnonzero(person.session.editor.codes == SW)[-1] + 1 - edge) <= 2


def test_a_note_is_written_shown_as_text_and_undone(person, qtbot):
    session = person.session
    session.viewport.select(span := session.samples.span(slice(5, 50)))
    press(person, "N")
    qtbot.waitUntil(lambda: QApplication.activeWindow() not in (None, person.window))
    person.type("<b>odd</b> foot")
    press(person, "Return")
    [note] = session.project.notes.within(1)
    assert ((note.start, note.stop), note.text) == (span, "<b>odd</b> foot")
    assert person.track("Notes").notes == [note]
    person.choose("Undo")
    assert not person.parts.notes.table.rows


def test_the_audit_counts_answers_and_hands_errors_to_the_pages(person, qtbot):
    press(person, "Ctrl+0", "Shift+A")
    person.choose(title := "Audit the accepted labels…")
    dialog, editor = person.window.views[title], person.session.editor
    qtbot.waitUntil(dialog.isActiveWindow)
    for _ in range(9):
        person.press(str(editor.codes[dialog.audit.asking] % 5 + 1))
    missed = dialog.audit.asking
    person.press("1" if editor.codes[missed] != SW else "3")
    assert "Error rate 10.0% (95% confidence: 1.8% to 40.4%)" in dialog.result_line.text()
    assert (editor.origins() == Origin.ACCEPTED).all()
    dialog.to_pages.click()
    person.wait()
    assert person.review.spots["start"][
        person.review.spots["reason"] == Reason.COMPARED
    ].tolist() == [person.session.samples.epoch[missed]]
