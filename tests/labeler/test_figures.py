import shutil
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from pypdf import PdfReader

from classifier.models.catalogue import choose
from classifier.workflows.plotting import subject_of
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.classes import DEFAULT_CLASSES, MSP, RegionClass
from labeler.crossings.records import Burst
from labeler.figures.columns import WIDTH, PrintColumns
from labeler.figures.drawing import draw_page
from labeler.figures.pages import Page, Subject, page_a_day
from labeler.predictions.predictions import Predictions


@pytest.fixture
def subject(predicted_pass):
    archive, span = scan([predicted_pass[0]]), (utc.EARLIEST, utc.LATEST)
    return subject_of(propose_range(None, archive, 1, span, choose("auto")), DEFAULT_CLASSES)


def test_crossings_stand_at_their_times_and_double_under_burst(subject):
    first, second, *rest = subject.crossings
    assert (first.direction, second.direction) == (1, -1)
    subject = replace(subject, crossings=[first, replace(second, burst=Burst.YES), *rest])
    start, stop = subject.timeline.extent
    panel = draw_page(subject, Page(start, stop)).axes[3]
    [shocks] = [line for line in panel.lines if line.get_label() == "Bow shock"]
    assert shocks.get_ydata()[:2] == pytest.approx([1, -2])
    assert shocks.get_xdata()[0] == (first.time - start) / 1e9
    ticks = {label.get_text(): label.get_position()[0] for label in panel.get_xticklabels()}
    assert ticks["02:30"] == (utc.parse("2017-11-16 02:30") - start) / 1e9


def test_a_class_that_the_model_does_not_know_has_no_probability_of_zero(subject):
    classes = (*subject.classes, RegionClass(4, "PS", "Plasma sheet", "#882255", "6", MSP))
    timeline = subject.timeline
    cached = choose("auto").cached(timeline.archive.ion_slots)
    predictions = Predictions.on(timeline.samples, cached, classes)
    subject = Subject(timeline, predictions, np.full_like(subject.labels, 4), classes, [])
    axes = draw_page(subject, Page(*timeline.extent)).axes
    keys = [[text.get_text() for text in axes[n].get_legend().get_texts()] for n in (2, 4)]
    assert keys == [["SW", "IF", "MSH", "MSP"], ["PS"]]


@pytest.mark.parametrize("length", [3 * utc.SECOND, 40 * utc.DAY, 900 * utc.DAY])
def test_any_range_has_distinct_ticks(subject, length):
    start = subject.timeline.extent[0]
    texts = [
        t.get_text()
        for t in draw_page(subject, Page(start, start + length)).axes[3].get_xticklabels()
    ]
    assert 3 <= len(set(texts)) == len(texts) <= 9


@pytest.mark.parametrize("days", [0, 2])
def test_columns_keep_extremes_and_means_and_leave_gaps_blank(subject, days):
    timeline = subject.timeline
    start, stop = timeline.extent
    columns = PrintColumns(timeline, start, stop + days * utc.DAY)
    field, vectors = columns.field()[1], timeline.field.vectors(start, columns.stop)[1]
    assert np.nanmax(field, axis=0).tolist() == vectors.max(axis=0).tolist()
    assert np.nanmin(field, axis=0).tolist() == vectors.min(axis=0).tolist()
    flux = columns.spectrogram(np.log10(timeline.tables_ev[0]))
    column = (timeline.samples.centre - start) * (WIDTH / (columns.stop - start)) // 1
    assert flux[:, int(column[50])] == pytest.approx(
        timeline.flux[column == column[50]].mean(0), rel=1e-4
    )
    if not days:
        gap = timeline.samples.stretches[0][1] - timeline.samples.stretches[1][0]
        assert np.isnan(flux[0]).sum() == pytest.approx(WIDTH * gap / (stop - start), abs=2)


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
        "Ion energy (eV)",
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
