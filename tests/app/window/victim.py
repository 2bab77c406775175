"""A window that works at random until it is killed: victim.py PROJECT SCRATCH SEED.

Before each change it prints "want" and the labels that should result, and after it "have".
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtTest import QTest

from app.opening import OpenRequest, open_project
from app.window.exchange.exporting import ExportDialog
from app.window.exchange.importing import ImportDialog
from app.window.launch import make_application
from app.window.main_window import MainWindow
from labeler import folders, utc
from labeler.classes import TOKENS, UNLABELLED

project, scratch, seed = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng(seed)
application = make_application()
window = MainWindow(open_project(request := OpenRequest([project])), request)
window.show()
session = window.session


def say(word, codes):
    print(word, codes.tobytes().hex(), flush=True)


def edit():
    before = session.editor.codes.copy()
    part = slice(*np.sort(random.choice(len(before), 2, replace=False)).tolist())
    code, wanted = int(random.choice([*TOKENS, UNLABELLED])), before.copy()
    wanted[part] = code
    say("want", wanted)
    window.labelling.paint(part, code)
    say("have", session.editor.codes)
    if random.random() < 0.3 and (wanted != before).any():
        say("want", before)
        window.menus.find("Undo").trigger()
        say("have", session.editor.codes)
    yield


def import_file():
    samples = session.samples
    wanted = random.choice(list(TOKENS), len(samples)).astype(np.int8)
    rows = zip(utc.iso_array(samples.epoch), utc.iso_array(samples.stop), wanted, strict=True)
    lines = ["start,stop,label", *(f"{a},{b},{TOKENS[code]}" for a, b, code in rows)]
    (file := scratch / "list.txt").write_text("\n".join(lines))
    window.menus.find("Import…").trigger()
    dialog = next(each for each in window.findChildren(ImportDialog) if each.isVisible())
    dialog.path.edit.setText(str(file))
    dialog.button.click()
    while dialog.button.text() != "Import":
        yield
    say("want", wanted)
    dialog.button.click()
    say("have", session.editor.codes)


def export():
    window.menus.find("Export…").trigger()
    dialog = next(each for each in window.findChildren(ExportDialog) if each.isVisible())
    name = f"{seed}-{random.integers(10**9)}{random.choice(['.cdf', '.csv'])}"
    dialog.path.edit.setText(str(scratch / "exports" / name))
    QTest.keyClick(dialog.path.edit, Qt.Key.Key_Return)
    yield from ()


def predict():
    shutil.rmtree(folders.cache() / "predictions", ignore_errors=True)
    window.menus.find("Predict").trigger()
    yield


def work(task):
    while session.reading:
        yield
    say("have", session.editor.codes)
    while True:
        yield from edit()
        if not session.jobs.running:
            yield from task()


steps, timer = work([edit, import_file, export, predict][seed % 4]), QTimer()
timer.timeout.connect(lambda: next(steps))
timer.start(1)
application.exec()
