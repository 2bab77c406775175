from collections import Counter

import cdflib
import numpy as np
import pytest

from labeler import utc
from labeler.analysis import statistics, velocity
from labeler.analysis.averaging import average
from labeler.analysis.cells import Cells, one_count, without_single_counts
from labeler.analysis.surfaces import level_surface
from labeler.archive import flags
from labeler.archive.files import scan
from labeler.archive.fpi import IonFile
from labeler.archive.moments import compute_moments
from labeler.archive.timeline import load_timeline
from labeler.classes import DEFAULT_CLASSES, MSH, SW, UNLABELLED
from labeler.ions import Spectra
from labeler.physics.boundaries import Wind


@pytest.fixture
def burst(real_data):
    return load_timeline(scan((real_data / "archive").rglob("*dis-dist*")), 1)


@pytest.fixture
def simulated(predicted_pass):
    return load_timeline(scan([predicted_pass[0]]), 1)


def flow_of(ions):
    return compute_moments(ions)[0, 1:4]


def cells_of(ions, values):
    return Cells.of(values, ions.energy_ev[0], ions.theta_deg, ions.phi_deg[0])


@pytest.mark.parametrize("plane", velocity.PLANES.values())
def test_the_real_beam_lies_in_a_cut_through_the_flow_where_it_flows(burst, plane):
    wind, _ = average(burst, slice(0, 15))
    flow, cells = flow_of(wind), cells_of(wind, wind.psd[0]).bordered(0)
    image = velocity.cut(cells, plane, flow, 600, 240)
    assert image.max() > wind.psd.max() / 3
    bright = np.where(image > image.max() / 10, image, 0)
    row, column = (np.average(index, weights=bright) + 0.5 for index in np.indices(image.shape))
    assert (5 * column - 600, 600 - 5 * row) == pytest.approx(
        (flow @ plane.across, flow @ plane.up), abs=20
    )


def test_a_cut_uses_uneven_azimuths_and_closes_behind_the_spacecraft():
    phi = np.array([*np.arange(8) * 2 + 1, *np.linspace(25, 335, 16), *np.arange(8) * 2 + 345])
    values = np.broadcast_to(np.cos(np.radians(phi - 40)), (32, 16, 32))
    cells = Cells.of(values, np.geomspace(10, 3e4, 32), np.arange(16) * 11.25 + 5.6, phi)
    image = velocity.cut(cells.bordered(0), velocity.PLANES["X–Y"], np.zeros(3), 500, 10)
    y, x = np.meshgrid(4.5 - np.arange(10), np.arange(10) - 4.5, indexing="ij")
    assert image == pytest.approx(np.cos(np.arctan2(-y, -x) - np.radians(40)), abs=0.03)


@pytest.mark.parametrize(("raw", "count"), [(False, 9e4), (True, 2.7e6)])
def test_single_counts_go_and_the_real_beam_stays(burst, raw, count):
    with IonFile(burst.dist_files[0], raw=raw) as ions:
        flux = ions.distributions(3, 4).flux()[0]
    assert one_count(flux) == pytest.approx(count, rel=0.3)
    clean = without_single_counts(flux)
    assert (flux[:10] > count / 2).any()
    assert not (clean[:10] > count).any()
    assert (clean.max(), clean.sum()) == pytest.approx((flux.max(), flux.sum()), rel=0.01)


def test_a_thin_population_of_single_counts_stays():
    flux = np.random.default_rng(0).poisson(1.5, (32, 16, 32)).astype(np.float32) * 1e5
    clean = without_single_counts(flux)
    assert clean.mean() == pytest.approx(1.5e5, rel=0.02)
    assert (clean > 1e5).mean() > 0.9 > (flux > 1e5).mean()


def test_the_surface_of_a_ball_is_closed_round_and_faces_outwards():
    corners, faces = level_surface(-np.linalg.norm(np.indices((20, 22, 24)) - 9.3, axis=0), -7)
    assert np.linalg.norm(corners - 9.3, axis=0) == pytest.approx(7, abs=0.1)
    assert corners.shape[1] - len(faces) == 2
    a, b, c, d = (corners[:, each] - 9.3 for each in faces.T)
    volume = (np.cross(c - a, d - b, axis=0) * a).sum() / 6
    assert volume == pytest.approx(4 / 3 * np.pi * 7**3, rel=0.03)


def test_the_flow_agrees_with_the_moments_and_lies_in_the_plane_of_the_field(
    simulated, predicted_pass
):
    sample = int(np.flatnonzero(predicted_pass[1].codes == MSH)[-20])
    sheath, _ = average(simulated, part := slice(sample, sample + 1))
    flow = flow_of(sheath)
    assert flow == pytest.approx(simulated.moments[sample, 1:4], abs=20)
    field = velocity.mean_field(simulated.field, *simulated.samples.span(part)).beside_ions
    plane = velocity.field_plane(field, flow)
    assert np.cross(plane.across, plane.up) @ np.array([field, flow]).T == pytest.approx(
        0, abs=1e-6
    )
    assert plane.across @ field == pytest.approx(np.linalg.norm(field))
    assert velocity.field_plane(np.full(3, np.nan), flow) is None


