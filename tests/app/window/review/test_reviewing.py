import numpy as np
import pytest
from PyQt6.QtWidgets import QApplication

from app.window.review.controller import span_of
from classifier.evaluation.evaluation import LEFT_OUT, Use, score
from classifier.models.catalogue import model_names
from classifier.training.label_set import LabelSet
from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.classes import MSP, SW, UNK, UNLABELLED
from labeler.crossings.records import Verdict
from labeler.labels.intervals import Origin, intervals
from labeler.review.queue import Reason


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


def up(person):
    """The samples of the item that is up."""
    return person.session.samples.within(*span_of(person.parts.controller.item))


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


def test_each_key_answers_an_item_and_undo_comes_back_to_it(person):
    editor, view = person.session.editor, person.session.viewport
    person.parts.queue.table.setFocus()
    press(person, "Space")
    first, proposed = up(person), person.review.proposals.codes.copy()
    assert view.start < view.selection[0] < view.selection[1] < view.stop
    assert [picture.shape for _, picture in person.parts.card.glimpses.pictures[1:2]] == [(32, 32)]
    press(person, "Return")
    second = up(person)
    assert (editor.codes[first] == proposed[first]).all()
    press(person, "Space")
    third = up(person)
    press(person, "5")
    assert (editor.codes[third] == UNK).all()
    assert len({part.start for part in (first, second, third, up(person))}) == 4
    for part in (third, second, first):
        press(person, "Ctrl+Z")
        assert up(person) == part
    assert (editor.codes == UNLABELLED).all()
    assert not person.review.marks.skipped.any()
    press(person, "Ctrl+Shift+Z", "Ctrl+Shift+Z")
    assert person.review.marks.skipped[second].all()
    assert (editor.codes[third] == UNLABELLED).all()


def test_items_at_the_ends_of_the_data_are_framed_on_the_data(person):
    walk, view = person.parts.controller, person.session.viewport
    first, last = person.session.timeline.extent
    for item in np.sort(walk.listed, order="start")[[0, -1]]:
        walk.go_to(item)
        assert view.start < item["start"] < item["stop"] < view.stop
        assert max(first - view.start, view.stop - last) < view.length / 20


def test_going_to_a_crossing_closes_the_item(person):
    press(person, "Space", "K")
    assert not person.parts.card.isVisible()
    press(person, "Ctrl+Tab", "Ctrl+Tab", "Ctrl+Tab", "Down")
    assert person.parts.card.isVisible()


def test_going_back_changes_an_answer_which_is_then_not_disputed(person):
    press(person, "Space")
    first = up(person)
    wrong = SW if person.review.proposals.codes[first][0] == MSP else MSP
    press(person, "Return", "Backspace", str(wrong + 1))
    assert (person.session.editor.codes[first] == wrong).all()
    assert up(person) != first
    assert Reason.DISAGREEMENT not in person.review.items["reason"]


def test_the_card_says_what_return_will_do(person):
    card, editor = person.parts.card, person.session.editor
    press(person, "Space")
    first = up(person)
    assert card.accept.text() == f"Accept {card.title.text().split()[0]} (Return)"
    press(person, "Esc", "5")
    person.drag(first.start, first.start + 5)
    person.wait()
    assert card.accept.text() == "Accept the rest (Return)"
    press(person, "Space", "Backspace", "5", "Backspace")
    assert (up(person), card.accept.text()) == (first, "Keep labels (Return)")
    press(person, "Return")
    assert (editor.codes[first] == UNK).all()


def test_a_disagreement_that_is_revisited_names_its_new_label(person):
    person.session.viewport.select(person.session.samples.span(slice(10, 20)))
    press(person, "4")
    person.parts.queue.filter.setCurrentIndex(1 + Reason.DISAGREEMENT)
    press(person, "Space", "3", "Backspace")
    assert "The label is MSH, but the model says SW" in person.parts.card.why.text()


def test_the_queue_runs_out_and_is_remembered(person, open_window, predicted_pass):
    person.parts.queue.filter.setCurrentIndex(1 + Reason.BOUNDARY)
    count = len(person.parts.controller.listed)
    assert count >= 6
    person.press(*["Space"] * (count + 1))
    assert not person.parts.card.isVisible()
    person.window.close()
    items = at_work(open_window(predicted_pass[0])).review.items
    assert items["skipped"][items["reason"] == Reason.BOUNDARY].tolist() == [True] * count


