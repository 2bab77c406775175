"""Where a person is looking. All of it is in TT2000, so it outlives any change of the data."""

from typing import Final

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QWheelEvent

from labeler import utc
from labeler.panels.burst import LONGEST_AT_BURST_CADENCE

SHORTEST: Final = utc.SECOND
EARLIEST: Final = utc.parse("2010-01-01")
LATEST: Final = utc.parse("2060-01-01")
_ZOOM_PER_NOTCH: Final = 1.35

Span = tuple[int, int]


class Viewport(QObject):
    range_changed = pyqtSignal()
    cursor_changed = pyqtSignal()
    selection_changed = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.start, self.stop = EARLIEST, EARLIEST + utc.DAY
        self.cursor = self.anchor = self.start
        """The cursor follows the mouse, and goes back to the anchor when the mouse leaves."""
        self.selection: Span | None = None
        self.placed = False
        """Whether the range was chosen. Until then it follows the data as they are read."""

    @property
    def span(self) -> Span:
        return self.start, self.stop

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def shows_records(self) -> bool:
        """Whether the range is short enough for burst data to be drawn record by record."""
        return self.length <= LONGEST_AT_BURST_CADENCE

    def show(self, start: int, stop: int, margin: float = 0) -> None:
        """`margin` is added on each side, as a fraction of the range."""
        length = min(max(round((stop - start) * (1 + 2 * margin)), SHORTEST), LATEST - EARLIEST)
        start = min(max((int(start) + int(stop) - length) // 2, EARLIEST), LATEST - length)
        self.placed = True
        if (start, start + length) != self.span:
            self.start, self.stop = start, start + length
            self.range_changed.emit()

    def pan(self, nanoseconds: float) -> None:
        self.show(self.start + round(nanoseconds), self.stop + round(nanoseconds))

    def centre_on(self, time: int) -> None:
        self.pan(time - (self.start + self.stop) // 2)

    def zoom(self, factor: float, about: int) -> None:
        """Multiply the range's length, keeping one time where it is on the screen."""
        factor = max(factor, SHORTEST / self.length)
        before, after = about - self.start, self.stop - about
        self.show(about - round(before * factor), about + round(after * factor))

    def roll(self, event: QWheelEvent, about: int) -> None:
        """The wheel zooms, and pans sideways or with Shift."""
        across, along = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if Qt.KeyboardModifier.ShiftModifier in event.modifiers() or abs(across) > abs(along):
            self.pan(-(across or along) * self.length / 10)
        else:
            self.zoom(_ZOOM_PER_NOTCH**-along, about)

    def hover(self, time: int | None) -> None:
        time = self.anchor if time is None else int(time)
        if time != self.cursor:
            self.cursor = time
            self.cursor_changed.emit()

    def go_to(self, time: int) -> None:
        """Put the cursor somewhere to stay, and bring it into view."""
        self.anchor = int(time)
        if not self.start <= time < self.stop:
            self.centre_on(self.anchor)
        self.hover(time)

    def select(self, span: Span | None) -> None:
        if span != self.selection:
            self.selection = span
            self.selection_changed.emit()
