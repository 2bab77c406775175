"""Each bad file is named with its cause, while the good one beside it is used."""

import csv
import os
import struct
import subprocess
import sys

import numpy as np
import pycdfpp
import pytest

from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline

TAG = "20171214200000"
NAME = f"mms1_fpi_fast_l2_dis-moms_{TAG}_v3.4.0.cdf"
SPECTRA = "mms1_dis_energyspectr_omni_fast"


def with_content(files, content, tag=TAG):
    path = files.folder / NAME.replace(TAG, tag)
    path.write_bytes(content)
    return path


def with_header(files, offset, value, tag=TAG, variable=SPECTRA):
    """Overwrite a number in a variable's header, at an offset from its name."""
    content = bytearray(files.moments(tag).read_bytes())
    struct.pack_into(">i", content, content.index(variable.encode()) + offset, value)
    return with_content(files, content, tag)


def with_count(files, tag, pointers, offset):
    """Overwrite a count in the header that some pointers lead to, from the file's first."""
    content, at = bytearray(files.moments(tag).read_bytes()), 8
    for pointer in pointers:
        [at] = struct.unpack_from(">q", content, at + pointer)
    struct.pack_into(">i", content, at + offset, 2 * 10**9)
    return with_content(files, content, tag)


def cut(files, tag=TAG):
    return with_content(files, files.moments(tag).read_bytes()[:700], tag)


def cut_compressed(files, tag):
    whole = pycdfpp.load(str(files.moments(tag)), lazy_load=False)
    whole.compression = pycdfpp.CompressionType.gzip_compression
    return with_content(files, bytes(pycdfpp.save(whole))[:-200], tag)


USELESS = {
    "empty": lambda files, tag: with_content(files, b"", tag),
    "web page": lambda files, tag: with_content(files, b"\n<!DOCTYPE html><h1>404</h1>", tag),
    "not a CDF": lambda files, tag: with_content(files, bytes(range(256)) * 9, tag),
    "cut off": cut,
    "compressed as a whole, and cut off": cut_compressed,
    "shape": lambda files, tag: files.moments(tag, flux=np.ones((20, 63), np.float32)),
    "no variable": lambda files, tag: files.write(
        NAME.replace(TAG, tag), {"Epoch": files.times(tag, 3), "des": np.ones(3, np.float32)}
    ),
    "all fill": lambda files, tag: files.moments(tag, epoch=np.full(4, -(2**63))),
    "limit": lambda files, tag: with_header(files, -60, 2**31 - 2, tag),
    r"has the shape (2000000000,)": lambda files, tag: with_header(files, 260, 2 * 10**9, tag),
    "000 dimensions": lambda files, tag: with_count(files, tag, [12], 56),
    "dimensions, over": lambda files, tag: with_count(files, tag, [12, 20], 340),
    "attributes, over": lambda files, tag: with_count(files, tag, [12], 48),
    "blocks, over": lambda files, tag: with_count(files, tag, [12, 20, 28], 24),
}


@pytest.mark.parametrize("cause", USELESS)
def test_a_useless_file_is_named_and_the_rest_loads(files, run, cause):
    files.moments()
    path = USELESS[cause](files, TAG)
    status, out, err = run("info", files.folder)
    assert status == 3
    assert "samples  20," in out
    assert str(path) in err
    assert cause in err


ODD = [
    ("no counts", {"flux": np.full((20, 32), value, np.float32)}) for value in (0, -1e31, np.nan)
] + [
    ("do not rise", {"energy": np.tile(np.arange(32, 0, -1, dtype=np.float32), (20, 1))}),
    ("20 times, but values for 9", {"flux": np.ones((9, 32), np.float32)}),
]


@pytest.mark.parametrize(("cause", "given"), ODD)
def test_a_file_that_reads_but_lacks_measurements_is_named(files, run, cause, given):
    path = files.moments(**given)
    status, _, err = run("info", files.folder)
    assert (status, str(path) in err, cause in err) == (3, True, True)


