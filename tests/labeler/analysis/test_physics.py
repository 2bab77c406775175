from collections import Counter

import cdflib
import numpy as np
import pytest

from labeler import utc
from labeler.analysis import statistics, velocity
from labeler.analysis.averaging import average
from labeler.archive import flags
from labeler.archive.files import scan
from labeler.archive.fpi import IonFile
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


def test_the_real_burst_has_its_known_mean_velocity(burst):
    with IonFile(burst.dist_files[0], raw=True) as ions:
        records = [ions.distributions(n, n + 1) for n in range(0, len(ions), 4)]
    mean = np.mean([velocity.bulk_velocity(record) for record in records], axis=0)
    assert mean == pytest.approx([-309, 50, -21], abs=6)


@pytest.mark.parametrize("plane", ["GSE X–Y", "GSE X–Z"])
def test_the_real_beam_lies_in_the_cut_where_it_flows(burst, plane):
    wind, _ = average(burst, slice(0, 15))
    plane, flow = velocity.GSE_PLANES[plane], velocity.bulk_velocity(wind)
    image = velocity.cut(wind.psd[0], wind.energy_ev[0], wind.phi_deg[0], plane, 600, 240)
    bright = np.where(image > np.nanmax(image) / 10, image, 0)
    row, column = (np.average(index, weights=bright) + 0.5 for index in np.indices(image.shape))
    assert (5 * column - 600, 600 - 5 * row) == pytest.approx(
        (flow @ plane.across, flow @ plane.up), abs=20
    )


def test_the_flow_agrees_with_the_moments_and_lies_in_the_plane_of_the_field(
    simulated, predicted_pass
):
    sample = int(np.flatnonzero(predicted_pass[1].codes == MSH)[-20])
    sheath, _ = average(simulated, part := slice(sample, sample + 1))
    flow = velocity.bulk_velocity(sheath)
    assert flow == pytest.approx(simulated.moments[sample, 1:4], abs=20)
    field = velocity.mean_field(simulated.field, *simulated.samples.span(part))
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
    assert np.isnan(velocity.mean_field(timeline.field, *span)).all()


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
    assert (load_timeline(scan([path]), 1).flags ^ flags.REPORTED).tolist() == stored.tolist()
    assert flags.meanings(int(burst.flags[0])) == ["dis-dist bit 1: saturation"]
    assert flags.meanings(4 | 4 << flags.DIST_SHIFT) == [
        "dis-moms bit 2: spacecraft potential above 20 V",
        "dis-dist bit 2: compression error",
    ]
    assert not load_timeline(scan([real_data / "passes" / "2019-01-05"]), 1).flags.any()
