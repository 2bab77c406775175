"""The child process that reads the field changes no result, whatever becomes of it."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

import classifier
from classifier.prediction import field_reader
from classifier.simulator import write_pass
from labeler import folders, utc
from labeler.archive import summaries
from labeler.archive.files import scan


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two field files, in two months that both need both."""
    folder, start = tmp_path_factory.mktemp("data"), utc.parse("2017-12-31 23:45")
    write_pass(folder, minutes=30, start=start, products=["dis-moms", "fgm"])
    return folder


@pytest.fixture
def expected(data, monkeypatch):
    """What one process alone gives. Afterwards the cache is empty, and a child always starts."""
    table = classifier.classify(data)
    assert "field" in table["model"].iloc[0]
    shutil.rmtree(folders.cache())
    monkeypatch.setattr(field_reader, "LEAST_BYTES_FOR_A_CHILD", 1)
    return table


def test_the_child_reads_every_file(data, expected, monkeypatch):
    monkeypatch.delattr(summaries, "read_field")
    pd.testing.assert_frame_equal(classifier.classify(data), expected, check_exact=True)


@pytest.mark.parametrize("trouble", ["it cannot start", "it dies", "the cache keeps nothing"])
def test_what_the_child_leaves_is_read_here(data, expected, monkeypatch, tmp_path, trouble):
    if trouble == "it cannot start":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    elif trouble == "it dies":
        monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    else:
        monkeypatch.setenv("MMS_LABELER_CACHE_GB", "0")
    pd.testing.assert_frame_equal(classifier.classify(data), expected, check_exact=True)


@pytest.mark.usefixtures("expected")
def test_a_damaged_file_is_named_and_no_child_is_left(data, run, tmp_path, monkeypatch):
    children, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        children.append(start(*arguments, **options))
        return children[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    files = scan([shutil.copytree(data, tmp_path / "data")]).field_files
    with field_reader.field_reader(files):
        pass
    files[0].path.write_bytes(b"not a CDF file")
    status, _, errors = run("classify", tmp_path / "data", "-o", tmp_path / "out.csv")
    assert status == 3
    assert files[0].path.name in errors
    assert [child.returncode is not None for child in children] == [True, True]
