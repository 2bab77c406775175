import os
import shutil
import signal
import threading

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QColor, QFontMetrics, QWheelEvent
from PyQt6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QPushButton

from app.opening import OpenRequest
from app.window.main_window import OPEN_WINDOWS
from app.window.timeline.curves import CurveTrack
from app.window.timeline.overview import Overview
from app.window.timeline.track import LEFT_GUTTER
from app.window.widgets import error_dialogs, theme
from labeler import folders, utc
from labeler.arrays import runs
from labeler.classes import DEFAULT_CLASSES, MSH, SW, UNLABELLED
from labeler.project.project import Project


def colour_at(person, point):
    image = person.window.plots.grab().toImage()
    return image.pixelColor((point * image.devicePixelRatio()).toPoint()).name()


def texts(person):
    return " ".join(x.text() for x in person.window.findChildren(QLabel) if x.isVisible())


def roll(widget, point, notches):
    event = QWheelEvent(
        point, point, QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(widget, event)


def middle_of(truth, code):
    own = np.flatnonzero(truth.codes == code)
    return int(own[len(own) // 2])


def test_simulated_data_say_so_and_get_a_project_of_their_own(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    assert "SIMULATED" in texts(person)
    assert person.window.windowTitle().endswith("(simulated) – MMS Labeler")
    assert person.session.project.folder == folders.data() / "simulated"


def test_files_that_the_cache_lacks_fill_in(open_window, simulated_pass):
    folder, truth = simulated_pass
    person = open_window(folder)
    assert np.array_equal(person.session.samples.epoch, truth.epoch)
    assert person.session.viewport.span == person.session.timeline.extent


def test_typed_times_the_wheel_and_the_keys_move_the_view(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    view = person.session.viewport
    person.press("G")
    person.type("2:10 to 2:20")
    person.press("Return")
    assert [utc.iso(time)[11:] for time in view.span] == ["02:10:00", "02:20:00"]
    sample = person.session.samples.at(view.start + 2 * utc.MINUTE)
    point = person.point(sample)
    roll(person.window.plots.viewport(), point, 3)
    assert view.length < 5 * utc.MINUTE
    assert person.point(sample).x() == pytest.approx(point.x(), abs=0.01)
    person.press("Right", "Right", "Left", *["+"] * 12)
    assert person.session.visible == slice(sample + 1, sample + 2)


def test_the_keys_stop_at_every_edge_of_labels_and_predictions(
    open_window, predicted_pass, monkeypatch
):
    monkeypatch.setattr("labeler.lazy_rows._ROWS_AT_ONCE", 10)
    person = open_window(predicted_pass[0])
    session = person.session
    session.editor.paint(slice(20, 55), MSH, "Paint")
    shown = session.predictions.codes.astype(int)
    shown[20:55] = 99
    edges = runs(shown, session.samples.after_gap)[0].tolist()
    session.viewport.go_to(int(session.samples.centre[0]))
    for key, stops in (("Ctrl+Right", [*edges[1:], len(shown) - 1]), ("Ctrl+Left", edges[::-1])):
        for stop in stops:
            person.press(key)
            assert session.cursor_sample == stop


def test_clock_times_reach_over_midnight(open_window, real_data):
    person = open_window(real_data / "passes" / "2017-12-14")
    view = person.session.viewport
    for typed, start, stop in (
        ("02:20 to 02:30", "15T02:20", "15T02:30"),
        ("23:30 to 00:30", "14T23:30", "15T00:30"),
    ):
        person.press("G")
        person.type(typed)
        person.press("Return")
        assert [utc.iso(time)[8:16] for time in view.span] == [start, stop]


def test_a_time_can_be_typed_where_the_toolbar_has_no_room(open_window, predicted_pass, qtbot):
    person = open_window(predicted_pass[0])
    person.window.resize(900, 600)
    qtbot.waitUntil(lambda: not person.window.navigation.time_box.isVisible())
    person.press("G")
    box = QApplication.activeModalWidget().findChild(QLineEdit)
    qtbot.keyClicks(box, "2:10 to 2:20")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: person.session.viewport.length == 10 * utc.MINUTE)


def test_a_start_alone_shows_the_data_from_there_on(open_window, predicted_pass):
    start = int(predicted_pass[1].epoch[-50])
    session = open_window(predicted_pass[0], view=(start, utc.LATEST)).session
    assert session.viewport.span == (start, session.timeline.extent[1])


def test_every_curve_has_two_ticks_or_more(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.window.resize(1366, 740)
    person.press("Shift+N", "Shift+V", "Shift+T")
    person.wait()
    curves = [track for track in person.window.plots.tracks if isinstance(track, CurveTrack)]
    for code in (SW, MSH):
        person.zoom_to(middle := middle_of(predicted_pass[1], code), middle + 5)
        person.window.plots.grab()
        assert [len(track.ticks) > 1 for track in curves] == [True] * 7


def test_the_wheel_zooms_on_the_overview_too(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    view, overview = person.session.viewport, person.window.findChild(Overview)
    start, stop = view.span
    roll(overview, QPointF(overview.rect().center()), 3)
    assert start < view.start < view.stop < stop


def test_home_and_end_fill_the_view_with_data(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    view, (first, last) = person.session.viewport, person.session.timeline.extent
    person.zoom_to(300, 400)
    person.press("End")
    assert view.stop == pytest.approx(last, abs=utc.SECOND)
    person.press("Home")
    assert view.start == pytest.approx(first, abs=utc.SECOND)


def test_a_typed_time_closes_in_on_data_that_would_be_a_sliver(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.press(*["-"] * 5, "G")
    person.type("2017-11-16 02:30")
    person.press("Return")
    assert person.session.viewport.length < 1.1 * utc.HOUR


def test_axis_labels_fit_their_tracks_on_a_small_screen(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.window.resize(1366, 740)
    person.press("Shift+N", "Shift+V", "Shift+T", "Ctrl+5", "Ctrl+6", "Space")
    person.wait()
    person.window.plots.grab()
    metrics = QFontMetrics(theme.small_font())
    panels = [track for track in person.window.plots.tracks if not track.rows]
    assert len(panels) == 9
    assert max(panels, key=lambda track: track.size().height()).title == "Ion spectrogram"
    for track in panels:
        label = metrics.size(0, track.label)
        ticks = max(metrics.horizontalAdvance(text) for _, text in track.ticks)
        assert label.height() <= track.size().height() + 5
        assert label.width() + ticks + 12 <= LEFT_GUTTER


def test_the_window_goes_before_its_background_work_ends(open_window, predicted_pass):
    window = open_window(predicted_pass[0]).window
    gone, seen = threading.Event(), []
    window.windowHandle().visibleChanged.connect(gone.set)
    window.session.background().submit(lambda: seen.append(gone.wait(5)), print)
    window.close()
    assert seen == [True]


def test_a_one_sample_label_shows_across_a_month(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.window.labelling.paint(slice(100, 101), MSH)
    start = int(person.session.samples.epoch[0])
    person.session.viewport.show(start - 15 * utc.DAY, start + 15 * utc.DAY)
    person.session.viewport.hover(start - 10 * utc.DAY)
    point = person.point(100, "Labels")
    near = {colour_at(person, point + QPointF(shift, 0)) for shift in (-1, 0, 1)}
    assert QColor(DEFAULT_CLASSES[2].colour).name() in near


def pixels(image):
    return np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8).reshape(-1, 4)


def test_the_volume_follows_the_cursor_and_clears_in_a_gap(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    chart, inked = person.window.analysis.distribution.chart, {}
    for code in (SW, MSH):
        person.click(middle_of(predicted_pass[1], code))
        person.wait()
        assert not chart.renderer.failure
        inked[code] = (pixels(chart.panels[0].picture)[:, 3] > 80).mean() * chart.limit_km_s**2
    assert 0 < inked[SW] < inked[MSH] / 1.5
    person.session.viewport.go_to(int(person.session.samples.stretches[1][0]) + utc.SECOND)
    assert chart.notice == "No sample at the cursor"


def test_without_opengl_there_is_a_cut_and_labelling_works(
    open_window, predicted_pass, monkeypatch, qapp
):
    monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    person = open_window(predicted_pass[0])
    person.drag(10, 60)
    person.wait()
    chart = person.window.analysis.distribution.chart
    assert "OpenGL" in chart.renderer.failure
    assert chart.kind == "Velocity cut X–Y"
    assert len(np.unique(pixels(chart.grab().toImage()), axis=0)) > 100
    assert (person.session.editor.codes == SW).sum() == 51


def test_a_model_process_that_dies_is_reported_and_the_window_lives(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.press("P")
    [job] = person.session.jobs.named("predict")
    os.kill(job.process.processId(), signal.SIGKILL)
    assert "Predicting failed: its process was killed" in person.warning()
    person.drag(10, 60)
    assert (person.session.editor.codes == SW).sum() == 51


@pytest.mark.parametrize("folder_stays", [False, True])
def test_predicting_data_that_have_moved_names_their_folder(
    open_window, predicted_pass, tmp_path, folder_stays
):
    data = shutil.copytree(predicted_pass[0], tmp_path / "data")
    person = open_window(data)
    data.rename(tmp_path / "moved")
    if folder_stays:
        data.mkdir()
    person.press("P")
    assert f"no ion files of MMS1 were found in {data}. If the data have moved" in person.warning()


def test_cancel_ends_a_prediction_without_a_complaint(open_window, predicted_pass, qtbot):
    shutil.rmtree(folders.cache() / "predictions")
    person = open_window(predicted_pass[0])
    person.press("P")
    [job] = person.session.jobs.named("predict")
    with qtbot.assertNotEmitted(job.failed), qtbot.waitSignal(job.ended):
        person.press("Ctrl+.")
    person.wait()
    assert (person.session.predictions.model < 0).all()


def test_cancelled_reading_says_how_to_go_on(open_window, predicted_pass, tmp_path):
    (data := tmp_path / "data").mkdir()
    Project.create(tmp_path / "project", [data]).close()
    person = open_window(tmp_path / "project")
    shutil.copytree(predicted_pass[0], data / "new", copy_function=shutil.copy)  # Not cached.
    cancelling = person.session.jobs.started.connect(lambda job: job.cancel())
    person.press("F5")
    person.wait()
    assert "left unread. F5" in texts(person)
    person.session.jobs.started.disconnect(cancelling)
    person.press("F5")
    person.wait()
    assert len(person.session.samples) == len(predicted_pass[1].epoch)


def test_an_edit_that_cannot_be_stored_is_never_shown(open_window, predicted_pass, monkeypatch):
    person = open_window(predicted_pass[0])
    monkeypatch.setattr("sys.excepthook", None)
    error_dialogs.catch_all(None)
    before = colour_at(person, person.point(30, "Labels"))
    person.session.project.database.query("PRAGMA query_only = ON")
    person.drag(10, 60)
    assert "read-only" in person.warning()
    assert (person.session.editor.codes == UNLABELLED).all()
    assert colour_at(person, person.point(30, "Labels")) == before


def test_an_unexpected_error_gets_a_dialog_and_is_logged(
    open_window, monkeypatch, caplog, tmp_path
):
    person = open_window()
    monkeypatch.setattr("sys.excepthook", None)
    error_dialogs.catch_all(tmp_path / "the.log")
    person.window.menus.add("Help", "Fail", lambda: 1 / 0).trigger()
    assert "the.log" in person.warning()
    assert "ZeroDivisionError" in caplog.text


def test_an_empty_launch_offers_ways_in_and_survives_a_wrong_folder(open_window, tmp_path):
    person = open_window()
    assert person.window.welcome.isVisible()
    assert "2010" not in texts(person)
    person.window.open_instead(OpenRequest([tmp_path]))
    assert "No usable MMS" in person.warning()
    [window] = OPEN_WINDOWS
    assert window.isVisible()


def test_an_empty_launch_does_not_hide_later_downloads(open_window, real_data, monkeypatch):
    open_window().window.close()
    monkeypatch.setenv("MMS_DATA_DIR", str(real_data / "passes" / "2019-01-05"))
    assert len(open_window().session.samples)


def test_a_project_whose_data_moved_offers_to_find_them(
    open_window, predicted_pass, tmp_path, monkeypatch
):
    Project.create(tmp_path / "mine", [tmp_path / "gone"]).close()
    person = open_window(tmp_path / "mine")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(predicted_pass[0]))
    person.press("Return")
    buttons = person.window.views["Data folders…"].findChildren(QPushButton)
    next(button for button in buttons if "Add" in button.text()).click()
    person.wait()
    assert (person.session.project.name, person.window.plots.isVisible()) == ("mine", True)


def test_a_spacecraft_without_data_is_not_replaced_in_silence(open_window, predicted_pass):
    assert "no MMS3 data; this is MMS1" in texts(open_window(predicted_pass[0], probe=3))


def test_the_ways_in_can_be_taken_with_the_keys(open_window):
    person = open_window()
    person.press("Tab", "Return")
    assert person.window.views["Download data…"].isVisible()


def test_the_real_archive_opens_with_both_spacecraft_and_its_problems(open_window, real_data):
    person = open_window(real_data / "archive")
    assert (person.session.probes, len(person.session.problems)) == ([1, 2], 3)
    visited = set()
    for _ in range(6):
        person.press("]")
        visited.add(utc.iso(person.session.viewport.cursor)[:10])
    assert {"2017-07-15", "2020-11-19"} <= visited
    person.choose(title := "Files with problems…")
    assert person.window.views[title].text.toPlainText().count(".cdf\n") == 3
    person.choose("Next spacecraft")
    person.wait()
    assert utc.iso(person.session.viewport.cursor)[:10] == "2015-10-16"
    assert person.session.cursor_sample is not None
