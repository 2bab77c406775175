"""The table of actions: its keys, its page in the manual, and a random walk through it."""

import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtWidgets import QApplication, QDialog

from app.window.editing.gestures import MOUSE_HELP
from labeler.errors import LabelerError
from labeler.project.project import Project

MANUAL = Path(__file__).parents[3] / "docs" / "keys.md"
STEPS = int(os.environ.get("MMS_LABELER_STEPS", 350))
LEFT_OUT = (
    "Quit", "Open data", "New project", "Try the demo", "Add a model file", "About",
    "Choose a model", "Download", "Predict", "Why this", "Save",
)  # fmt: skip
"""They leave the window, wait for an answer, or start TensorFlow."""


def test_no_two_actions_share_a_key(open_window):
    keys = Counter(key for entry in open_window().window.menus.entries for key in entry.keys)
    assert len(keys) > 50
    assert [key for key, count in keys.items() if count > 1] == []


def test_the_manual_lists_every_key(open_window, tmp_path):
    sections = {"Mouse": MOUSE_HELP.items()} | {
        menu: [(" or ".join(f"`{key}`" for key in each.keys), each.title) for each in entries]
        for menu, entries in open_window().window.menus.with_keys().items()
    }
    tables = "".join(
        f"\n## {name}\n\n| Do | To |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in rows)
        for name, rows in sections.items()
    )
    (tmp_path / "tables.md").write_text(tables, "utf-8")
    assert MANUAL.read_text("utf-8").endswith(tables), f"its tables should be {tmp_path}/tables.md"


@pytest.mark.timeout(STEPS)
@pytest.mark.parametrize("data", ["simulated", "real", "none"])
def test_a_random_walk_raises_nothing(open_window, predicted_pass, request, monkeypatch, data):
    if data == "real":
        person = open_window(request.getfixturevalue("real_data") / "archive")
    else:
        person = open_window(*[predicted_pass[0]] * (data == "simulated"))
    window, session = person.window, person.session
    random, raised = np.random.default_rng([STEPS, len(data)]), []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, at: raised.append(error))
    buttons = [Qt.MouseButton.LeftButton] * 4 + [Qt.MouseButton.RightButton]
    for _ in range(STEPS // 3 if data == "none" else STEPS):
        entries = [each for each in window.menus.entries if not each.title.startswith(LEFT_OUT)]
        if random.random() < 0.75:
            entries[random.integers(len(entries))].action.trigger()
        else:
            size = window.plots.width(), window.plots.height()
            start, stop = (QPointF(*random.uniform(-0.02, 1.02, 2) * size) for _ in "ab")
            stop = start if random.random() < 0.4 else stop
            person.drag_between(start, stop, button=buttons[random.integers(len(buttons))])
        QApplication.processEvents()
        if isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            dialog.reject()
        for error in raised:
            if not isinstance(error, LabelerError):
                raise error
    person.wait()
    assert [error for error in raised if not isinstance(error, LabelerError)] == []
    with Project(session.project.folder) as project:
        stored, _ = project.labels.at(session.probe, session.samples.centre)
    assert np.array_equal(stored, session.editor.codes)
