"""Subsets, renamed and doubled downloads, invalid values, and files that fail for a moment."""

import errno
import io
import os
import shutil
from itertools import count

import cdflib
import numpy as np
import pytest

import labeler
from labeler import cache
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.errors import LabelerError
from labeler.output import check_output
from tests.labeler.archive.conftest import ENERGY

TAG = "20171214180000"
STEM = f"mms1_fpi_fast_l2_dis-moms_{TAG}_v3.4.0"
FIELD = np.tile(np.float32([3, 4, 0, 5]), (20, 1))


def timeline_of(files):
    return load_timeline(scan([files.folder]), 1)


def renamed(path, name):
    return path.rename(path.with_name(name))


@pytest.mark.parametrize(
    "name",
    [
        *(STEM + end for end in (" (1).cdf", "(2).cdf", "-2.cdf", " - Copy (2).cdf", ".cdf.1")),
        f"mms1_fpis_fast_l2_dis-moms_{TAG}_20171214180125_cdaweb.cdf",
        f"mms1_fpis_fast_l2_dis-moms_{TAG}_20171214180125.cdf",
    ],
)
def test_subsets_and_renamed_downloads_are_read_and_never_written_over(files, name):
    path = renamed(files.moments(), name)
    field = files.field(FIELD, files.times(TAG, 20))
    renamed(field, f"mms1_fgms_srvy_l2_{TAG}_20171214180125_cdaweb.cdf")
    timeline = timeline_of(files)
    assert timeline.field.means(timeline.samples.epoch).strength_nt.tolist() == [5] * 20
    assert not timeline.archive.problems
    with pytest.raises(LabelerError, match="named like an MMS data file"):
        check_output(path, overwrite=True)


def test_a_subset_may_span_days_and_overlap_other_files(files):
    epoch = np.concatenate([files.times(tag, 10) for tag in (TAG, "20171218060000")])
    renamed(files.moments(epoch=epoch), f"mms1_fpis_fast_l2_dis-moms_{TAG}_20171218060041.cdf")
    renamed(files.moments(count=5), f"mms1_fpis_fast_l2_dis-moms_{TAG}_20171214180018.cdf")
    files.moments(count=15)
    assert labeler.load(files.folder).sizes["time"] == 25
    assert labeler.load(files.folder, "2017-12-18").sizes["time"] == 10


def test_a_subset_may_hold_only_the_clean_field(files):
    variables = {"Epoch": files.times(TAG, 20), "mms1_fgm_b_gsm_srvy_l2_clean": FIELD}
    files.write(f"mms1_fgms_srvy_l2_{TAG}_20171214180125.cdf", variables)
    assert labeler.load_field(files.folder).by_gsm.tolist() == [4] * 20


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        (f"{STEM}.cdf.gz", 3, "unpack it"),
        (f"{STEM}.cdf.crdownload", 3, "unfinished download"),
        (f"shock_{STEM}.cdf", 3, "not named like"),
        ("mms1_fgm_my_event.cdf", 3, "not named like"),
        (STEM.replace("fast", "slow") + ".cdf", 0, "only level-2"),
        (STEM.replace("moms", "partmoms") + ".cdf", 0, "only level-2"),
        ("mms1_dfg_srvy_ql_20171214_v2.0.0.cdf", 0, "only level-2"),
        (STEM.replace("3.4.0", "3.3.0") + ".cdf", 0, "a newer version is used"),
        (f"{STEM} (1).cdf", 0, "another copy is used"),
    ],
)
def test_a_lookalike_that_is_not_used_is_named(files, run, name, status, reason):
    shutil.copy(files.moments(), files.folder / name)
    found, *output = run("info", files.folder)
    [line] = [line for line in "".join(output).splitlines() if f"{name}: " in line]
    assert (found, reason in line) == (status, True)


def test_other_things_and_a_folder_named_twice_go_unmentioned(files):
    path = files.moments()
    others = f"{STEM}.png", f".{STEM}.cdf.part", "mms1_regions_l3_201712.cdf"
    for name in (*others, STEM.replace("dis", "des") + ".cdf"):
        path.with_name(name).touch()
    archive = scan([files.folder, files.folder, path])
    assert (len(archive.files), archive.problems, archive.unused) == (1, (), ())


