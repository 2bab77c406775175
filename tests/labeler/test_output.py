"""What killed and running writers leave in a folder."""

import errno
import os
import subprocess
import sys

import numpy as np
import pytest

from labeler.output import atomic_output

WRITER = """
import pathlib, sys
from labeler.output import atomic_output
with atomic_output(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("theirs")
    print(flush=True)
    input()
"""


def write(path):
    with atomic_output(path) as scratch:
        scratch.write_text("ours")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("killed", [True, False])
def test_the_next_writer_clears_up_only_after_a_dead_one(tmp_path, killed):
    command = [sys.executable, "-c", WRITER, tmp_path / "b.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        if killed:
            other.kill()
            other.wait()
        assert len(names(tmp_path)) == 1
        write(tmp_path / "a.txt")
        other.communicate(None if killed else b"\n")
    assert names(tmp_path) == (["a.txt"] if killed else ["a.txt", "b.txt"])


def test_a_folder_whose_lock_cannot_be_tested_goes_only_when_it_is_old(tmp_path):
    for name in ("old", "new"):
        (folder := tmp_path / f".partial-{name}").mkdir()
        (folder / "partial.cdf").touch()
    os.utime(tmp_path / ".partial-old" / "partial.cdf", (0, 0))
    write(tmp_path / "a.txt")
    assert names(tmp_path) == [".partial-new", "a.txt"]


def test_a_file_is_written_in_a_folder_with_ordinary_permissions(tmp_path):
    """On Windows the file inherits them, and keeps them when it is moved."""
    (ordinary := tmp_path / "ordinary").mkdir()
    with atomic_output(tmp_path / "a.txt") as scratch:
        scratch.touch()
        assert scratch.parent.stat().st_mode == ordinary.stat().st_mode


def test_classify_gives_the_same_with_a_full_cache_disk(simulated_pass, run, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", full)
        patch.setattr(np, "save", full)
        assert run("classify", simulated_pass[0], "-o", tmp_path / "full.csv")[0] == 0
    assert run("classify", simulated_pass[0], "-o", tmp_path / "roomy.csv")[0] == 0
    assert (tmp_path / "full.csv").read_bytes() == (tmp_path / "roomy.csv").read_bytes()