def test_distributions_are_named_only_if_none_has_counts(files, run):
    psd = np.zeros((70, 32, 16, 32), np.float32)
    assert "no counts" in run("info", files.distributions(psd))[2]
    psd[0] = 1e-24
    assert run("info", files.distributions(psd, TAG))[0] == 0


def test_wrongly_shaped_field_flags_are_named(files, run):
    files.moments()
    files.field(np.ones((9, 4)), files.times(TAG, 9), flags=np.zeros((9, 2)))
    status, _, err = run("info", files.folder)
    assert (status, "flag_srvy_l2 has the shape (2,)" in err) == (3, True)


def test_a_whole_copy_wins_over_a_cut_off_one(files):
    files.moments(TAG, under="mirror/")
    cut(files)
    archive = scan([files.folder])
    assert [file.path.parent.name for file in archive.files] == ["mirror"]
    assert "cut off" in archive.problems[0].cause


def test_electron_files_are_passed_over_unless_named(files, run):
    files.moments()
    electrons = files.folder / NAME.replace("dis-", "des-")
    electrons.write_bytes(b"")
    assert run("info", files.folder)[0] == 0
    status, _, err = run("info", electrons)
    assert (status, "electrons" in err) == (1, True)


def test_disordered_and_repeated_times_keep_their_own_records(files):
    times = files.times(TAG, 4)
    files.moments(TAG, epoch=times[[2, 0, 0, 3, 1]])
    timeline = load_timeline(scan([files.folder]), 1)
    assert np.array_equal(timeline.samples.epoch, times)
    assert timeline.flux[:, 0].tolist() == [2000, 5000, 1000, 4000]
    assert "out of order" in timeline.archive.problems[0].cause


def test_a_cut_off_distribution_file_gives_its_whole_records(files):
    psd = np.random.default_rng(1).random((12, 32, 16, 32), np.float32) * 1e-24
    path = files.distributions(psd)
    # The index of records follows them, so a cut there loses only the last entries of the index.
    content = path.read_bytes()
    path.write_bytes(content[: len(content) * 4 // 5])
    timeline = load_timeline(scan([files.folder]), 1)
    assert "cut off" in timeline.archive.problems[0].cause
    for chosen, part in timeline.distributions(np.arange(len(timeline.samples))):
        assert np.array_equal(part.psd, psd[chosen])


def test_flipped_bytes_never_raise(files):
    content, random = files.moments().read_bytes(), np.random.default_rng(2)
    for attempt in range(60):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(8, 1600, 6)] = random.integers(0, 256, 6)
        path = with_content(files, damaged.tobytes(), "20171214180000")
        os.utime(path, (attempt, attempt))
        timeline = load_timeline(scan([files.folder]), 1)
        assert len(timeline.samples) or timeline.archive.problems


def test_classify_writes_the_rest_under_a_cap_on_memory_and_time(files, tmp_path):
    resource = pytest.importorskip("resource")
    files.moments()
    bad = [make(files, f"201712{day:02}000000") for day, make in enumerate(USELESS.values(), 1)]
    for hour, value in ((2, 0), (4, -1e31), (6, np.nan)):
        flux = np.full((2, 32), value, np.float32)
        bad.append(files.moments(f"20171215{hour:02}0000", 2, flux=flux))
    bad.append(files.moments("20171215070000", 2, flux=np.full((2, 32), 1e25, np.float32)))
    files.moments("20171215080000", 1)
    done = subprocess.run(
        [sys.executable, "-m", "app", "classify", files.folder, "-o", tmp_path / "out.csv"],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2),
    )
    assert done.returncode == 3
    assert "Traceback" not in done.stderr
    assert all(path.name in done.stderr for path in bad)
    with (tmp_path / "out.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 29
    assert {row["label"] for row in rows[20:28]} == {"UNK"}