@pytest.mark.parametrize(
    "name", [STEM.replace("3.4.0", "3.4.1") + ".cdf", f"a/{STEM}.cdf", f"z/{STEM}.cdf"]
)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"",
        lambda content: bytes(len(content)),
        lambda content: content[:-3000],
        lambda content: content[:-3000] + bytes(3000),
    ],
    ids=["empty", "zeros", "cut off", "zeros at the end"],
)
def test_a_damaged_file_gives_way_to_a_sound_one(files, name, spoil):
    good, bad = files.moments(under="m/"), files.folder / name
    bad.parent.mkdir(exist_ok=True)
    bad.write_bytes(spoil(good.read_bytes()))
    timeline = timeline_of(files)
    assert [file.path for file in timeline.archive.files] == [good]
    assert [problem.path for problem in timeline.archive.problems] == [bad]
    assert len(timeline.samples) == 20


def test_a_real_file_with_one_wrong_byte_gives_way(real_data, tmp_path):
    [source] = (real_data / "archive").rglob("*dis-moms_20151017160000*")
    content = bytearray(source.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / source.name.replace("3.4.0", "3.4.1")).write_bytes(content)
    archive = scan([tmp_path, source])
    assert [file.path for file in archive.files] == [source]
    assert "checksum" in archive.problems[0].cause


def test_values_outside_the_valid_range_are_missing(files):
    name, vectors = "mms1_fgm_b_gse_srvy_l2", FIELD.copy()
    vectors[3], vectors[4], vectors[5] = [9e4, 9e4, 9e4, 1.5e5], [3, 4, 0, -5], [-3, -4, 0, 5]
    limits = {"VALIDMIN": [[-2e4, -2e4, -2e4, 0], "CDF_REAL4"], "VALIDMAX": [2e4, "CDF_REAL4"]}
    variables = {"Epoch": files.times(TAG, 20), name: vectors}
    files.write("mms1_fgm_srvy_l2_20171214_v5.0.0.cdf", variables, attributes={name: limits})
    assert labeler.load_field(files.folder).b.tolist() == [5] * 18


def test_absent_sparse_records_are_missing(files):
    present = [*range(5), *range(9, 20)]
    measured = {
        "mms1_dis_energyspectr_omni_fast": np.ones((20, 32), np.float32),
        "mms1_dis_bulkv_gse_fast": np.ones((20, 3), np.float32),
    }
    axes = {"Epoch": files.times(TAG, 20), "mms1_dis_energy_fast": np.tile(ENERGY, (20, 1))}
    files.write(f"{STEM}.cdf", axes | measured, sparse=dict.fromkeys(measured, present))
    data = labeler.load(files.folder)
    for values in (data.flux.values[:, 7], data.vy.values):
        assert np.flatnonzero(values == 1).tolist() == present
        assert np.isnan(values[5:9]).all()


def test_an_error_at_any_one_read_is_named_and_then_forgotten(files, monkeypatch):
    files.moments(count=2)
    files.distributions(np.full((4, 32, 16, 32), 1e-24))
    files.field(FIELD, files.times(TAG, 20))

    def contents():
        timeline = timeline_of(files)
        field = timeline.field.means(timeline.samples.epoch).vector_nt
        arrays = timeline.flux[:], timeline.moments[:], timeline.flags[:], timeline.dist_file, field
        return [each.tobytes() for each in arrays], timeline.archive.problems

    class Flaky(io.FileIO):
        def read(self, *size):
            if next(reads) == failing:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().read(*size)

    monkeypatch.setattr(cdflib.CDF, "_file_or_url_or_s3_handler", lambda _, path, *__: Flaky(path))
    reads, failing = count(), -1
    clean = contents()
    total = next(reads)
    assert total > 100
    for failing in range(0, total, 3):  # noqa: B007
        cache.trim(0)
        reads = count()
        assert [problem.cause for problem in contents()[1]] == [os.strerror(errno.EIO)]
        assert contents() == clean


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of a file's last change")
def test_new_content_under_the_old_size_and_time_is_read_again(files):
    before = files.moments().stat()
    assert timeline_of(files).flux[0, 0] == 1000
    path = files.moments(flux=np.full((20, 32), 7, np.float32))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert timeline_of(files).flux[0, 0] == 7
