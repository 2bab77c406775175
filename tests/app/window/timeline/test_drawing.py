from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PyQt6.QtGui import QColor

from app.window.state.detail import DataDetail
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.levels import NO_COUNTS, NO_DATA, flux_peaks
from labeler.archive.samples import Samples
from labeler.archive.timeline import join, load_timeline
from labeler.ions import SAMPLE_NS
from labeler.panels.curves import FieldCurves
from labeler.panels.pyramid import Pyramid
from labeler.panels.spectrogram import ENERGY_LIMITS
from labeler.panels.time_ticks import time_ticks

START = utc.parse("2017-12-14")
TABLES = np.geomspace([10, 200], [28_000, 8_000], 32, axis=1).astype(np.float32)


@given(st.integers(0, 2**32), st.integers(0, 300))
def test_a_pyramid_is_exact_also_after_updates(seed, count):
    random = np.random.default_rng(seed)
    values = random.integers(0, 1000, (count, 2))
    pyramid = Pyramid(values.copy(), np.add)
    part = slice(*np.sort(random.integers(0, count + 1, 2)))
    values[part] = 7
    pyramid.update(part, values[part])
    first, stop = np.sort(random.integers(0, count + 1, (2, 20)), axis=0)
    expected = [values[a:b].sum(axis=0).tolist() for a, b in zip(first, stop, strict=True)]
    assert pyramid.over(first, stop).tolist() == expected


@given(st.integers(-(10**17), 10**17), st.floats(9, 17.5), st.integers(200, 3000))
def test_ticks_fit_and_name_their_own_times(offset, log_length, width):
    start = START + offset
    ticks = time_ticks(start, start + int(10**log_length), width)
    assert len(ticks.times) <= width / 70 + 1
    assert len(ticks.times) or width < 600
    assert all(text in utc.iso(t, 1) for t, text in zip(ticks.times, ticks.texts, strict=True))


def spectrogram(flux, table=0, missing=(), width=100):
    epoch = np.delete(START + np.arange(len(flux)) * SAMPLE_NS, missing)
    timeline = replace(
        join(1, {}),
        samples=Samples(epoch),
        flux=np.delete(flux, missing, axis=0).astype(np.float32),
        tables_ev=TABLES,
        table=np.delete(np.broadcast_to(table, len(flux)), missing),
    )
    timeline = replace(timeline, peaks=flux_peaks(epoch, timeline.table, timeline.flux))
    frame = Frame(timeline.samples, START, START + len(flux) * SAMPLE_NS, width, 1)
    return DataDetail(timeline).spectrogram(frame, 400)


def energy_of_row(row):
    return 10 ** np.interp(row + 0.5, (0, 400), np.log10(ENERGY_LIMITS)[::-1])


def test_one_sample_shows_among_a_hundred_thousand_and_a_gap_is_blank():
    flux = np.full((100_000, 32), 1e4)
    flux[31_234, 20] = 1e10
    image = spectrogram(flux, missing=range(60_000, 70_000))
    assert np.flatnonzero((image == 255).any(axis=0)).tolist() == [31]
    assert np.flatnonzero((image == NO_DATA).all(axis=0)).tolist() == list(range(60, 70))


@pytest.mark.parametrize("width", [1, 3, 40])
def test_each_sample_is_drawn_at_its_own_energies(width):
    flux = np.full((4, 32), 1e4)
    flux[[0, 3], 8] = 1e10
    rows = np.flatnonzero((spectrogram(flux, [0, 1, 0, 1], width=width) == 255).any(axis=1))
    bands = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    assert [energy_of_row(band.mean()) for band in bands] == pytest.approx(
        TABLES[::-1, 8], rel=0.03
    )


def test_no_counts_differs_from_no_data():
    image = spectrogram(np.array([[0.0] * 32, [np.nan] * 32, [1.0] * 32]), width=3)
    assert image[200].tolist() == [NO_COUNTS, NO_DATA, NO_COUNTS + 1]


@pytest.mark.parametrize("minutes", [0.05, 20, 600])
def test_the_field_keeps_its_extremes_at_every_zoom(predicted_pass, minutes):
    timeline = load_timeline(scan([predicted_pass[0]]), 1)
    epoch, vectors = timeline.field.vectors(utc.EARLIEST, utc.LATEST)
    peak, half = int(epoch[vectors[:, 3].argmax()]), int(minutes * utc.MINUTE / 2)
    frame = Frame(timeline.samples, peak - half, peak + half, 500, 1)
    _, high = FieldCurves(timeline.field).envelope(frame)
    assert np.nanmax(high[:, 3]) == vectors[:, 3].max()
    assert abs(np.nanargmax(high[:, 3]) - 250) <= 1


def test_a_curve_is_unbroken_but_never_crosses_a_gap():
    rows = np.array([[10.0], [80], [20], [np.nan], [90]])
    image, _ = raster.curves(rows, rows, 100, 1.2, [QColor("red")])
    inked = image >= 4
    assert inked[10:80, :2].any(axis=1).all()
    assert inked[20:80, 1:3].any(axis=1).all()
    assert not inked[:, 3].any()
    assert np.flatnonzero(inked[:, 4]).tolist() == [89, 90]


def test_fifty_years_in_a_narrow_window_have_round_ticks():
    ticks = time_ticks(utc.parse("2010-01-01"), utc.parse("2060-01-01"), 330)
    assert ticks.texts == ["2010", "2030", "2050"]


@pytest.mark.parametrize("column_seconds", [4.3, 4.4, 5, 9])
def test_an_unbroken_field_has_no_blank_column(real_data, column_seconds):
    timeline = load_timeline(scan([real_data / "passes" / "2017-12-14"]), 1)
    start = utc.parse("2017-12-14 20:00")
    frame = Frame(timeline.samples, start, start + int(column_seconds * 800 * utc.SECOND), 800, 1)
    assert np.isfinite(FieldCurves(timeline.field).envelope(frame)).all()
