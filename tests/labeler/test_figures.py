import shutil
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from pypdf import PdfReader

import classifier
from classifier.models.catalogue import choose
from classifier.workflows.plotting import subject_of
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.api.problems import DataWarning
from labeler.archive.files import scan
from labeler.archive.levels import LOG_FLUX, LOWEST, NO_DATA
from labeler.archive.timeline import load_timeline
from labeler.classes import DEFAULT_CLASSES, MSP, RegionClass
from labeler.crossings.records import Transient
from labeler.figures.drawing import draw_page
from labeler.figures.pages import Page, Subject, page_a_day
from labeler.figures.panels import COLUMNS
from labeler.panels.catalogue import PANELS, panels_named
from labeler.panels.columns import Columns, even_edges
from labeler.predictions.predictions import Predictions


@pytest.fixture
def subject(predicted_pass):
    archive, span = scan([predicted_pass[0]]), (utc.EARLIEST, utc.LATEST)
    proposed = propose_range(None, archive, 1, span, choose("auto"))
    return subject_of(proposed, DEFAULT_CLASSES, panels_named(None))


def drawn(subject, *span):
    figure = draw_page(subject, Page(*span or subject.timeline.extent))
    return {axes.get_label(): axes for axes in figure.axes}


def test_crossings_are_lines_through_every_panel_at_their_times(subject):
    start, panels = subject.timeline.extent[0], drawn(subject)
    assert list(panels) == ["field", "ions", "fluctuation", "cone", "speed", "probabilities"]
    shocks = [(each.time - start) / 1e9 for each in subject.crossings if each.kind == "bow_shock"]
    assert shocks
    for axes in panels.values():
        [lines] = [each for each in axes.collections if each.get_label() == "Bow shock"]
        assert [segment[0, 0] for segment in lines.get_segments()] == shocks
    ticks = {label.get_text(): label.get_position()[0] for label in axes.get_xticklabels()}
    assert ticks["02:30"] == (utc.parse("2017-11-16 02:30") - start) / 1e9


def test_a_transient_is_shaded_behind_the_curves(subject):
    start = subject.timeline.extent[0]
    transient = Transient(1, start + utc.MINUTE, start + 3 * utc.MINUTE)
    [shade] = drawn(replace(subject, crossings=[], transients=[transient]))["field"].collections
    assert shade.get_paths()[0].get_extents().intervalx.tolist() == [60, 180]


def test_limits_and_log_scale_reach_the_page(subject):
    [speed] = panels_named("speed")
    subject = replace(subject, panels=[replace(speed, log=True, limits=(10, 1000))])
    axes = drawn(subject)["speed"]
    ticks = {label.get_text(): label.get_position()[1] for label in axes.get_yticklabels()}
    assert ticks["100"] == pytest.approx(0.5)
    fastest = np.nanmax(np.linalg.norm(subject.timeline.moments[:, 1:4], axis=1))
    assert np.nanmax(axes.lines[0].get_ydata()) == pytest.approx(np.log10(fastest / 10) / 2)


def test_a_class_that_the_model_does_not_know_has_no_probability_of_zero(subject):
    classes = (*subject.classes, RegionClass(4, "PS", "Plasma sheet", "#882255", "6", MSP))
    timeline = subject.timeline
    cached = choose("auto").cached(timeline.archive.ion_slots)
    predictions = Predictions.on(timeline.samples, cached, classes)
    subject = Subject(
        timeline, predictions, np.full_like(subject.labels, 4), classes, [], subject.panels
    )
    axes = drawn(subject)
    keys = [
        [text.get_text() for text in axes[n].get_legend().get_texts()]
        for n in ("probabilities", "labels")
    ]
    assert keys == [["MSP", "MSH", "IF", "SW"], ["PS"]]


@pytest.mark.parametrize("length", [3 * utc.SECOND, 40 * utc.DAY, 900 * utc.DAY])
def test_any_range_has_distinct_ticks(subject, length):
    start = subject.timeline.extent[0]
    texts = [
        t.get_text()
        for t in list(drawn(subject, start, start + length).values())[-1].get_xticklabels()
    ]
    assert 3 <= len(set(texts)) == len(texts) <= 9


@pytest.mark.parametrize("days", [0, 2])
def test_columns_keep_extremes_and_means_and_leave_gaps_blank(subject, days):
    timeline = subject.timeline
    start, stop = timeline.extent
    edges = even_edges(start, stop + days * utc.DAY, COLUMNS)
    columns = Columns(timeline.samples, edges)
    low, high = subject.curves["field"].envelope(columns)
    vectors = timeline.field.vectors(start, edges[-1])[1]
    assert np.nanmax(high, axis=0).tolist() == vectors.max(axis=0).tolist()
    assert np.nanmin(low, axis=0).tolist() == vectors.min(axis=0).tolist()
    levels = subject.spectrogram.image(columns, 300)
    column = np.searchsorted(edges, timeline.samples.centre) - 1
    peak = np.interp(levels[:, column[50]].max(), (LOWEST, 255), LOG_FLUX)
    assert 10**peak == pytest.approx(timeline.flux[column == column[50]].mean(0).max(), rel=0.04)
    if not days:
        gap = timeline.samples.stretches[0][1] - timeline.samples.stretches[1][0]
        blank = (levels == NO_DATA).all(axis=0).sum()
        assert blank == pytest.approx(COLUMNS * abs(gap) / (stop - start), abs=2)


