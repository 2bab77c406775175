import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox, QProgressBar, QPushButton

from app.window.exchange.exporting import ExportDialog
from app.window.exchange.importing import ImportDialog
from app.window.review.state import Review
from labeler import utc
from labeler.classes import MSH, SW, UNLABELLED
from labeler.exchange.reading import read_labels
from labeler.project.project import Project
from labeler.review.queue import Reason


@pytest.fixture
def person(open_window, predicted_pass):
    """With the first 100 samples painted as sheath, which they are not."""
    person = open_window(predicted_pass[0])
    person.session.editor.paint(slice(0, 100), MSH, "Paint")
    return person


@pytest.fixture
def queued(monkeypatch):
    handed, hand_over = [], Review.queue_disagreements

    def watched(review, *arguments):
        handed.append(arguments)
        hand_over(review, *arguments)

    monkeypatch.setattr(Review, "queue_disagreements", watched)
    return handed


def focused(person, kind):
    """With no window manager, nothing gives a new dialog the keyboard."""

    def shown():
        return [w for w in QApplication.topLevelWidgets() if isinstance(w, kind) and w.isVisible()]

    person.qtbot.waitUntil(lambda: bool(shown()))
    (dialog := shown()[0]).activateWindow()
    person.qtbot.waitUntil(dialog.isActiveWindow)
    return dialog


def finish(person):
    person.press("Return")
    person.wait()
    focused(person, type(person.window))


def previewed(person, entry, path):
    person.choose(entry)
    dialog = focused(person, ImportDialog)
    person.type(str(path))
    person.press("Return")
    person.qtbot.waitUntil(lambda: dialog.message.text() != "Reading…", timeout=60_000)
    return dialog


def test_export_from_the_keyboard_asks_before_replacing(person, tmp_path):
    (out := tmp_path / "out.csv").write_text("mine")
    person.press("Ctrl+E")
    dialog = focused(person, ExportDialog)
    assert dialog.path.edit.text().endswith("_v01.cdf")
    person.type(str(out))
    assert dialog.format.currentText() == "Intervals as CSV"
    person.press("Return")
    focused(person, QMessageBox)
    person.press("Return")
    person.wait()
    assert out.read_text() == "mine"
    focused(person, ExportDialog)
    person.press("Return")
    QTest.mouseClick(focused(person, QMessageBox).buttons()[0], Qt.MouseButton.LeftButton)
    person.wait()
    [row] = read_labels(out).intervals[1].tolist()
    assert row[:3] == (*person.session.samples.span(slice(0, 100)), MSH)


def test_import_previews_and_is_one_step(person, predicted_pass):
    session, truth = person.session, predicted_pass[1]
    before = session.editor.codes.copy()
    dialog = previewed(person, "Import…", truth.labels_path)
    assert "7.5 min painted" in dialog.message.text()
    assert dialog.conflicts.topLevelItem(0).text(3).startswith("MSH")
    np.testing.assert_array_equal(session.editor.codes, before)
    assert all(bar.maximum() for bar in person.window.statusBar().findChildren(QProgressBar))
    finish(person)
    np.testing.assert_array_equal(person.track("Labels").codes, truth.codes)
    person.press("Ctrl+Z")
    np.testing.assert_array_equal(session.editor.codes, before)
    session.editor.paint(slice(0, 1), SW, "Paint")
    with Project(session.project.folder) as stored:
        np.testing.assert_array_equal(
            stored.labels.at(1, session.samples.centre)[0], session.editor.codes
        )


def test_a_bad_file_is_explained_and_a_timetable_asks_for_its_class(person, tmp_path):
    start, stop = map(utc.iso, person.session.samples.span(slice(200, 300)))
    (path := tmp_path / "list.csv").write_text(f"start,stop\n{start},<b>soon</b>\n")
    dialog = previewed(person, "Import…", path)
    assert "line 2: '<b>soon</b>' is not a time" in dialog.message.text()
    path.write_text(f"start,stop\n{start},{stop}\n")
    person.press("Return")
    person.qtbot.waitUntil(dialog.label.hasFocus, timeout=60_000)
    person.press("Down", "Return")
    person.qtbot.waitUntil(lambda: dialog.button.text() == "Import", timeout=60_000)
    assert "SW 7.5 min" in dialog.message.text()
    person.press("Esc")
    person.wait()
    assert (person.session.editor.codes[100:] == UNLABELLED).all()


def test_a_reference_track_is_shown_compared_kept_and_removed(
    person, open_window, predicted_pass, queued
):
    truth = predicted_pass[1]
    name = truth.labels_path.stem
    previewed(person, "Import…", truth.labels_path).mode.setCurrentIndex(2)
    finish(person)
    person.window.close()
    person = open_window(predicted_pass[0])
    np.testing.assert_array_equal(person.track(name).codes, truth.codes)
    person.choose("Compare tracks…")
    person.wait()
    dialog = person.window.views["Compare tracks…"]
    assert dialog.matrix.item(2, 0).text() == str((truth.codes[:100] == SW).sum())
    dialog.review.click()
    [(track, rows)] = queued
    assert (track, rows["start"][0], rows["code"][0]) == (name, truth.epoch[0], SW)
    person.choose("Reference tracks…")
    buttons = person.window.views["Reference tracks…"].findChildren(QPushButton)
    next(button for button in buttons if button.text() == "&Remove").click()
    assert name not in [track.title for track in person.window.plots.tracks]
    person.choose("Undo")
    np.testing.assert_array_equal(person.track(name).codes, truth.codes)


def test_a_merge_leaves_conflicts_for_the_queue(person, predicted_pass, queued):
    truth = predicted_pass[1]
    previewed(person, "Merge a colleague's labels…", truth.labels_path)
    finish(person)
    codes = person.session.editor.codes
    assert (codes[:100] == MSH).all()
    np.testing.assert_array_equal(codes[100:], truth.codes[100:])
    [(track, _)] = queued
    np.testing.assert_array_equal(person.track(track).codes[:100], truth.codes[:100])
    person.press("Space")
    assert person.window.review.card.isVisible()
    person.press("Ctrl+Z")
    person.wait()
    assert not person.window.review.card.isVisible()
    assert (person.session.editor.codes[100:] == UNLABELLED).all()
    assert track not in [each.title for each in person.window.plots.tracks]
    assert Reason.COMPARED not in person.window.review.state.items["reason"]
