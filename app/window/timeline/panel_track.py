"""A row of the timeline that draws a `Panel`, with its axis."""

from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QFontMetrics, QPainter

from app.window.timeline.frame import Frame
from app.window.timeline.panel_data import PanelData
from app.window.timeline.track import Track
from app.window.widgets import theme
from labeler.panels.burst import Burst
from labeler.panels.captions import Remark, captions
from labeler.panels.catalogue import Panel
from labeler.panels.scale import Scale, Ticks

_Align = Qt.AlignmentFlag


class PanelTrack(Track):
    def __init__(self, data: PanelData, panel: Panel) -> None:
        super().__init__(data.session, panel.title)
        self.panel_data, self.label = data, panel.symbol
        self.scale_shown: Scale | None = None
        self.ticks: Ticks = []
        self.remarks: list[Remark] = []
        self.set_panel(panel)
        data.changed.connect(self.stale)

    def set_panel(self, panel: Panel) -> None:
        self.spec, self.stretch = panel, panel.height
        self.stale()

    @property
    def burst(self) -> Burst | None:
        """The records to draw over the samples, if the view is near enough."""
        return self.panel_data.burst if Burst.serves(self.spec) else None

    def set_empty(self, empty: bool) -> None:
        """A panel without data shrinks to one line."""
        self.rows = QFontMetrics(theme.small_font()).height() + 1 if empty else 0

    def set_scale(self, scale: Scale | None, painter: QPainter, rect: QRectF) -> None:
        self.scale_shown, self.remarks = scale, []
        self.ticks = scale.ticks(rect.height() / painter.fontMetrics().height()) if scale else []

    def set_captions(self, frame: Frame) -> str:
        """Take the axis label and the remarks for this frame, and return the remarks in short."""
        self.label, self.remarks = captions(self.spec, self.session.timeline, frame, self.burst)
        return ". ".join(each.short for each in self.remarks)

    def describe(self, time: int) -> str:
        return "\n".join(each.sentence for each in self.remarks)

    def describe_title(self) -> str:
        return f"{self.title}\nClick for its settings and other panels. Drag to move it."

    def draw_title(self, painter: QPainter, rect: QRectF) -> None:
        short = rect.height() < 2 * painter.fontMetrics().height() - 6
        label = self.spec.symbol.split("\n")[0] if short else self.label
        painter.setPen(theme.faint_foreground() if self.rows else theme.foreground())
        painter.drawText(rect.adjusted(0, -8, 0, 8), _Align.AlignVCenter, label)
        painter.setPen(theme.faint_foreground())
        for fraction, text in self.ticks:
            y = min(round((1 - fraction) * rect.height()), rect.height() - 1)
            painter.drawLine(QLineF(-4, y, -2, y))
            place = text_beside(y, rect, rect.left(), rect.width() - 4)
            painter.drawText(place, _Align.AlignRight | _Align.AlignVCenter, text)


def text_beside(y: float, rect: QRectF, left: float, width: float) -> QRectF:
    """Where a tick's text goes. One at either end stays clear of the next panel's."""
    return QRectF(left, min(max(y, rect.top() + 4), rect.bottom() - 5) - 10, width, 20)


def draw_tag(painter: QPainter, left: float, text: str, right: float) -> None:
    """Write a few words over the top of a panel, if they fit before `right`."""
    place = painter.boundingRect(QRectF(left, 1, 0, 0), 0, f" {text} ")
    if place.right() < right:
        painter.fillRect(place, theme.translucent(theme.background(), 0.8))
        painter.setPen(theme.foreground())
        painter.drawText(place, 0, f" {text} ")
