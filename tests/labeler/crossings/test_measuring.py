import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.crossings import lalti_list
from labeler import utc
from labeler.crossings.records import Burst
from labeler.ions import SAMPLE_NS
from labeler.physics import boundaries, shocks
from tests.labeler.crossings.made_up_pass import FOOT, INSIDE, MIXED, SHEATH, WIND, catalogue
from tests.made_up import START


def test_laltis_normals_angles_and_mach_numbers_follow_from_its_upstream_values(real_data):
    listed = lalti_list(real_data)

    def vectors(name):
        return listed[[name.format(axis) for axis in "xyz"]].to_numpy()

    normal = boundaries.bow_shock_normal(vectors("pos_{}"))
    angle = shocks.theta_bn(vectors("B{}_us"), normal)
    upstream = listed["B_us_abs"].to_numpy(), listed["Ni_us"].to_numpy()
    mach = shocks.alfven_mach(vectors("V{}_us"), normal, *upstream)
    for errors, limit in (
        (shocks.angle_between(normal, vectors("normal_{}")), 0.1),
        (np.abs(angle - listed["thBn"].to_numpy()), 0.1),
        (np.abs(mach / listed["MA"].to_numpy() - 1), 0.01),
    ):
        assert np.isfinite(errors).sum() > 2000
        assert np.nanmax(errors) < limit


@pytest.mark.parametrize("name", ["bow_shock", "magnetopause"])
def test_a_model_normal_is_square_to_its_surface(name):
    angle = np.array([0.9, 0.9001])
    turned = angle - np.radians(boundaries.ABERRATION_DEG)
    points = getattr(boundaries.Wind(), name)(angle)[:, None] * np.column_stack(
        [np.cos(turned), np.sin(turned), [0, 0]]
    )
    normal = getattr(boundaries, f"{name}_normal")(points)[0]
    assert shocks.angle_between(normal, points[1] - points[0]) == pytest.approx(90, abs=0.01)
    assert normal @ points[0] > 0


def test_the_values_of_a_known_shock_are_the_same_inbound_and_outbound():
    inbound, outbound = catalogue((WIND, 60), (SHEATH, 60), (WIND, 60)).crossings
    assert inbound.values == outbound.values
    expected = {
        "theta_bn_deg": np.degrees(np.arctan2(4, 3)) + 3.8,
        "theta_bn_coplanarity_deg": np.degrees(np.arctan2(4, 3)),
        "theta_bn_spread_deg": 0,
        "coplanarity_x": 1,
        "b_jump": np.hypot(3, 16) / 5,
        "n_jump": 4,
        "mach_alfven": 400e3 * np.cos(np.radians(3.8)) / 5e-9 * np.sqrt(4e-7 * np.pi * 8.363e-21),
        "pressure_npa": 1.338,
        "t_up_ev": 6,
    }
    assert {name: inbound.values[name] for name in expected} == pytest.approx(expected, 1e-3, 1e-3)
    assert "shear_deg" not in inbound.values
    assert {"mach_alfven", "n_jump", "t_up_ev"} <= set(inbound.approximate)
    assert not {"theta_bn_deg", "b_jump", "vx_up_kms", "n_down_cc"} & set(inbound.approximate)


def test_a_magnetopause_has_a_shear_and_nothing_of_a_shock():
    [crossing] = catalogue((INSIDE, 40), (SHEATH, 40)).crossings
    values = crossing.values
    assert [values[n] for n in ("shear_deg", "n_up_cc", "n_down_cc", "bz_down_nt")] == [
        *(90, 20, 0.5, 40)
    ]
    assert values["normal_x"] > 0.99
    assert not {"theta_bn_deg", "mach_alfven", "coplanarity_x"} & set(values)
    assert not crossing.approximate


def test_what_the_files_cannot_give_is_left_out():
    [in_gsm] = catalogue((WIND, 40), (SHEATH, 40), gsm=True).crossings
    assert not {"theta_bn_deg", "by_up_nt", "coplanarity_x"} & set(in_gsm.values)
    assert {"b_jump", "theta_bn_coplanarity_deg", "mach_alfven"} <= set(in_gsm.values)
    [nowhere] = catalogue((WIND, 40), (SHEATH, 40), position=[np.nan] * 3).crossings
    assert not {"theta_bn_deg", "normal_x", "mach_alfven"} & set(nowhere.values)


def test_the_upstream_window_keeps_clear_of_the_foot():
    foot = [(FOOT, 1), (WIND, 1)] * 5
    [crossing] = catalogue((WIND, 40), *foot, (SHEATH, 40)).crossings
    assert crossing.values["b_up_nt"] == 5
    assert crossing.windows[0] == (START + 27 * SAMPLE_NS, START + 40 * SAMPLE_NS)


def test_a_persons_window_is_the_one_measured():
    path = (FOOT, 10), (WIND, 60), (SHEATH, 40)
    [found] = catalogue(*path).crossings
    span = START, START + 10 * SAMPLE_NS
    [dragged] = catalogue(*path, verdicts=[found.with_window(0, span)]).crossings
    assert dragged.windows == (span, found.windows[1])
    assert dragged.values["by_up_nt"] == 9


@given(
    st.lists(
        st.tuples(st.sampled_from([WIND, SHEATH, INSIDE, MIXED]), st.integers(1, 30)),
        min_size=2,
        max_size=10,
    ),
    st.integers(1, 150),
)
def test_windows_lie_on_their_own_side_and_reach_no_crossing_or_gap(segments, gap_before):
    search = catalogue(*segments, gap_before=gap_before)
    for crossing in search.crossings:
        for side, window in enumerate(crossing.windows):
            if window:
                start, stop = window
                later = (crossing.direction > 0) == bool(side)
                assert start >= crossing.time if later else stop <= crossing.time
                low, high = min(start, crossing.time), max(stop, crossing.time)
                assert not any(low < other.time < high for other in search.crossings)
                assert any(a <= low and high <= b for _, a, b in search.searched)


def test_burst_coverage_is_unknown_without_a_burst_file_of_that_day():
    def crossing(start):
        return catalogue((WIND, 5), (SHEATH, 5), burst=([start], [start + utc.MINUTE])).found[0]

    assert [
        (c.burst, c.burst_span) for c in map(crossing, START + np.array([0, utc.HOUR, utc.DAY]))
    ] == [
        (Burst.YES, (START, START + utc.MINUTE)),
        (Burst.NO, None),
        (Burst.UNKNOWN, None),
    ]
