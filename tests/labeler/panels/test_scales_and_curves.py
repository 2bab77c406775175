from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeler import utc
from labeler.archive.field import EARTH_RADIUS_KM, Field
from labeler.archive.files import scan
from labeler.archive.samples import Samples
from labeler.archive.timeline import load_timeline
from labeler.ions import SAMPLE_NS
from labeler.panels import curves
from labeler.panels.catalogue import PANELS, Kind, Plasma
from labeler.panels.columns import Columns, even_edges
from labeler.panels.scale import Scale, curve_scale

CURVES = [panel for panel in PANELS.values() if panel.kind is Kind.CURVES]
SAMPLES = Samples(np.arange(1000) * SAMPLE_NS)
COLUMNS = Columns(SAMPLES, even_edges(0, 1000 * SAMPLE_NS, 100))


@given(st.floats(-4, 10), st.floats(0.001, 8), st.booleans(), st.booleans(), st.floats(1, 60))
def test_any_axis_has_two_distinct_ticks_or_more(power, decades, log, signed, lines):
    low, high = 10**power, 10 ** (power + decades)
    ticks = Scale(-low if signed else low, high, log, signed).ticks(lines)
    assert len({text for _, text in ticks}) == len(ticks) >= 2
    assert all(-1e-5 < fraction < 1 + 1e-5 for fraction, _ in ticks)


@given(st.sampled_from(CURVES), st.booleans(), st.floats(-3, 5), st.floats(0, 3))
def test_automatic_limits_hold_the_values(panel, log, power, decades):
    values = np.geomspace(10**power, 10 ** (power + decades), 100, dtype=np.float32)
    values = np.repeat(values[:, None], 4, axis=1)
    values[:, 3] = values[0, 3]
    scale = curve_scale(replace(panel, log=log, limits=None), (values, values), COLUMNS, Field())
    assert 0 <= scale.fractions(values).min() <= scale.fractions(values).max() <= 1


@pytest.mark.parametrize("located", [False, True])
def test_perigee_does_not_flatten_an_orbit_but_can_be_looked_at(located):
    distance, field = np.linspace(1.3, 25, 100), Field()
    if located:
        field.position_epoch = COLUMNS.middles
        field.position_km = np.outer(distance * EARTH_RADIUS_KM, [1, 0, 0])
    strength = np.repeat((31_000 / distance**3)[:, None], 4, axis=1)
    top = curve_scale(PANELS["field"], (strength, strength), COLUMNS, field).top
    assert 80 < top <= (100 if located else 220)
    strength[25:] = np.nan
    assert curve_scale(PANELS["field"], (strength, strength), COLUMNS, field).top > 14_000


def test_a_single_curve_keeps_a_spike_in_its_range_and_not_in_its_median():
    values = np.ones(1000, np.float32)
    values[[503, 700]] = 90, np.nan
    low, high = curves.RowCurves(SAMPLES, values[:, None]).envelope(COLUMNS)
    assert np.flatnonzero(high[:, 0] == 90).tolist() == [50]
    assert (low == 1).all()
    assert (high[:, 1] == 1).all()


def test_curves_are_the_same_in_pieces_and_from_the_cache_as_whole(predicted_pass, monkeypatch):
    timeline = load_timeline(scan([predicted_pass[0]]), 1)
    monkeypatch.setattr(utc, "DAY", 3 * utc.MINUTE)
    curves.curves_of(CURVES, timeline)
    made = curves.curves_of(CURVES, timeline)
    means = timeline.field.means(epoch := timeline.samples.epoch)
    whole = Plasma(epoch, timeline.moments[:], np.column_stack([*vars(means).values()]))
    for panel in CURVES[1:]:
        values = panel.values(whole)
        assert np.isfinite(values).any()
        np.testing.assert_array_equal(made[panel.name].values[:].squeeze(), values)
