import shutil
import subprocess
import sys

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest

from classifier.simulator import write_pass
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.classes import MSP, SW, UNK, UNLABELLED
from labeler.labels.intervals import Origin, Provenance, covering, intervals
from labeler.review.pages import framed
from labeler.review.spots import Reason

DAYS = "2017-11-16", "2017-11-17", "2017-11-19"


@pytest.fixture(scope="module")
def three_passes(tmp_path_factory):
    """An hour on each of three days, and so three pages. Their folder and a cache of them."""
    data, home = tmp_path_factory.mktemp("days"), tmp_path_factory.mktemp("cached")
    for day in DAYS:
        write_pass(data, start=utc.parse(f"{day} 02:00"), products=["dis-moms"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MMS_LABELER_HOME", str(home))
        command = [sys.executable, "-m", "app", "classify", data, "-o", home / "out.csv"]
        subprocess.run(command, check=True)
        load_timeline(scan([data]), 1)
    return data, home / "cache"


@pytest.fixture
def person(open_window, three_passes, home):
    shutil.copytree(three_passes[1], home / "cache")
    person = open_window(three_passes[0])
    person.parts = person.window.review
    person.remarks = []
    person.session.status_message.connect(person.remarks.append)
    press(person, "Ctrl+0")
    return person


def press(person, *keys):
    for key in keys:
        person.press(key)
        person.wait()


def counter(person):
    return person.parts.pages.counter.text()


def page(person):
    return person.session.samples.within(*person.parts.controller.page)


def test_return_checks_page_after_page_and_undo_comes_back(person):
    editor, proposed = person.session.editor, person.parts.state.proposals.codes
    press(person, "Return")
    assert not editor.checked().any()
    press(person, "Space", "5")
    assert counter(person) == "Page 1 of 3"
    first = page(person)
    person.drag(20, 30)
    press(person, "Return")
    assert counter(person) == "Page 2 of 3"
    assert np.flatnonzero(editor.checked()).tolist() == [*range(first.stop)]
    assert np.flatnonzero(editor.codes[first] != proposed[first]).tolist() == [*range(20, 31)]
    press(person, "Space", "Return")
    assert counter(person) == "Page 2 of 3", "the page that was passed over comes again"
    press(person, "Return")
    assert counter(person) == "All checked"
    assert editor.checked().all()
    assert np.count_nonzero(editor.origins() == Origin.PAINTED) == 11
    for number in (2, 3, 1):
        press(person, "Ctrl+Z")
        assert counter(person) == f"Page {number} of 3"
    assert np.count_nonzero(editor.codes != UNLABELLED) == 11


def test_quick_returns_each_check_one_page(person):
    person.press("Space", "Return", "Return", "Return", "Return")
    assert person.session.editor.checked().all()
    assert person.session.project.history.head == 3


def test_nothing_is_checked_unseen(person):
    view, controller = person.session.viewport, person.parts.controller
    for leave in ("Ctrl+0", "End"):
        press(person, "Ctrl+0", "Space", leave, "Return")
        assert view.span == framed(*controller.page)
        assert not person.session.editor.checked().any()


def test_the_review_is_limited_and_ordered_by_doubt(person):
    pages, controller = person.parts.pages, person.parts.controller
    person.session.viewport.go_to(utc.parse(f"{DAYS[1]} 02:30"))
    pages.limit.activated.emit(2)
    assert counter(person) == "Page 1 of 1"
    press(person, "Return")
    checked = person.session.samples.epoch[person.session.editor.checked()]
    assert {str(day) for day in utc.days(checked)} == {DAYS[1]}
    assert "within the limit" in person.remarks[-1]
    pages.limit.activated.emit(0)
    wrong = covering(person.session.samples, slice(-300, None), SW)
    person.session.editor.write(wrong, [Provenance(Origin.IMPORTED)], "Import")
    person.wait()
    pages.order.activated.emit(1)
    press(person, "Space")
    assert controller.number == controller.pages["doubt"].argmax() == 2
    press(person, "Space", "Shift+Space")
    assert controller.number == 2


def test_disagreements_are_spots_to_take_or_to_keep(person):
    session, review = person.session, person.parts.state
    press(person, "Space", "Return", "Return", "Return")
    first = session.samples.nearest(utc.parse(f"{DAYS[1]} 02:01"))
    epoch = session.samples.epoch[first:]
    review.mark_disagreements("Ada", intervals(epoch[[0, 20]], epoch[[3, 25]], UNK))
    person.wait()
    assert review.spots["reason"].tolist() == [Reason.COMPARED] * 2
    press(person, "Space", "J")
    assert person.remarks[-1].startswith("Spot 1 of 2. Ada says UNK")
    press(person, "O", "J", "J", "Return")
    assert session.editor.codes[first : first + 25].tolist() == [UNK] * 3 + [SW] * 22
    assert session.project.labels.provenance[session.editor.provenance_id[first]].source == "Ada"
    assert (person.remarks[-1], len(review.spots)) == ("No disagreement is left", 0)
    press(person, "Ctrl+Z")
    assert (counter(person), len(review.spots)) == ("Page 2 of 3", 1)


def test_a_stroke_leaves_no_sliver_of_the_proposal_that_it_mends(person):
    codes, editor = person.parts.state.proposals.codes, person.session.editor
    edge = np.flatnonzero(codes != codes[0])[0]
    middle = int(person.session.samples.centre[edge])
    person.session.viewport.show(middle - 4 * utc.HOUR, middle + 4 * utc.HOUR)
    press(person, "4")
    person.drag(10, edge - 4)
    assert np.flatnonzero(editor.codes == MSP)[-1] == edge - 1


def test_the_month_sheet_has_a_row_a_day_and_opens_pages(person):
    press(person, "Space", "Return", "Ctrl+D")
    sheet = person.window.views["Month sheet"]
    assert [utc.show(start)[:10] for start in sheet.rows.starts] == [*DAYS]
    assert "3 days of SIMULATED data, 33% checked" in sheet.summary.text()
    row = sheet.rows.row_rect(2)
    place = QPoint(round(row.left() + row.width() * 2.5 / 24), round(row.top()) + 10)
    picture = sheet.rows.grab().toImage()
    assert picture.pixel(place) != picture.pixel(place + QPoint(200, 0))
    QTest.mouseClick(sheet.rows, Qt.MouseButton.LeftButton, pos=place)
    assert counter(person) == "Page 3 of 3"


def test_teaching_is_previewed_dropped_applied_and_undone(person):
    session, review, teaching = person.session, person.parts.state, person.parts.teaching
    proposed = review.proposals.codes.copy()
    press(person, "Ctrl+L")
    assert not teaching.preview
    session.editor.paint(slice(0, 100), MSP, "Paint")
    labels = session.editor.codes.copy()
    for apply in (False, True):
        person.choose("Learn from my corrections…")
        person.wait()
        np.testing.assert_array_equal(review.proposals.codes, proposed)
        preview, shown = teaching.preview, person.track("If applied").codes
        changes = np.count_nonzero((shown != proposed)[100:])
        assert f", {changes:,} would change" in preview.summary.text()
        assert "SW → MSP" in preview.summary.text()
        preview.accept() if apply else preview.reject()
        person.wait()
        np.testing.assert_array_equal(review.proposals.codes, shown if apply else proposed)
    np.testing.assert_array_equal(session.editor.codes, labels)
    person.choose("Undo")
    person.wait()
    np.testing.assert_array_equal(review.proposals.codes, proposed)


def test_the_view_is_predicted_unasked_and_only_once(open_window, three_passes):
    person = open_window(three_passes[0], predict_unasked=True)
    session, started = person.session, []
    assert (session.predictions.model[session.visible] >= 0).all()
    session.jobs.started.connect(started.append)
    press(person, "Space", "Return")
    assert session.editor.checked().any()
    assert not started


def test_a_prediction_that_is_cancelled_does_not_start_again(open_window, three_passes):
    person = open_window(three_passes[0])
    person.choose("Predict the view and the next pages automatically")
    person.qtbot.waitUntil(lambda: bool(person.session.jobs.named("predict")))
    press(person, "Ctrl+.", "+")
    assert (person.session.predictions.model < 0).all()


def test_paging_by_stretches_never_skips_data(person):
    session, view = person.session, person.session.viewport
    for key in "][":
        start = utc.parse(f"{DAYS[1]} 02:05")
        view.show(start, start + 5 * utc.MINUTE)
        seen = np.zeros(len(session.samples), bool)
        seen[
            slice(0, session.visible.stop) if key == "]" else slice(session.visible.start, None)
        ] = True
        for _ in range(6):
            person.press(key)
            seen[session.visible] = True
        assert seen.all()