def test_plot_takes_panels_in_order_and_leaves_out_those_without_data(run, real_data, tmp_path):
    data, path = real_data / "passes" / "2019-01-05", tmp_path / "figure.svg"
    assert run("plot", data, "--panels", "Speed, density,clock", "-o", path)[0] == 0
    texts = [text for text in ElementTree.parse(path).getroot().itertext() if text.strip()]
    labels = [text for text in texts if text in ("|V|", "n", "Clock", "Ions", "(b)", "(c)")]
    assert labels == ["|V|", "Clock", "(b)"]
    assert "GSM (°)" in texts
    out = tmp_path / "none.pdf"
    assert (
        "no data for the panels density" in run("plot", data, "--panels", "density", "-o", out)[2]
    )
    assert "no panel 'b'; choose from field" in run("plot", data, "--panels", "B", "-o", out)[2]
    assert not out.exists()


def test_a_day_with_no_data_in_any_panel_gets_no_page(run, real_data, tmp_path):
    data = real_data / "passes" / "2019-01-05", real_data / "archive/mms1/fpi/fast/l2/dis-moms/2017"
    asked = "--per", "day", "--panels", "density", "-o", tmp_path / "day.png"
    _, out, error = run("plot", *data, *asked)
    assert out.startswith("Wrote 1 page")
    assert "The panel density has no data on 1 of 2 pages" in error
    assert [path.name for path in tmp_path.glob("*.png")] == ["day_2017-07-15.png"]


def test_a_named_panel_with_no_data_is_not_left_out_in_silence(run, predicted_pass, tmp_path):
    data, sentence = predicted_pass[0], "The panel labels has no data, and is left out."
    assert run("plot", data, "-o", tmp_path / "a.png")[::2] == (0, "")
    asked = "--panels", "ions,labels", "-o", tmp_path / "b.png"
    assert run("plot", data, *asked)[::2] == (0, sentence + "\n")
    with pytest.warns(DataWarning, match=sentence):
        classifier.plot(data, tmp_path / "c.png", panels=["ions", "labels"])


def test_the_help_names_every_panel(run):
    text = run("plot", "--help")[1]
    assert [name for name in PANELS if name not in text] == []


def test_a_page_a_day_skips_days_without_data(subject, real_data):
    days = [real_data / "passes" / day for day in ("2019-01-05", "2021-08-14")]
    subject = replace(subject, timeline=load_timeline(scan(days), 1))
    pages = page_a_day(subject, utc.parse("2020-01-01"), utc.LATEST)
    assert [page.name for page in pages] == ["2021-08-14", "2021-08-15"]
    assert abs(pages[1].start - utc.parse("2021-08-15")) < 3 * utc.SECOND


def test_plot_writes_text_as_text_whatever_the_users_settings(run, predicted_pass, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "timezone": "Asia/Kathmandu"}):
        status, out, _ = run("plot", predicted_pass[0], "-o", path := tmp_path / "für Ada.SVG")
    assert (status, out) == (0, f"Wrote 1 page of simulated data to {path}.\n")
    words = " ".join(ElementTree.parse(path).getroot().itertext())
    for expected in (
        "SIMULATED DATA",
        "MMS1   2017-11-16 02:00:00",
        "02:30",
        "δB/|B|",
        "MSH",
    ):
        assert expected in words
    assert "exists already" in run("plot", predicted_pass[0], "-o", path)[2]


def test_plot_makes_a_page_a_crossing_and_names_a_damaged_file(
    run, predicted_pass, subject, tmp_path
):
    damaged = tmp_path / "mms1_fgm_brst_l2_20171116021000_v5.0.0.cdf"
    damaged.write_bytes(b"rubbish")
    until = utc.iso(subject.crossings[1].time + utc.SECOND)
    asked = "plot", predicted_pass[0], damaged, "--per", "crossing", "--stop", until, "-o"
    status, _, errors = run(*asked, book := tmp_path / "shocks.pdf")
    assert (status, damaged.name in errors) == (3, True)
    assert ["Bow shock" in page.extract_text() for page in PdfReader(book).pages] == [True, True]
    run(*asked, tmp_path / "each" / "shock.png")
    names = [f"shock_{utc.iso(each.time).replace(':', '')}.png" for each in subject.crossings[:2]]
    assert sorted(path.name for path in (tmp_path / "each").iterdir()) == names


def test_plot_says_why_it_draws_nothing(run, predicted_pass, tmp_path):
    data, out = predicted_pass[0], tmp_path / "out"
    assert "must end in one of .pdf" in run("plot", data, "-o", out / "a.jpg")[2]
    quiet = "--per", "crossing", "--stop", "2017-11-16 02:05"
    assert "no crossings in that range" in run("plot", data, *quiet, "-o", out / "a.pdf")[2]
    assert (
        "nearest file" in run("plot", data, "--start", "2017-11-16 03:30", "-o", out / "a.pdf")[2]
    )
    [moments] = data.rglob("*dis-moms*.cdf")
    shutil.copy(moments, other := tmp_path / moments.name.replace("mms1", "mms2"))
    assert "choose one with --probe" in run("plot", data, other, "-o", out / "a.pdf")[2]
    assert not out.exists()
