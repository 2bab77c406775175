import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QImage
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDoubleSpinBox, QFileDialog

from app.window.analysis.displayed_sample import QUANTITIES
from app.window.analysis.distribution import PICTURES
from app.window.state.jobs import Job
from app.window.widgets import theme
from labeler import utc
from labeler.analysis import sample_map
from labeler.classes import MSH, MSP, SW, UNLABELLED

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def person(open_window, predicted_pass):
    return open_window(predicted_pass[0])


def analysis_of(person):
    return person.window.analysis


def view(person, keys):
    person.press(keys)
    person.wait()
    return analysis_of(person).show(analysis_of(person).dock.showing)


def visit(person, sample):
    person.session.viewport.go_to(int(person.session.samples.centre[sample]))
    person.wait()


def within(truth, code):
    samples = np.flatnonzero(truth.codes == code)
    return int(samples[len(samples) // 4])


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return pg.functions.ndarray_from_qimage(image).view(np.uint32).copy()


def drag(widget, *points):
    QTest.mousePress(widget, LEFT, pos=points[0].toPoint())
    for point in points[1:]:
        QTest.mouseMove(widget, point.toPoint())
    QTest.mouseRelease(widget, LEFT, pos=points[-1].toPoint())


def test_no_view_is_imported_with_the_window():
    code = "import sys, app.window.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = (
        "matplotlib",
        "keras",
        "labeler.figures",
        "labeler.analysis.pca",
        "classifier.explanation.saliency",
    )
    assert [name for name in loaded if name.startswith(heavy) or name.endswith(".dock")] == []


def test_every_picture_of_every_quantity_draws_without_opengl_on_a_small_dark_screen(
    open_window, predicted_pass, monkeypatch, qapp
):
    monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    theme.set_dark(True)
    person = open_window(predicted_pass[0])
    person.window.resize(1366, 740)
    visit(person, within(predicted_pass[1], SW))
    shown = view(person, "Ctrl+1")
    person.press("D")
    visit(person, within(predicted_pass[1], MSH))
    seen = set()
    for picture, quantity in ((p, q) for p in PICTURES for q in QUANTITIES):
        shown.picture.setCurrentText(picture)
        shown.quantity.setCurrentText(quantity)
        person.wait()
        for panel in filter(lambda each: each.isVisible(), (shown.current, shown.pinned)):
            image = pixels(panel)[30:]
            assert len(np.unique(image)) > 50
            seen.add(image.tobytes())
    assert len(seen) == 3 * (2 * 4 + 1)
    assert "OpenGL" in shown.pinned.volume.no_opengl
    assert shown.pinned.displayed.flow_km_s[0] < shown.current.displayed.flow_km_s[0] < 0
    for keys in ("Ctrl+3", "Ctrl+4"):
        view(person, keys)
    assert person.window.size().width() == 1366
    assert person.window.minimumSizeHint().height() <= 740
    person.press("Ctrl+4")
    assert not analysis_of(person).dock.isVisible()


def test_quitting_with_the_panel_open_keeps_the_width_of_the_lists(
    person, open_window, predicted_pass
):
    before = person.window.split.sizes()[1]
    view(person, "Ctrl+4")
    assert person.window.split.sizes()[1] < before
    person.window.close()
    assert open_window(predicted_pass[0]).window.split.sizes()[1] == before


def test_a_selection_is_averaged_and_played_round(person, qtbot):
    person.window.labelling.select(slice(10, 14))
    person.press("Shift+D")
    person.wait()
    mean = analysis_of(person).show("Distribution").current.displayed
    assert mean.title.endswith("mean of 4 samples")
    assert mean.ions.spectra().flux[0] == pytest.approx(
        person.session.timeline.flux[10:14].mean(0), rel=1e-3
    )
    visit(person, 12)
    played = []
    person.session.viewport.cursor_changed.connect(
        lambda: played.append(person.session.cursor_sample)
    )
    person.press(">")
    qtbot.waitUntil(lambda: len(played) >= 3)
    person.press(">")
    assert played[:3] == [13, 10, 11]
    assert not analysis_of(person).player.direction


def test_real_burst_records_flags_and_what_is_missing(open_window, real_data):
    person = open_window(*(real_data / "archive").rglob("*_2020111*.cdf"))
    visit(person, 3)
    shown = view(person, ".")
    numbers = []
    for key in "..,":
        person.press(key)
        person.wait()
        numbers.append(int(shown.current.displayed.title.split()[-3]))
    assert np.diff(numbers).tolist() == [1, -1]
    assert 91 <= numbers[0] <= 120
    visit(person, 40)
    assert shown.current.notice.startswith("No burst record at the cursor")
    person.press("Ctrl+5", "Ctrl+6")
    person.window.plots.grab()
    time = int(person.session.samples.centre[3])
    assert person.track("FPI flags").describe(time) == "dis-dist bit 1: saturation"
    assert person.track("Burst").describe(time) == "Burst files cover this time"


def test_views_say_what_a_subset_lacks(open_window, real_data):
    person = open_window(real_data / "passes" / "2019-01-05")
    visit(person, 100)
    assert view(person, "Ctrl+1").only_spectra
    assert "No position" in view(person, "Ctrl+3").plot.notice
    found = view(person, "Ctrl+2")
    assert len(found.scatter.live.samples) == len(person.session.samples)
    found.compare("Log distributions")
    person.wait()
    assert "no dis-dist files" in found.scatter.notice


def test_a_short_burst_has_too_few_distributions_for_a_map(person, monkeypatch):
    timeline = person.session.timeline
    short = replace(timeline, dist_file=timeline.dist_file[:4])
    few = sample_map.distribution_map(short)
    monkeypatch.setattr(sample_map, "cached_distribution_map", lambda _: few)
    found = view(person, "Ctrl+2")
    person.wait()
    found.up.setCurrentText("PC8")
    assert "too few samples" in found.scatter.notice


def test_the_map_is_linked_both_ways_and_its_lasso_labels_in_one_step(person, predicted_pass):
    session, truth = person.session, predicted_pass[1]
    found = view(person, "Ctrl+2")
    scatter = found.scatter
    assert found.components.axes.shape[1] == 32 * 16 * 32
    places = scatter.live.places
    outlier = int(places[0].argmax())
    QTest.mouseClick(scatter, LEFT, pos=scatter.axes.point(*places[:, outlier]).toPoint())
    assert np.abs(places[:, session.cursor_sample] - places[:, outlier]).max() < np.ptp(places) / 50
    before = pixels(scatter)
    visit(person, within(truth, SW))
    assert (pixels(scatter) != before).any()

    middle = scatter.axes.point(*np.median(places[:, truth.codes == MSP], axis=1))
    corners = [middle + QPointF(x, y) for x, y in ((-25, -25), (25, -25), (25, 25), (-25, 25))]
    timeline_before = pixels(person.window.plots)
    apart = np.maximum(
        abs(scatter.axes.x(places[0]) - middle.x()), abs(scatter.axes.y(places[1]) - middle.y())
    )
    drag(scatter, *corners)
    mask = analysis_of(person).highlight.mask
    assert 20 < (apart < 23).sum() == mask[apart < 23].sum()
    assert not mask[apart > 27].any()
    assert (pixels(person.window.plots) != timeline_before).any()
    person.press("Shift+L")
    assert mask[session.cursor_sample]
    person.press("4", "L")
    assert ((session.editor.codes == MSP) == mask).all()
    person.press("Ctrl+Z")
    assert (session.editor.codes == UNLABELLED).all()

    found.details.click()
    person.wait()
    assert found.component_view.volume.picture
    found.compare("Embeddings of compact")
    visit(person, within(truth, MSH))
    person.press("I")
    person.wait()
    nearest = found.similar.found.topLevelItem(0)
    found.similar.found.setCurrentItem(nearest)
    assert truth.codes[session.cursor_sample] == MSH
    assert abs(session.cursor_sample - within(truth, MSH)) > 110


def test_a_click_on_the_orbit_goes_to_that_time(person):
    plot, session = view(person, "Ctrl+3").plot, person.session
    position = session.timeline.field.position_re(session.samples.centre)
    assert np.array_equal(plot.live.places, position[:, :2].T)
    assert plot.marks["bow_shock"].shape[1] >= 3
    assert plot.marks["magnetopause"].shape[1] >= 3
    QTest.mouseClick(plot, LEFT, pos=plot.axes.point(*position[-1, :2]).toPoint() + QPoint(0, 1))
    assert np.linalg.norm(position[session.cursor_sample] - position[-1]) < 0.3
    assert session.viewport.anchor == session.viewport.cursor


def test_return_in_the_orbits_boxes_sets_the_wind_and_accepts_no_proposal(person):
    orbit = view(person, "Ctrl+3")
    person.press("Space")
    nose = orbit.plot.boundaries()[0][0].max()
    (box := orbit.findChild(QDoubleSpinBox)).setFocus()
    box.selectAll()
    person.type("9")
    person.press("Return")
    assert orbit.plot.boundaries()[0][0].max() == pytest.approx(
        nose * (9 / 2.3) ** (-1 / 6.6), 0.01
    )
    assert (person.session.editor.codes == UNLABELLED).all()


def test_statistics_follow_edits_and_pick_samples_out(person):
    shown, session = view(person, "Ctrl+4"), person.session
    person.window.labelling.paint(slice(0, 40), SW)
    person.wait()
    row = shown.table.topLevelItem(1)
    assert [row.text(column) for column in (0, 1, 4, 5)] == ["SW", "40", "40", "0"]
    shown.copy()
    assert QApplication.clipboard().text().splitlines()[1].startswith("2017-11\tSW\t40\t0.050\t")
    QTest.mouseClick(shown.table.viewport(), LEFT, pos=shown.table.visualItemRect(row).center())
    assert np.flatnonzero(analysis_of(person).highlight.mask).tolist() == list(range(40))
    density = shown.histograms.axes(1)
    drag(shown.histograms, density.point(0.5, 0.5), density.point(29.5, 0.5))
    assert (analysis_of(person).highlight.mask == (session.timeline.moments[:, 0] < 10**0.5)).all()
    person.press("Esc")
    assert analysis_of(person).highlight.mask is None


def test_the_explanation_follows_the_cursor_in_one_process(person, predicted_pass, qtbot):
    analysis, processes = analysis_of(person), set()
    person.press("W")
    for code, token in ((SW, "SW"), (MSH, "MSH")):
        visit(person, within(predicted_pass[1], code))
        qtbot.waitUntil(lambda: analysis.why.explanation is not None, timeout=120_000)
        assert analysis.pane.caption.text().startswith(f"'compact' gives {token}")
        assert len(analysis.pane.volume.marks) >= len(analysis.why.explanation.blocks) > 0
        processes |= {job.process.processId() for job in analysis.why.findChildren(Job)}
    assert len(processes) == 1
    marked = pixels(analysis.pane.volume)
    person.press("W")
    assert not analysis.pane.volume.marks
    assert (pixels(analysis.pane.volume) != marked).any()


def test_the_view_is_saved_as_a_figure(person, tmp_path):
    person.session.viewport.show(utc.parse("2017-11-16 02:10"), utc.parse("2017-11-16 02:40"))
    person.window.labelling.paint(slice(200, 240), SW)
    person.press("Ctrl+P")
    dialog = person.window.findChild(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "view.svg"))
    dialog.reject()
    person.wait()
    drawn = (tmp_path / "view.svg").read_text("utf-8")
    assert "2017-11-16 02:10:00 to 02:40:00" in drawn
    assert ">Labels<" in drawn
