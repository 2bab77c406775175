"""The window, on a machine whose GPU fails."""

import os
from pathlib import Path

import pytest

from tests import failing_gpu

_IN_EVERY_PROCESS = """
import sys
if sys.orig_argv[-1] == "predict":
    import pytest, tests.failing_gpu
    tests.failing_gpu.plug_in(pytest.MonkeyPatch())
"""


@pytest.fixture(autouse=True)
def _failing_gpu(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(_IN_EVERY_PROCESS)
    root = Path(failing_gpu.__file__).parents[1]
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{root}")


def test_the_predictions_come_and_the_status_bar_says_why(open_window, simulated_pass):
    person = open_window(simulated_pass[0])
    note = person.window.status.gpu
    assert not note.isVisible()
    person.press("P")
    person.wait()
    assert "compact" in [model.name for model in person.session.predictions.models]
    assert note.isVisible()
    note.click()
    assert failing_gpu.CAUSE in person.warning()
