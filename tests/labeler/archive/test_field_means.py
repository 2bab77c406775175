"""The field on samples, and the quantities that follow from it."""

import numpy as np
import pytest

from labeler import utc
from labeler.archive.field_means import FieldMeans
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.physics import quantities

START = utc.parse("2017-12-14 23:50")
SAMPLES = START + 1_234_567_891 + np.arange(260) * 4_500_020_000


def wave(epoch):
    """A field of 10 nT along X, with a circular wave of 5 nT and 30 s."""
    phase = 2 * np.pi * (epoch - START) / (30 * utc.SECOND)
    vector = np.column_stack([np.full(len(epoch), 10), 5 * np.cos(phase), 5 * np.sin(phase)])
    return np.column_stack([vector, np.linalg.norm(vector, axis=1)]).astype(np.float32)


def write(files, name, epoch, values, frame="gse"):
    rate = "brst" if "brst" in name else "srvy"
    files.write(name, {"Epoch": epoch, f"mms1_fgm_b_{frame}_{rate}_l2": values})


def survey(files, folder, hertz, split=False):
    epoch = START + np.arange(1200 * hertz) * (utc.SECOND // hertz)
    late = (epoch >= utc.parse("2017-12-15")) & split
    for day, part in (("14", epoch[~late]), ("15", epoch[late])):
        if len(part):
            write(files, f"{folder}/mms1_fgm_srvy_l2_201712{day}_v5.0.0.cdf", part, wave(part))
    return load_timeline(scan([files.folder / folder]), 1).field


@pytest.mark.parametrize("hertz", [8, 16])
def test_any_cadence_gives_the_mean_over_the_sample(files, hertz):
    means = survey(files, "one", hertz).means(SAMPLES)
    moments = np.linspace(0, 4.5e9, 200).astype(np.int64)
    expected = np.mean([wave(SAMPLES + moment) for moment in moments], axis=0)
    assert np.abs(means.vector_nt - expected[:, :3]).max() < 0.1
    assert means.strength_nt == pytest.approx(np.hypot(10, 5), rel=1e-5)
    assert not means.gsm.any()


def test_neither_the_range_nor_the_end_of_a_file_matters(files):
    whole = survey(files, "one", 16).means(SAMPLES)
    field = survey(files, "two", 16, split=True)
    np.testing.assert_allclose(field.means(SAMPLES).vector_nt, whole.vector_nt, atol=1e-5)
    part = field.means(SAMPLES[100:170])
    assert np.array_equal(part.vector_nt, field.means(SAMPLES).vector_nt[100:170])
    assert np.array_equal(
        quantities.fluctuation(SAMPLES[100:170], part)[11:-11],
        quantities.fluctuation(SAMPLES, field.means(SAMPLES))[111:159],
    )


def test_one_vector_a_sample_comes_back_as_it_is_and_gaps_stay_empty(files):
    known = np.arange(len(SAMPLES)) % 7 > 0
    write(
        files, "mms1_fgm_srvy_l2_20171214_v5.0.0.cdf", SAMPLES[known], wave(SAMPLES[known]), "gsm"
    )
    field = load_timeline(scan([files.folder]), 1).field
    means = field.means(SAMPLES)
    assert np.array_equal(means.vector_nt[known], wave(SAMPLES[known])[:, :3])
    assert np.isnan(means.strength_nt[~known]).all()
    assert np.array_equal(means.gsm, known)
    assert field.means(SAMPLES[:0]).vector_nt.shape == (0, 3)


def test_burst_data_serve_only_where_there_is_no_survey(files):
    epoch = START + np.arange(9600) * (utc.SECOND // 8)
    ones = np.ones((len(epoch), 4), np.float32)
    write(files, "mms1_fgm_srvy_l2_20171214_v5.0.0.cdf", epoch[:4800], ones[:4800])
    write(files, "mms1_fgm_brst_l2_20171214235000_v5.0.0.cdf", epoch, 2 * ones)
    strength = load_timeline(scan([files.folder]), 1).field.means(SAMPLES).strength_nt
    assert np.array_equal(strength, np.where(epoch[4799] >= SAMPLES, 1, 2))


def test_fluctuation_is_the_waves_relative_amplitude(files):
    found = quantities.fluctuation(SAMPLES, survey(files, "one", 16).means(SAMPLES))
    assert found == pytest.approx(5 / np.hypot(10, 5), rel=0.08)
    steady = FieldMeans(np.full((260, 3), 30, np.float32), np.full(260, 52.0), np.zeros(260, bool))
    assert quantities.fluctuation(SAMPLES, steady) == pytest.approx(0, abs=1e-6)
    assert np.isnan(quantities.fluctuation(SAMPLES[0] + np.arange(260) * utc.HOUR, steady)).all()


def test_angles_temperature_and_beta():
    vector = np.array([[-5, 0, 5], [0, 5, 0], [5, 0, -5]], np.float32)
    field = FieldMeans(vector, np.array([10, 0, np.nan], np.float32), np.zeros(3, bool))
    moments = np.tile(np.float32([5, -300, 400, 0, 40, 130]), (3, 1))
    assert quantities.cone_angle(field) == pytest.approx([45, 90, 45])
    assert quantities.clock_angle(field) == pytest.approx([0, 90, 180])
    assert quantities.speed(moments) == pytest.approx(500)
    assert quantities.ion_temperature(moments) == pytest.approx(100)
    beta = 5e6 * 100 * 1.602177e-19 / ((10e-9) ** 2 / (8e-7 * np.pi))
    assert quantities.ion_beta(moments, field) == pytest.approx(
        [beta, np.nan, np.nan], rel=1e-4, nan_ok=True
    )
