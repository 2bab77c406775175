from functools import partial

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox, QProgressBar, QPushButton

import labeler
from app.window.exchange.exporting import ExportDialog
from app.window.exchange.importing import ImportDialog
from app.window.review.state import Review
from labeler import utc
from labeler.classes import MSH, SW, UNLABELLED
from labeler.exchange.reading import read_labels
from labeler.project.project import Project
from labeler.review.spots import Reason


@pytest.fixture
def person(open_window, predicted_pass):
    """With the first 100 samples painted as sheath, which they are not."""
    person = open_window(predicted_pass[0])
    person.session.editor.paint(slice(0, 100), MSH, "Paint")
    return person


@pytest.fixture
def queued(monkeypatch):
    handed, hand_over = [], Review.mark_disagreements

    def watched(review, *arguments):
        handed.append(arguments)
        hand_over(review, *arguments)

    monkeypatch.setattr(Review, "mark_disagreements", watched)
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


def ready(person, dialog):
    person.qtbot.waitUntil(lambda: dialog.button.text() == "Import", timeout=60_000)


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
    bars = partial(person.window.statusBar().findChildren, QProgressBar)
    person.qtbot.waitUntil(lambda: all(bar.maximum() for bar in bars() if bar.isVisible()))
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
    person.press("Down")
    ready(person, dialog)
    assert "SW 7.5 min" in dialog.message.text()
    person.press("Esc")
    person.wait()
    assert (person.session.editor.codes[100:] == UNLABELLED).all()


def test_a_reference_track_is_shown_compared_kept_and_removed(
    person, open_window, predicted_pass, queued
):
    truth = predicted_pass[1]
    name = truth.labels_path.stem
    dialog = previewed(person, "Import…", truth.labels_path)
    dialog.mode.setCurrentIndex(2)
    ready(person, dialog)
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


def test_roles_and_a_time_zone_are_chosen_in_the_preview(person, tmp_path):
    start, stop = person.session.samples.span(slice(200, 300))
    times = ",".join(utc.iso(time + utc.HOUR, 9) for time in (start, stop))
    (path := tmp_path / "list.csv").write_text(f"start (CET),Schluss,Region\n{times},MSH\n")
    dialog = previewed(person, "Import…", path)
    assert "column 2 ('Schluss') could be one of the times" in dialog.message.text()
    assert [box.currentText() for box in dialog.columns.boxes] == ["start", "other", "label"]
    assert dialog.columns.item(1, 2).text() == "MSH"
    QTest.keyClicks(dialog.columns.boxes[1], "sto")
    person.qtbot.waitUntil(dialog.zone.hasFocus, timeout=60_000)
    person.type("+01:00")
    person.press("Return")
    ready(person, dialog)
    finish(person)
    assert np.flatnonzero(person.session.editor.codes[100:] == MSH).tolist() == [*range(100, 200)]


def test_bands_and_markers_show_their_other_columns(person, tmp_path):
    start, stop = person.session.samples.span(slice(200, 300))
    first, last = utc.iso(start, 9), utc.iso(stop, 9)
    lists = {
        "bands": f"start,end,FOM,discussion\n{first},{last},95,Shock",
        "markers": f"time,direction,thBn\n{first},1,71.5",
    }
    for name, text in lists.items():
        (path := tmp_path / f"{name}.csv").write_text(text)
        dialog = previewed(person, "Import…", path)
        if name == "bands":
            dialog.mode.setCurrentIndex(2)
        ready(person, dialog)
        finish(person)
    assert person.track("bands").describe(start + utc.MINUTE) == "bands\nShock\nFOM: 95"
    marker = f"markers\n{utc.show(start)}, towards the Earth\nthBn: 71.5"
    assert person.track("markers").describe(start) == marker
    assert (person.session.editor.codes[100:] == UNLABELLED).all()


def test_a_merge_leaves_conflicts_for_review(person, predicted_pass, queued, tmp_path):
    truth = predicted_pass[1]
    table = labeler.read_labels(truth.labels_path).assign(checked=True)
    labeler.write_labels(path := tmp_path / "checked.csv", table)
    previewed(person, "Merge a colleague's labels…", path)
    finish(person)
    codes = person.session.editor.codes
    assert (codes[:100] == MSH).all()
    np.testing.assert_array_equal(codes[100:], truth.codes[100:])
    [(track, _)] = queued
    np.testing.assert_array_equal(person.track(track).codes[:100], truth.codes[:100])
    person.press("Space")
    assert person.window.review.controller.only_disputes
    person.press("Ctrl+Z")
    person.wait()
    assert not person.window.review.controller.only_disputes
    assert (person.session.editor.codes[100:] == UNLABELLED).all()
    assert track not in [each.title for each in person.window.plots.tracks]
    assert Reason.COMPARED not in person.window.review.state.spots["reason"]
