"""Use a window at whatever desk the environment describes: desk.py DATA PICTURE."""

import json
import sys
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QLocale, Qt
from PyQt6.QtTest import QTest

from app.opening import OpenRequest, open_project
from app.window.launch import make_application
from app.window.main_window import MainWindow
from labeler import utc

application = make_application()
window = MainWindow(open_project(request := OpenRequest([Path(sys.argv[1])])), request)
window.show()
session, plots = window.session, window.plots


def settle():
    QTest.qWait(30)
    while session.busy:
        QTest.qWait(10)


settle()
session.viewport.show(utc.parse("2017-11-16 02:00"), utc.parse("2017-11-16 02:05"))
track = next(track for track in plots.tracks if track.title == "Ion spectrogram")
first, last = (plots.point_of(track, session.samples.centre[n]).toPoint() for n in (11, 37))
QTest.mousePress(plots.viewport(), Qt.MouseButton.LeftButton, pos=first)
QTest.mouseRelease(plots.viewport(), Qt.MouseButton.LeftButton, pos=last)
settle()
picture = window.analysis.distribution.chart.panels[0].picture
rows, columns = np.nonzero(pg.functions.ndarray_from_qimage(picture)[..., 3] > 230)
window.grab().save(sys.argv[2])
needs, room = window.minimumSizeHint(), window.screen().availableGeometry().size()
seen = {
    "labelled": np.flatnonzero(session.editor.codes >= 0).tolist(),
    "ticks": plots.frame.ticks.texts,
    "scale": plots.frame.scale,
    "beam": [columns.mean() / picture.width(), rows.mean() / picture.height()],
    "fits": needs.width() <= room.width() and needs.height() <= room.height() - 60,
    "tools": window.menus.toolbar.sizeHint().width() <= room.width(),
    "number": QLocale().toString(2.5),
}
print(json.dumps(seen))
window.close()
