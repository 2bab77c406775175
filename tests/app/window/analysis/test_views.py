import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from pypdf import PdfReader
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QImage, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDoubleSpinBox, QFileDialog

from app.window.distribution.picture_chart import PICTURES, SKY, SPECTRUM
from app.window.distribution.scene import Look
from app.window.state.jobs import Job
from app.window.widgets import theme
from labeler import utc
from labeler.analysis import sample_map
from labeler.archive.fpi import IonFile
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
    return analysis_of(person).show(person.window.side.current_view)


def visit(person, sample):
    person.session.viewport.go_to(int(person.session.samples.centre[sample]))
    person.wait()


def within(truth, code):
    samples = np.flatnonzero(truth.codes == code)
    return int(samples[len(samples) // 4])


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return pg.functions.ndarray_from_qimage(image).view(np.uint32).copy()


def point(plot, x, y):
    return plot.vb.mapViewToScene(QPointF(x, y))


def drag(chart, *points, button=LEFT):
    QTest.mousePress(chart.viewport(), button, pos=points[0].toPoint())
    for each in points[1:]:
        QTest.qWait(15)  # pyqtgraph drops moves that follow one another closely.
        QTest.mouseMove(chart.viewport(), each.toPoint())
    QTest.mouseRelease(chart.viewport(), button, pos=points[-1].toPoint())


def roll(chart, notches):
    at, turn = QPointF(chart.rect().center()), QPoint(0, 120 * notches)
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, chart.mapToGlobal(at), QPoint(), turn, *rest, False)
    QApplication.sendEvent(chart.viewport(), event)


def save_for_print(person, path):
    person.press("Ctrl+Shift+P")
    dialog = person.window.findChildren(QFileDialog)[-1]
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    person.window.activateWindow()
    person.qtbot.waitUntil(person.window.isActiveWindow)
    return path


@pytest.fixture
def burst(open_window, real_data):
    """The real bow shock, zoomed out so far that samples are shown and not records."""
    person = open_window(*(real_data / "archive").rglob("*_2020111*.cdf"))
    person.session.viewport.show(utc.parse("2020-11-19 23:20"), utc.parse("2020-11-19 23:50"))
    return person


def test_no_view_is_imported_with_the_window():
    code = "import sys, app.window.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = (
        "matplotlib",
        "keras",
        "labeler.figures.drawing",
        "labeler.analysis.pca",
        "vispy",
        "scipy",
        "classifier.explanation.input_view",
        "classifier.explanation.saliency",
    )
    assert [name for name in loaded if name.startswith(heavy)] == []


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
    for picture in PICTURES:
        for quantity in shown.quantities.actions():
            shown.picture.setCurrentText(picture)
            quantity.trigger()
            person.wait()
            image = pixels(shown.chart)[70:, :-70]
            assert len(np.unique(image)) > 50
            seen.add(image.tobytes())
    # The two volumes give way to two of the flat pictures, under a longer heading.
    assert len(seen) == 3 * len(PICTURES)
    assert "OpenGL" in shown.renderer.failure
    assert shown.pinned.flow_km_s[0] < shown.current.flow_km_s[0] < 0
    for keys in ("Ctrl+2", "Ctrl+3", "Ctrl+4"):
        view(person, keys)
    assert person.window.size().width() == 1366
    assert person.window.minimumSizeHint().height() <= 740
    assert view(person, "Ctrl+4") is shown


def test_the_volume_shows_beam_reflected_ions_and_sheath_where_they_are(burst):
    chart, areas = analysis_of(burst).distribution.chart, []
    for sample in (3, 21, 24):
        visit(burst, sample)
        chart.set_look(Look(turn_deg=0, tilt_deg=90, zoom=chart.shown[0].limit_km_s / 900))
        burst.wait()
        picture = chart.panels[0].picture
        blue, green, red, alpha = pg.functions.ndarray_from_qimage(picture).transpose(2, 0, 1)
        areas.append((alpha > 150).sum())
        # Seen from the north, X is to the right and Y up. The yellow core lies at the flow.
        rows, columns = np.nonzero((red > 200) & (green > 140) & (blue < 110))
        x, y = columns.mean() - picture.width() / 2, picture.height() / 2 - rows.mean()
        flow = chart.shown[0].flow_km_s
        assert np.degrees(np.arctan2(y, -x) - np.arctan2(flow[1], -flow[0])) == pytest.approx(
            0, abs=15
        )
    assert areas[1] > 2 * areas[0]
    assert areas[2] > 3 * areas[0]


