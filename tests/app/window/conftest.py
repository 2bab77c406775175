import pytest
from PyQt6.QtCore import QEvent, QPointF, Qt
from PyQt6.QtGui import QKeySequence, QMouseEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox

from app.opening import OpenRequest, open_project
from app.window.main_window import OPEN_WINDOWS, MainWindow
from app.window.models.predicting import UNASKED
from app.window.widgets import theme

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Person:
    """Works a real window with the mouse and the keys."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session

    def wait(self, seconds=90):
        """Until no job or background work is left."""
        self.qtbot.wait(1)
        self.qtbot.waitUntil(lambda: not self.session.busy, timeout=seconds * 1000)

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def choose(self, title):
        """A menu entry."""
        self.window.menus.find(title).trigger()

    def track(self, title):
        return next(track for track in self.window.plots.tracks if track.title == title)

    def point(self, sample, track="Ion spectrogram"):
        return self.window.plots.point_of(self.track(track), self.session.samples.centre[sample])

    def mouse(self, kind, point, button=LEFT, keys=NO_KEYS):
        surface = self.window.plots.viewport()
        held = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else button
        changed = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else button
        event = QMouseEvent(kind, point, surface.mapToGlobal(point), changed, held, keys)
        QApplication.sendEvent(surface, event)

    def drag_between(self, start: QPointF, stop: QPointF, **how):
        self.mouse(QEvent.Type.MouseButtonPress, start, **how)
        self.mouse(QEvent.Type.MouseMove, stop, **how)
        self.mouse(QEvent.Type.MouseButtonRelease, stop, **how)

    def drag(self, first, last, track="Ion spectrogram", **how):
        """From one sample to another."""
        self.drag_between(self.point(first, track), self.point(last, track), **how)

    def click(self, sample, track="Ion spectrogram"):
        self.drag(sample, sample, track)

    def zoom_to(self, first, stop):
        self.session.viewport.show(*self.session.samples.span(slice(first, stop)))

    def warning(self):
        """The text of the message box that comes up, which is then closed."""

        def boxes():
            shown = QApplication.topLevelWidgets()
            return [w for w in shown if isinstance(w, QMessageBox) and w.isVisible()]

        self.qtbot.waitUntil(lambda: bool(boxes()), timeout=30_000)
        text = (box := boxes()[0]).text()
        box.close()
        return text


@pytest.fixture
def open_window(qtbot):
    """Opens a project or data as the command does, and returns a `Person` once all is read."""

    def opened(*paths, predict_unasked=False, **options):
        theme.settings().setValue(UNASKED, predict_unasked)
        theme.apply()
        request = OpenRequest(paths, **options)
        window = MainWindow(open_project(request), request)
        window.show()
        with qtbot.waitActive(window):
            window.activateWindow()
        person = Person(qtbot, window)
        person.wait()
        return person

    yield opened
    for window in list(OPEN_WINDOWS):
        window.session.jobs.close()
        window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
