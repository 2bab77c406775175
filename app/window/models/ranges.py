"""Choosing the range of time that training or a score takes its labels from."""

from collections.abc import Mapping

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QComboBox

from app.window.state.viewport import Span, Viewport
from labeler import utc
from labeler.errors import LabelerError

_ALL: Span = (utc.EARLIEST, utc.LATEST)
_VIEW, _SELECTION = "What is in view now", "What is selected now"


class RangeBox(QComboBox):
    """The view or the selection is taken when it is chosen, and stays while either moves on."""

    chosen = pyqtSignal()

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self._viewport = viewport
        self._ranges: dict[str, Span] = {}
        self._months: dict[str, Span] = {}
        self.span = _ALL
        self.setAccessibleName("Range")
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(26)
        self.textActivated.connect(self._choose)
        self._fill()

    def offer_months(self, months: Mapping[str, Span]) -> None:
        if months != self._months:
            self._months = dict(months)
            self._fill()

    def _fill(self) -> None:
        self._ranges = {"All times": _ALL} | self._months
        if self.span not in self._ranges.values():
            start, stop = (utc.show(time)[:16] for time in self.span)
            self._ranges[f"{start} to {stop.removeprefix(start[:11])}"] = self.span
        self.clear()
        self.addItems([*self._ranges, _VIEW, _SELECTION])
        self.setCurrentIndex(list(self._ranges.values()).index(self.span))

    def _choose(self, text: str) -> None:
        now = {_VIEW: self._viewport.span, _SELECTION: self._viewport.selection}
        span = (self._ranges | now)[text]
        self.span = span or self.span
        self._fill()
        if not span:
            raise LabelerError("Nothing is selected. Select a range on the timeline first.")
        self.chosen.emit()