def test_the_mouse_turns_the_volume_and_enlarges_a_sky_map(burst):
    visit(burst, 21)
    shown = analysis_of(burst).distribution
    chart, before = shown.chart, pixels(shown.chart)
    drag(chart, QPointF(100, 100), QPointF(130, 100), QPointF(160, 120))
    burst.wait()
    assert (chart.look.turn_deg, chart.look.tilt_deg) == (Look.turn_deg - 30, Look.tilt_deg + 10)
    assert (pixels(chart) != before).any()
    roll(chart, 2)
    assert chart.limit_km_s < 0.8 * chart.shown[0].limit_km_s
    QTest.mouseDClick(chart.viewport(), LEFT)
    assert chart.look == Look()
    shown.picture.setCurrentText(SKY)
    burst.wait()
    fifth_row = point(chart.panels[0].plot, 2 * 375, 4 * 281 + 90)
    QTest.mouseClick(chart.viewport(), LEFT, pos=fifth_row.toPoint())
    assert chart.enlarged == 18
    roll(chart, -1)
    assert chart.enlarged == 17


def test_the_readout_tells_the_field_and_which_moments_are_computed(burst):
    visit(burst, 3)
    _, field, moments, _ = analysis_of(burst).readout.lines()
    assert (field[0], moments[1]) == ("No field data", "computed")
    visit(burst, 40)
    _, field, moments, _ = analysis_of(burst).readout.lines()
    assert re.fullmatch(r"B 22\.\d nT \(1\d\.\d, −\d\.\d, −1\d\.\d\) GSE", field[0])
    assert moments[1] == ""


def test_the_readout_tells_where_context_changed_the_answer(person):
    predictions = person.session.predictions
    changed = predictions.alone.codes != predictions.codes
    for sample in (changed.argmax(), changed.argmin()):
        visit(person, sample)
        assert analysis_of(person).readout.lines()[3][0].startswith("Context") == changed[sample]
    assert changed.any()


def test_every_view_is_saved_for_print_on_white_and_says_if_it_is_simulated(
    person, predicted_pass, tmp_path
):
    theme.set_dark(True)
    visit(person, within(predicted_pass[1], MSH))
    for number, words in enumerate(("MMS1, 2017-11-16", "PC1", "X GSE (Re)", "Density"), 1):
        shown = view(person, f"Ctrl+{number}")
        person.wait()
        before = pixels(shown)
        text = PdfReader(save_for_print(person, tmp_path / "view.pdf")).pages[0].extract_text()
        assert {*words.split(), "SIMULATED"} <= {*text.split()}
        assert "SIMULATED" in save_for_print(person, tmp_path / "view.svg").read_text("utf-8")
        image = QImage(str(save_for_print(person, tmp_path / "view.png")))
        assert image.width() > 1500
        assert np.median(pg.functions.ndarray_from_qimage(image)) == 255
        person.wait()
        assert (pixels(shown) == before).mean() > 0.98


def test_a_selection_is_averaged_and_played_round(person, qtbot):
    person.window.labelling.select(slice(10, 14))
    person.press("Shift+D")
    person.wait()
    mean = analysis_of(person).show("Distribution").current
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


def test_zoomed_in_on_burst_data_every_view_shows_the_record_at_the_cursor(burst):
    person, shown = burst, analysis_of(burst).distribution
    visit(person, 3)
    assert np.diff(shown.current.span) > 4 * utc.SECOND
    starts = []
    for key in "...,":
        person.press(key)
        person.wait()
        starts.append(shown.current.span[0])
        assert shown.current.span[0] <= person.session.viewport.cursor < shown.current.span[1]
        assert analysis_of(person).readout.lines()[0][0] == f"{utc.show(starts[-1], 2)}, 150 ms"
    assert np.diff(starts) / 150e6 == pytest.approx([1, 1, -1], abs=0.01)
    with IonFile(person.session.timeline.dist_files[0], raw=True) as ions:
        number = ions.epoch.tolist().index(starts[-1])
        assert np.array_equal(shown.current.ions.psd, ions.distributions(number, number + 1).psd)
    visit(person, 40)
    assert (shown.chart.kind, np.ptp(shown.current.span)) == (SPECTRUM, 150e6)
    visit(person, 3)
    person.press("Ctrl+5", "Ctrl+6")
    person.wait()
    person.window.plots.grab()
    time = int(person.session.samples.centre[3])
    assert person.track("FPI flags").describe(time) == "dis-dist bit 1: saturation"
    assert person.track("Burst").describe(time) == "Burst files cover this time"