def test_slips_and_other_tracks_are_settled_with_return(person):
    session, samples = person.session, person.session.samples
    session.viewport.select(samples.span(slice(10, 20)))
    press(person, "4")
    person.parts.queue.filter.setCurrentIndex(1 + Reason.DISAGREEMENT)
    press(person, "Space", "Return")
    assert (session.editor.codes[10:20] == SW).all()
    labels, models = LabelSet.of(session.project), session.choice.models
    scored = score(1, samples, session.predictions, labels, models, simulated=True)
    assert scored.left_out == {LEFT_OUT[Use.OWN_PREDICTION]: 10}
    person.review.queue_disagreements(
        "Ada", intervals(samples.epoch[[12]], samples.epoch[[15]], UNK)
    )
    press(person, "Ctrl+0", "Space")
    assert "The label is SW, but Ada says UNK" in person.parts.card.why.text()
    press(person, "Return")
    assert np.flatnonzero(session.editor.codes == UNK).tolist() == [12, 13, 14]
    assert not len(person.parts.controller.listed)


def test_return_settles_the_part_of_a_disagreement_that_was_not_brushed(person):
    session = person.session
    session.viewport.select(session.samples.span(slice(10, 30)))
    press(person, "4")
    person.parts.queue.filter.setCurrentIndex(1 + Reason.DISAGREEMENT)
    press(person, "Space", "Esc", "5")
    person.drag(10, 14)
    press(person, "Return")
    assert session.editor.codes[10:30].tolist() == [UNK] * 5 + [SW] * 15


def test_return_and_space_still_work_in_the_time_box(person):
    press(person, "Space", "G")
    person.type("2017-11-16 02:30")
    press(person, "Return")
    assert person.session.viewport.cursor == utc.parse("2017-11-16 02:30")
    assert not person.session.project.history.undoable


def test_the_brush_snaps_when_asked_to(person):
    edge = person.session.samples.nearest(person.review.search.found[0].time)
    person.zoom_to(0, 600)
    person.choose("Snap the brush to changes")
    person.drag(edge - 30, edge + 4)
    assert abs(np.flatnonzero(person.session.editor.codes == SW)[-1] + 1 - edge) <= 2


def test_verdicts_are_stored_undone_and_survive_labelling(person):
    session, review = person.session, person.review

    def verdicts():
        stored = Searcher().project(session.project)
        assert [c.time for c in stored.found] == [c.time for c in review.search.found]
        return [each.verdict for each in stored.found[:3]]

    press(person, "Home", "K", "C", "X", "T")
    assert verdicts() == [Verdict.CONFIRMED, Verdict.REJECTED, Verdict.TRANSIENT]
    assert len(review.search.crossings) == len(review.search.found) - 2
    press(person, "Ctrl+Z")
    assert session.viewport.cursor == review.search.found[2].time
    exact = session.viewport.cursor + 1_234_567_890
    session.viewport.go_to(exact)
    press(person, "Shift+C", "Ctrl+0", "Shift+A")
    assert verdicts() == [Verdict.CONFIRMED, Verdict.REJECTED, Verdict.CONFIRMED]
    assert review.search.found[2].time == exact
    table = person.window.crossings.tab.table
    table.sortByColumn(0, table.horizontalHeader().sortIndicatorOrder().DescendingOrder)
    table.clicked.emit(table.model().index(0, 0))
    assert session.viewport.cursor == review.search.found[-1].time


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


def test_the_audit_counts_answers_and_hands_errors_to_the_queue(person, qtbot):
    press(person, "Ctrl+0", "Shift+A")
    assert person.review.days["labelled"].tolist() == [len(person.session.samples)]
    person.choose(title := "Audit the accepted labels…")
    dialog, editor = person.window.views[title], person.session.editor
    qtbot.waitUntil(dialog.isActiveWindow)
    for _ in range(9):
        person.press(str(editor.codes[dialog.audit.asking] % 5 + 1))
    missed = dialog.audit.asking
    person.press("1" if editor.codes[missed] != SW else "3")
    assert "Error rate 10.0% (95% confidence: 1.8% to 40.4%)" in dialog.result_line.text()
    assert (editor.origins() == Origin.ACCEPTED).all()
    dialog.to_queue.click()
    person.wait()
    assert person.parts.controller.listed["start"].tolist() == [
        person.session.samples.epoch[missed]
    ]
