"""The main job, done on the real program from outside, with a real pointer and keyboard."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pycdfpp
import pytest

from labeler.classes import UNK, UNLABELLED
from labeler.labels.intervals import Origin
from labeler.project.project import Project

pytestmark = pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=90).stdout.strip()


def eventually(check, attempt=lambda: None):
    for _ in range(400):
        attempt()
        time.sleep(0.25)
        if check():
            return
    pytest.fail("it never happened")


def focus(title, process):
    search = "search", "--sync", "--onlyvisible", "--all", "--pid", process.pid, "--name", title
    window = xdotool(*search).split()[0]
    xdotool("windowfocus", "--sync", window)
    return window


@contextmanager
def program(project):
    """Yields the process and its window once the data show. It ends by being killed."""
    with subprocess.Popen([sys.executable, "-m", "app", project]) as process:
        try:
            yield process, focus("MMS1.*MMS Labeler", process)
        finally:
            process.kill()


def test_open_brush_predict_accept_undo_kill_reopen_export(simulated_pass, tmp_path, run):
    data, truth = simulated_pass
    project, output = tmp_path / "project", tmp_path / "labels.cdf"
    assert run("new", project, "--data", data)[0] == 0

    def labels():
        with Project(project) as opened:
            return opened.labels.at(1, truth.epoch + 2_250_000_000)[0]

    with program(project) as (_, window):

        def brush():
            at = "mousemove", "--window", window
            xdotool("key", "5", *at, 120, 500, "mousedown", 1, *at, 200, 500, "mouseup", 1)

        eventually(lambda: (labels() == UNK).any(), brush)
        brushed = labels()
        xdotool("key", "p")
        eventually(lambda: (labels() != UNLABELLED).all(), lambda: xdotool("key", "shift+a"))
        accepted = labels()
        xdotool("key", "ctrl+z")
        eventually(lambda: (labels() == brushed).all())

    assert (labels() == brushed).all()
    with program(project) as (process, _):
        eventually(lambda: (labels() == accepted).all(), lambda: xdotool("key", "ctrl+y"))
        xdotool("key", "ctrl+e")
        focus("Export", process)
        xdotool("type", "--delay", 2, output)
        xdotool("key", "Return")
        eventually(output.exists)

    exported = pycdfpp.load(str(output))
    [source] = data.rglob("*dis-dist*.cdf")
    assert exported["Epoch"].values.tobytes() == pycdfpp.load(str(source))["Epoch"].values.tobytes()
    codes, painted = exported["label"].values.ravel(), brushed == UNK
    assert np.array_equal(codes, accepted)
    assert 40 < painted.sum() < 90
    assert (codes[painted] == UNK).all()
    assert np.array_equal(exported["origin"].values.ravel() == Origin.PAINTED, painted)
    clear = ~painted & (truth.codes != UNK)
    assert (codes == truth.codes)[clear].mean() > 0.9
    assert exported["probability"].values.sum(axis=1) == pytest.approx(1, abs=1e-3)
