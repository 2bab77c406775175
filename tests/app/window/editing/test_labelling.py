import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QPointF, Qt

from classifier.simulator import write_pass
from labeler import utc
from labeler.classes import IF, MSH, MSP, SW, UNLABELLED
from labeler.project.project import Project


@pytest.fixture
def person(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.zoom_to(0, 200)
    return person


def stored(person):
    """The labels as another reader finds them on disk."""
    with Project(person.session.project.folder) as project:
        return project.labels.at(1, person.session.samples.centre)[0]


def expect(person, *segments):
    wanted = np.full(len(person.session.samples), UNLABELLED)
    for first, last, code in segments:
        wanted[first : last + 1] = code
    assert stored(person).tolist() == wanted.tolist()
    assert person.session.editor.codes.tolist() == wanted.tolist()


@pytest.mark.parametrize("track", ["Magnetic field", "Ion spectrogram", "Probabilities", "Labels"])
def test_dragging_on_any_panel_brushes(person, track):
    person.press("3")
    person.drag(80, 20, track)
    expect(person, (20, 80, MSH))


def test_erase_undo_and_redo(person):
    person.drag(10, 90)
    person.press("0")
    person.drag(30, 40)
    expect(person, (10, 29, SW), (41, 90, SW))
    person.press("Ctrl+Z")
    expect(person, (10, 90, SW))
    person.press("Ctrl+Z")
    expect(person)
    person.press("Ctrl+Y", "Ctrl+Y")
    expect(person, (10, 29, SW), (41, 90, SW))


def test_a_shared_edge_moves_both_neighbours(person):
    person.drag(10, 49)
    person.press("2")
    person.drag(50, 90)
    half = (person.point(50) - person.point(49)) / 2
    person.drag_between(person.point(50, "Labels") - half, person.point(70, "Labels") - half)
    expect(person, (10, 69, SW), (70, 90, IF))


def test_a_click_relabels_on_the_label_track_only(person):
    person.drag(10, 49)
    person.press("4")
    person.click(30)
    expect(person, (10, 49, SW))
    person.click(30, "Labels")
    expect(person, (10, 49, MSP))


def test_the_brush_and_the_fill_stop_at_the_edge_of_the_screen(person):
    person.drag_between(person.point(150), person.point(150) + QPointF(5000, 0))
    expect(person, (150, 199, SW))
    person.zoom_to(20, 60)
    person.press("2", "F")
    person.click(30)
    expect(person, (20, 59, IF), (150, 199, SW))


def test_a_gap_stays_unlabelled(person):
    samples = person.session.samples
    after = int(np.flatnonzero(samples.after_gap)[1])
    person.zoom_to(after - 30, after + 30)
    person.drag(after - 10, after + 10)
    rows = person.session.project.labels.intervals(1)
    assert rows["stop"][0] == samples.stop[after - 1]
    assert rows["start"][1] == samples.epoch[after]


def test_labelling_needs_no_mouse(person):
    count = int(np.flatnonzero(person.session.samples.after_gap)[1])
    person.press("Home", "M", "Right", "Right", "Right", "M")
    person.press("Right", "M", "G")
    person.type(utc.show(person.session.samples.centre[count - 1]))
    person.press("Return", "3")
    expect(person, (0, 3, SW), (4, count - 1, MSH))
    person.press("Ctrl+0", "Home", "Right", "E", "2", "R")
    expect(person, (0, 0, SW), (1, count - 1, IF))
    person.press("Shift+Right", "Shift+Right", "Del")
    expect(person, (0, 0, SW), (4, count - 1, IF))


def test_a_selection_changes_nothing_until_a_class_is_pressed(person):
    person.drag(10, 20, keys=Qt.KeyboardModifier.ShiftModifier)
    expect(person)
    person.press("4")
    expect(person, (10, 20, MSP))
    assert person.session.selected is None


def test_the_mouse_leaves_a_selection_made_with_the_keys_alone(person):
    person.click(50)
    person.press("Shift+Left", "Shift+Left", "Shift+Left")
    person.mouse(QEvent.Type.MouseMove, person.point(150), Qt.MouseButton.NoButton)
    assert person.session.selected == slice(47, 51)
    person.press("Shift+Right", "3")
    expect(person, (48, 50, MSH))


def test_history_and_place_survive_a_restart(person, open_window):
    person.drag(10, 20)
    person.drag(40, 50)
    person.press("Ctrl+Z")
    view = person.session.viewport.span, person.session.viewport.anchor
    person.window.close()
    person = open_window()
    assert (person.session.viewport.span, person.session.viewport.anchor) == view
    expect(person, (10, 20, SW))
    person.press("Ctrl+Y")
    expect(person, (10, 20, SW), (40, 50, SW))


@pytest.mark.parametrize("moment", ["released at once", "released later", "pressed while loading"])
def test_a_change_of_spacecraft_cancels_a_drag(open_window, tmp_path, moment):
    for probe in (1, 2):
        write_pass(tmp_path / f"mms{probe}", probe=probe, minutes=10, products=["dis-moms"])
    person = open_window(tmp_path)
    person.press("Shift+S")
    person.wait()  # Both have been read, so the next change shows its samples at once.
    start, stop = person.point(5), person.point(40)
    if moment == "pressed while loading":
        person.press("Shift+S")
    person.mouse(QEvent.Type.MouseButtonPress, start)
    person.mouse(QEvent.Type.MouseMove, stop)
    if moment != "pressed while loading":
        person.press("Shift+S")
    if moment != "released at once":
        person.wait()
    person.mouse(QEvent.Type.MouseButtonRelease, stop)
    person.wait()
    assert person.session.probe == 1
    assert not person.session.project.labels.probes
    person.drag(5, 40)
    assert (person.session.editor.codes == SW).sum() == 36