def test_a_field_in_gsm_is_never_laid_on_a_distribution(real_data):
    timeline = load_timeline(scan([real_data / "passes" / "2019-01-05"]), 1)
    span = timeline.samples.span(slice(100, 110))
    assert len(timeline.field.vectors(*span)[0])
    assert np.isnan(velocity.mean_field(timeline.field, *span).beside_ions).all()


def test_an_average_is_the_mean_of_the_stored_records(burst):
    stored = cdflib.CDF(burst.dist_files[0].path).varget(
        "mms1_dis_dist_brst", startrec=60, endrec=149
    )
    mean, count = average(burst, slice(2, 5))
    assert count == 3
    assert np.allclose(mean.psd[0], stored.mean(axis=0, dtype=float).T, rtol=1e-4, atol=0)


def test_an_average_of_spectra_keeps_to_one_energy_table(real_data):
    timeline = load_timeline(scan([real_data / "archive"]), 1)
    first = timeline.samples.within(utc.parse("2017-01-01"), utc.LATEST).start
    mean, count = average(timeline, slice(first - 10, first + 30))
    assert isinstance(mean, Spectra)
    assert count == 30
    assert mean.flux[0] == pytest.approx(timeline.flux[first : first + 30].mean(axis=0), rel=1e-4)


def test_shues_magnetopause_has_its_published_size():
    wind = Wind(pressure_npa=2, bz_nt=0)
    assert wind.magnetopause(np.radians([0, 90])) == pytest.approx([10.25, 15.43], abs=0.01)
    assert Wind(2, -10).magnetopause(0) < wind.magnetopause(0) < Wind(1, 0).magnetopause(0)


def test_the_model_bow_shock_runs_through_the_listed_crossings(real_data):
    listed = np.loadtxt(
        real_data / "lists" / "SDB_10-Mar-2022_V1.0.csv", delimiter=",", encoding="utf-8"
    )
    position = listed[:, 29:32] / 6371
    distance = np.linalg.norm(position, axis=1)
    excess = distance / Wind().bow_shock(np.arccos(position[:, 0] / distance)) - 1
    assert abs(np.median(excess)) < 0.05
    assert np.median(np.abs(excess)) < 0.1


def test_counts_by_month_match_counting_one_by_one():
    random = np.random.default_rng(0)
    epoch = np.sort(utc.parse("2016-11-20") + random.integers(0, 60 * utc.DAY, 3000))
    codes = random.choice(np.array([-128, -1, 0, 1, 2, 3], np.int8), 3000)
    origins = np.where(codes == UNLABELLED, -1, random.integers(0, 3, 3000)).astype(np.int8)
    months = [text[:7] for text in utc.iso_array(epoch)]
    expected = Counter()
    for month, code, origin in zip(months, codes.tolist(), origins.tolist(), strict=True):
        for period in (month, "All"):
            expected.update([period, (period, code), (period, code, origin)])
    counts = statistics.count_classes(epoch, codes, origins, DEFAULT_CLASSES)
    assert [each.period for each in counts[::6]] == ["All", "2016-11", "2016-12", "2017-01"]
    for each in counts:
        assert each.samples == expected[each.period, each.code]
        assert each.fraction == each.samples / expected[each.period]
        assert each.hours == pytest.approx(each.samples / 800)
        assert each.by_origin == tuple(expected[each.period, each.code, o] for o in range(3))


def test_histograms_match_numpys_and_the_field_its_vectors(simulated, predicted_pass):
    codes, values = predicted_pass[1].codes, statistics.measure(simulated)
    for measured, quantity in zip(values, statistics.QUANTITIES, strict=True):
        ours = statistics.histograms(statistics.bins_of(measured, quantity), codes, DEFAULT_CLASSES)
        theirs, _ = np.histogram(
            np.log10(measured[codes == MSH]), statistics.BINS, quantity.decades
        )
        assert ours[2].tolist() == theirs.tolist()
    wind = np.flatnonzero(codes == SW)[5:25]
    vectors = simulated.field.vectors(*simulated.samples.span(slice(wind[0], wind[-1] + 1)))[1]
    assert values[0, wind].mean() == pytest.approx(vectors[:, 3].mean(), rel=0.02)


def test_flags_are_the_files_own_and_each_product_has_its_meanings(real_data, burst):
    [path] = (real_data / "archive").rglob("*dis-moms_2015101716*")
    stored = cdflib.CDF(path).varget("mms1_dis_errorflags_fast")
    assert stored.any()
    assert (load_timeline(scan([path]), 1).flags[:] ^ flags.REPORTED).tolist() == stored.tolist()
    assert flags.meanings(int(burst.flags[0])) == ["dis-dist bit 1: saturation"]
    assert flags.meanings(4 | 4 << flags.DIST_SHIFT) == [
        "dis-moms bit 2: spacecraft potential above 20 V",
        "dis-dist bit 2: compression error",
    ]
    assert not load_timeline(scan([real_data / "passes" / "2019-01-05"]), 1).flags[:].any()