def test_views_say_what_a_subset_lacks(open_window, real_data):
    person = open_window(real_data / "passes" / "2019-01-05")
    visit(person, 100)
    assert view(person, "Ctrl+1").chart.kind == SPECTRUM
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
    QTest.mouseClick(
        scatter.viewport(), LEFT, pos=point(scatter.plot, *places[:, outlier]).toPoint()
    )
    assert np.abs(places[:, session.cursor_sample] - places[:, outlier]).max() < np.ptp(places) / 50
    before = pixels(scatter)
    visit(person, within(truth, SW))
    assert (pixels(scatter) != before).any()

    middle = point(scatter.plot, *np.median(places[:, truth.codes == MSP], axis=1))
    corners = [middle + QPointF(x, y) for x, y in ((-25, -25), (25, -25), (25, 25), (-25, 25))]
    timeline_before = pixels(person.window.plots)
    offsets = [point(scatter.plot, *place) - middle for place in places.T]
    apart = np.array([max(abs(each.x()), abs(each.y())) for each in offsets])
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

    left = scatter.view.viewRect().left()
    drag(scatter, *corners[:3], button=Qt.MouseButton.RightButton)
    assert scatter.view.viewRect().left() < left
    width = scatter.view.viewRect().width()
    roll(scatter, 2)
    assert scatter.view.viewRect().width() < 0.8 * width
    found.details.click()
    person.wait()
    assert pg.functions.ndarray_from_qimage(found.component_view.volume.panels[0].picture).any()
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
    QTest.mouseClick(plot.viewport(), LEFT, pos=point(plot.plot, *position[-1, :2]).toPoint())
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
    assert shown.source.currentText() == "Predictions"
    shown.source.setCurrentText("Labels")
    person.window.labelling.paint(slice(0, 40), SW)
    person.wait()
    row = shown.table.topLevelItem(1)
    assert [row.text(column) for column in (0, 1, 4, 5)] == ["SW", "40", "40", "0"]
    shown.copy()
    assert QApplication.clipboard().text().splitlines()[1].startswith("2017-11\tSW\t40\t0.050\t")
    QTest.mouseClick(shown.table.viewport(), LEFT, pos=shown.table.visualItemRect(row).center())
    assert np.flatnonzero(analysis_of(person).highlight.mask).tolist() == list(range(40))
    density = shown.histograms.plots[1]
    drag(
        shown.histograms,
        point(density, 0.46, 0.5),
        point(density, 0, 0.5),
        point(density, -2.1, 0.5),
    )
    assert (analysis_of(person).highlight.mask == (session.timeline.moments[:, 0] < 10**0.5)).all()
    person.press("Esc")
    assert analysis_of(person).highlight.mask is None


def test_the_explanation_follows_the_cursor_in_one_process(person, predicted_pass, qtbot):
    analysis, processes = analysis_of(person), set()
    person.press("W")
    for code, token in ((SW, "SW"), (MSH, "MSH")):
        visit(person, within(predicted_pass[1], code))
        qtbot.waitUntil(lambda: analysis.why.explanation is not None, timeout=120_000)
        assert f"'compact' gives {token}" in analysis.distribution.caption.text()
        assert analysis.distribution.chart.shown[0].marked.values.any()
        processes |= {job.process.processId() for job in analysis.why.findChildren(Job)}
    assert len(processes) == 1

    def green():
        person.wait()
        blue, green, red, _ = (
            pixels(analysis.distribution.chart).view(np.uint8).reshape(-1, 4).T.astype(int)
        )
        return (green - np.maximum(red, blue) > 25).sum()

    for picture in PICTURES:
        analysis.distribution.picture.setCurrentText(picture)
        assert green() > 20, picture
    person.press("W")
    assert green() == 0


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
