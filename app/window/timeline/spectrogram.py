"""The omnidirectional ion spectrogram."""

from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.panel_track import PanelTrack, draw_tag, text_beside
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler import utc
from labeler.panels.catalogue import FLUX_COLOUR_MAP, FLUX_UNIT, Limits, Panel
from labeler.panels.scale import Scale, scale_of
from labeler.panels.spectrogram import ENERGY_LIMITS, NO_COUNTS_COLOUR, colour_positions


@lru_cache(4)
def flux_palette(limits: Limits = Panel.colour_limits) -> tuple[int, ...]:
    """A colour for each level of a spectrogram. No data shows the background."""
    colours = raster.colour_map(FLUX_COLOUR_MAP)
    levels = (colours[round(position * 255)] for position in colour_positions(limits).tolist())
    return raster.TRANSPARENT, QColor(NO_COUNTS_COLOUR).rgba(), *levels


class SpectrogramTrack(PanelTrack):
    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        limits = self.spec.limits or ENERGY_LIMITS
        self.set_empty(not (len(frame.samples) or self.session.reading))
        self.set_scale(None if self.rows else scale_of(self.spec, limits), painter, rect)
        if frame.filled.any():
            levels = self.session.data.spectrogram(
                frame, round(rect.height() * frame.scale), limits
            )
            if self.burst:
                levels = self.burst.over_image(levels, frame, limits)
            raster.draw_indexed(painter, rect, levels, flux_palette(self.spec.colour_limits))
        else:
            draw_notice(painter, rect, self._missing(frame))
        if remarks := self.set_captions(frame):
            draw_tag(painter, 1, remarks, rect.width())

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
        if not self.scale_shown:
            return
        bar, metrics = QRectF(rect.left(), rect.top(), 8, rect.height()), painter.fontMetrics()
        shades = np.arange(256, dtype=np.uint8)[::-1, None]
        raster.draw_indexed(painter, bar, shades, raster.colour_map(FLUX_COLOUR_MAP))
        painter.setPen(theme.faint_foreground())
        scale = Scale(*self.spec.colour_limits, log=True)
        for fraction, text in scale.ticks(rect.height() / metrics.height()):
            place = text_beside((1 - fraction) * rect.height(), rect, bar.right() + 3, 50)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)
        for text in (FLUX_UNIT, FLUX_UNIT.replace(" sr", "\nsr")):
            if metrics.size(0, text).width() <= rect.height() + 8:
                _draw_upright(painter, QPointF(rect.left() + 51, rect.center().y()), text)
                break


def _draw_upright(painter: QPainter, centre: QPointF, text: str) -> None:
    painter.save()
    painter.setPen(theme.foreground())
    painter.translate(centre)
    painter.rotate(-90)
    painter.drawText(QRectF(-150, -20, 300, 40), Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
