import numpy as np
import pytest
from pypdf import PdfReader
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit

from app.window.timeline.panel_track import PanelTrack
from app.window.timeline.scale_dialog import ScaleDialog
from app.window.widgets import theme
from labeler import utc
from labeler.archive.burst import burst_records
from labeler.classes import UNLABELLED

DEFAULT = ["field", "ions", "fluctuation", "cone", "speed", "probabilities"]
RIGHT = Qt.MouseButton.RightButton


def shown(person):
    person.wait()
    person.window.plots.grab()
    return {t.spec.name: t for t in person.window.plots.tracks if isinstance(t, PanelTrack)}


def pick(person, panel, title):
    """An entry of the menu that a right click opens."""
    point = shown(person)[panel].geometry().center()
    person.drag_between(point, point, button=RIGHT)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == title)
    person.qtbot.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center()
    )


def type_limits(person, **texts):
    [dialog] = [each for each in person.window.findChildren(ScaleDialog) if each.isVisible()]
    for name, pair in texts.items():
        for box, text in zip(dialog.boxes[name], pair, strict=True):
            box.setText(text)
    person.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    return dialog.error.text() if dialog.isVisible() else ""


def test_panels_are_set_with_the_mouse_and_remembered(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    panels, span = shown(person), person.session.viewport.span
    assert list(panels) == DEFAULT
    pick(person, "cone", "Hide")
    pick(person, "ions", "Ion beta")
    pick(person, "speed", "Log scale")
    pick(person, "field", "Limits…")
    assert type_limits(person, limits=("−20", "3e1")) == ""
    axis = QPointF(20, shown(person)["speed"].geometry().center().y())
    person.drag_between(axis, QPointF(20, 12))
    gap = shown(person)["field"].geometry().bottomLeft() + QPointF(200, 2)
    person.drag_between(gap, gap + QPointF(0, 40))
    assert panels["field"].geometry().bottom() == pytest.approx(gap.y() + 38, abs=2)
    assert (person.session.editor.codes == UNLABELLED).all()
    assert person.session.viewport.span == span

    def seen(person):
        return [(n, t.size().height(), t.scale_shown) for n, t in shown(person).items()]

    before = seen(person)
    assert list(shown(person)) == ["speed", "field", "ions", "fluctuation", "beta", "probabilities"]
    assert (before[0][2].log, before[1][2].bottom, before[1][2].top) == (True, -20, 30)
    person.window.close()
    person = open_window(predicted_pass[0])
    assert seen(person) == before
    pick(person, "ions", "Reset the panels")
    assert list(shown(person)) == DEFAULT


def test_a_right_drag_pans_and_opens_no_menu(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    start = person.session.viewport.start
    person.drag(300, 100, button=RIGHT)
    assert person.session.viewport.start > start
    assert QApplication.activePopupWidget() is None


def test_bad_limits_are_refused_and_the_colour_range_shows(open_window, predicted_pass):
    person = open_window(predicted_pass[0])

    def colours():
        point = person.point(200)
        image = person.window.plots.grab().toImage()
        return {image.pixelColor(int(point.x()), int(point.y()) + y).name() for y in range(-40, 40)}

    assert len(colours()) > 5
    pick(person, "ions", "Limits and colours…")
    assert "Type a number" in type_limits(person, limits=("1,5", "100"))
    assert "above the lower" in type_limits(person, limits=("100", "100"))
    assert "above zero" in type_limits(person, limits=("0", "100"))
    assert "must be numbers" in type_limits(person, limits=("1", "nan"))
    assert "between 1e2" in type_limits(person, limits=("5", "3e4"), colour_limits=("1", "1e5"))
    assert type_limits(person, colour_limits=("1e9", "1e10")) == ""
    assert colours() <= {"#440154", "#3a3a42"}


@pytest.mark.parametrize("text", ["[{", '[{"name": "gone"}]', "7"])
def test_damaged_settings_give_the_default_panels(open_window, predicted_pass, text):
    theme.settings().setValue("panels", text)
    assert list(shown(open_window(predicted_pass[0]))) == DEFAULT


def test_an_empty_panel_shrinks_and_a_hidden_one_holds_nothing(open_window, real_data):
    person = open_window(real_data / "passes" / "2019-01-05")
    person.press("Shift+N")
    panels = shown(person)
    assert panels["density"].size().height() < 20 < panels["speed"].size().height()
    heights = [track.size().height() for track in panels.values()]
    person.session.viewport.pan(utc.DAY)
    assert [track.size().height() for track in shown(person).values()] == heights
    person.press("Shift+N")
    assert set(panels["speed"].panel_data.curves) == {"field", "fluctuation", "cone", "speed"}


def test_the_position_stands_under_the_times(open_window, real_data):
    person = open_window(*(real_data / folder / "2017-12-14" for folder in ("passes", "located")))
    shown(person)
    axis, texts = person.window.plots.tracks[-1], person.window.plots.frame.ticks.texts
    assert axis.positions[texts.index("22:00")] == "10.5, 11.8, 5.2"


def test_burst_data_show_their_own_cadence_when_zoomed_in(open_window, real_data):
    person = open_window(*(real_data / "archive").rglob("mms1*brst*20201119*"))
    view, start = person.session.viewport, utc.parse("2020-11-19 23:36:10")
    view.show(start, start + 9 * utc.SECOND)
    panels, frame = shown(person), person.window.plots.frame
    records = burst_records(person.session.timeline, *view.span)
    speeds = np.linalg.norm(records.moments[:, 1:4], axis=1)
    at_column = speeds[np.searchsorted(records.epoch, frame.middles, side="right") - 1]
    assert len(records.epoch) >= 60
    assert (panels["speed"].envelope(frame)[0][:, 0] == at_column).mean() > 0.99
    assert [remark.short for remark in panels["speed"].remarks] == ["Computed"]
    image, y = person.window.plots.grab().toImage(), int(panels["ions"].y()) + 45
    assert len({image.pixel(x, y) for x in range(100, 600)}) > 10
    view.show(start - utc.HOUR, start + utc.HOUR)
    assert [remark.short for remark in shown(person)["ions"].remarks] == []


def test_the_figure_has_the_panels_on_screen(open_window, predicted_pass, tmp_path):
    person = open_window(predicted_pass[0])
    pick(person, "cone", "Hide")
    pick(person, "ions", "Temperature")
    pick(person, "temperature", "Limits…")
    type_limits(person, limits=("777", "779"))
    person.choose("Save a figure…")
    dialog = person.window.findChild(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(tmp_path / "view.pdf"))
    dialog.accept()
    person.wait()
    text = PdfReader(tmp_path / "view.pdf").pages[0].extract_text()
    assert ("778" in text, "Cone" in text, "|V|" in text) == (True, False, True)


def test_another_spacecraft_never_shows_the_last_one_s_curves(open_window, real_data):
    person = open_window(*(real_data / "archive").rglob("*brst*20151016*.cdf"))
    data, seen = shown(person)["speed"].panel_data, []
    assert data.burst
    person.session.timeline_changed.connect(lambda: seen.append((dict(data.curves), data.burst)))
    person.press("Shift+S")
    person.wait()
    assert (person.session.probe, seen[0]) == (2, ({}, None))
    assert shown(person)["speed"].envelope(person.window.plots.frame)


def test_a_long_remark_is_shown_whole_on_a_laptop(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.window.resize(1366, 740)
    person.wait()
    person.session.status_message.emit(text := "word " * 36)
    person.qtbot.wait(20)
    [label] = [each for each in person.window.status.findChildren(QLabel) if each.text() == text]
    assert label.width() >= label.sizeHint().width() > 1000


def test_on_a_laptop_the_timeline_keeps_most_of_the_width_beside_any_view(
    open_window, predicted_pass
):
    person = open_window(predicted_pass[0])
    window = person.window
    window.resize(1366, 740)
    seen = set()
    for key in ("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1"):
        person.press(key)
        heights = {name: track.size().height() for name, track in shown(person).items()}
        seen.add(window.side.current_view)
        assert (window.width(), window.height()) == (1366, 740)
        assert window.plots.width() >= 0.6 * 1366
        assert max(heights, key=heights.get) == "ions"
    assert len(seen) == 4
    assert window.menus.toolbar.sizeHint().width() <= 1366
