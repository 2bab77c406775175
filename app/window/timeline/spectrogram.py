"""The omnidirectional ion spectrogram."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from app.window.state.detail import LOG_ENERGY, LOG_FLUX, LOWEST
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track, draw_upright, power_of_ten
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler import utc

FLUX_UNIT = "keV/(cm² s sr keV)"


def flux_palette() -> list[int]:
    """No data shows the background, and no counts is a grey that neither theme has."""
    return [
        raster.TRANSPARENT,
        QColor("#3a3a42").rgba(),
        *raster.colour_map("viridis", 256 - LOWEST),
    ]


class SpectrogramTrack(Track):
    stretch = 4

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Ion spectrogram")

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        self.set_axis(
            *LOG_ENERGY,
            [(n, power_of_ten(n)) for n in range(1, 5)],
            "Ion energy (eV)",
            "Ions\n(eV)",
        )
        if not frame.filled.any():
            draw_notice(painter, rect, self._missing(frame))
            return
        levels = self.session.data.spectrogram(frame, round(rect.height() * frame.scale))
        raster.draw_indexed(painter, rect, levels, flux_palette())

    def _missing(self, frame: Frame) -> str:
        samples = frame.samples
        if self.session.reading:
            return "Reading files…"
        if not len(samples):
            return "No ion data: there are no usable dis-dist or dis-moms files among the data"
        nearest = int(samples.epoch[samples.nearest((frame.start + frame.stop) // 2)])
        key = "[" if nearest < frame.start else "]"
        return f"No ion data in this range. The nearest are at {utc.show(nearest)}: press {key}"

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        draw_colour_bar(painter, rect, flux_palette()[LOWEST:], LOG_FLUX, FLUX_UNIT)


def draw_colour_bar(
    painter: QPainter, rect: QRectF, palette: list[int], decades: tuple[int, int], unit: str
) -> None:
    """An upright logarithmic bar, 62 pixels wide with its texts."""
    bar = QRectF(rect.left(), rect.top(), 10, rect.height())
    raster.draw_indexed(painter, bar, np.arange(len(palette), dtype=np.uint8)[::-1, None], palette)
    painter.setPen(theme.faint_foreground())
    low, high = decades
    every = int(np.ceil((high - low) * 16 / max(rect.height(), 1)))
    for decade in range(low, high + 1, every):
        y = rect.bottom() - (decade - low) / (high - low) * rect.height()
        place = QRectF(bar.right() + 4, min(max(y, rect.top() + 5), rect.bottom() - 5) - 10, 40, 20)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, power_of_ten(decade))
    for text in (unit, unit.replace(" sr", "\nsr")):
        if painter.fontMetrics().size(0, text).width() <= rect.height() + 12:
            draw_upright(painter, QPointF(rect.left() + 52, rect.center().y()), text)
            break
