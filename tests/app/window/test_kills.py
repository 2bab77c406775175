"""Kill the program at random moments. MMS_LABELER_KILLS=200 makes the long run."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pycdfpp
import pytest

from labeler import cache, folders
from labeler.exchange.reading import read_labels
from labeler.project import backups
from labeler.project.project import Project, file_of

KILLS = int(os.environ.get("MMS_LABELER_KILLS", 4))
LONGEST_SECONDS = (0.5, 2, 2, 6)
"""For editing, importing, exporting and predicting: time enough to get through each."""


def kill_at_random(project, scratch, seed):
    """Returns what the program printed. Its jobs die with it, as in a power cut."""
    command = [sys.executable, Path(__file__).with_name("victim.py"), project, scratch, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as victim:
        first = [victim.stdout.readline() for _ in ("have", "want", "have")]
        delay = np.random.default_rng(seed).uniform(0.1, LONGEST_SECONDS[seed % 4])
        threading.Timer(delay, os.killpg, (victim.pid, signal.SIGKILL)).start()
        lines = [*first, *victim.stdout]
    assert victim.returncode == -signal.SIGKILL
    return [line.split() for line in lines if line.endswith("\n")]


@pytest.mark.timeout(60 * KILLS)
def test_no_acknowledged_edit_is_lost_and_no_file_is_half_written(predicted_pass, tmp_path):
    data, truth = predicted_pass
    project, edits = tmp_path / "project", 0
    Project.create(project, [data]).close()
    for seed in range(KILLS):
        said = kill_at_random(project, tmp_path, seed)
        wants, haves = (
            [codes for word, codes in said if word == each] for each in ("want", "have")
        )
        assert haves[1:] == wants[: len(haves) - 1]
        with Project(project, edit=True) as reopened:
            stored = reopened.labels.at(1, truth.epoch + 2_250_000_000)[0].tobytes().hex()
        assert stored in (haves[-1], *wants[len(haves) - 1 :])
        edits += len(haves) - 1
        for entry in folders.cache().glob("*/*.arrays"):
            assert cache.load(entry) is not None
    exports = list((tmp_path / "exports").glob("[0-9]*"))
    for path in exports:
        assert read_labels(path).interval_count
        if path.suffix == ".cdf":
            assert len(pycdfpp.load(str(path))["model"].values) == len(truth.epoch)
    assert backups.newest_sound(file_of(project)) == backups.backups_of(file_of(project))[0]
    print(f"{KILLS} kills, {edits} acknowledged edits, {len(exports)} whole exports")
