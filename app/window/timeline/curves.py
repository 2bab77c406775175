"""Panels of curves: the field, the ion moments, and what follows from them."""

import numpy as np
from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.panel_track import PanelTrack
from app.window.timeline.track import draw_key
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.panels.catalogue import RANGE_OPACITY
from labeler.panels.curves import Envelope, RowCurves
from labeler.panels.scale import curve_scale

_REMARK_WIDTH = 100


class CurveTrack(PanelTrack):
    """Each column shows the whole range of its values, so that no spike is lost."""

    def _colours(self) -> list[QColor]:
        return [QColor(colour or theme.foreground()) for _, colour in self.spec.curves]

    def envelope(self, frame: Frame) -> Envelope | None:
        """None where there is nothing to draw."""
        if not (curves := self.panel_data.curves.get(self.spec.name)):
            return None
        envelope = curves.envelope(frame)
        if self.burst:
            envelope = self.burst.over_envelope(envelope, frame, self.spec)
        return envelope if np.isfinite(envelope).all(axis=0).any() else None

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if not (envelope := self.envelope(frame)):
            self.set_scale(None, painter, rect)
            # In a gap of the data every panel is empty, and the layout holds still.
            settled = self.panel_data.up_to_date and self.spec.name in self.panel_data.curves
            if settled and (frame.filled.any() or not len(frame.samples)):
                self.set_empty(True)
            if settled and self.rows:
                draw_notice(painter, rect, self._missing(frame))
            return
        self.set_empty(False)
        scale = curve_scale(self.spec, envelope, frame, self.session.timeline.field)
        self.set_scale(scale, painter, rect)
        painter.setPen(theme.grid())
        lines = [QLineF(x, 0, x, rect.height()) for x in frame.xs(frame.ticks.times).tolist()]
        ys = [round((1 - fraction) * rect.height()) for fraction, _ in self.ticks]
        for line in [*lines, *(QLineF(0, y, rect.width(), y) for y in ys)]:
            painter.drawLine(line)
        height = round(rect.height() * frame.scale)
        lower, upper = ((1 - scale.fractions(values)) * height for values in envelope)
        # The remarks go under the curves, in the left corner that has less of them.
        left = upper[: round(_REMARK_WIDTH * frame.scale)]
        high = (left < height / 3).sum() > (left > 2 * height / 3).sum()
        corner = Qt.AlignmentFlag.AlignBottom if high else Qt.AlignmentFlag.AlignTop
        painter.setPen(theme.faint_foreground())
        painter.drawText(rect.adjusted(4, 0, 0, 0), corner, self.set_captions(frame))
        half_turn = abs(np.diff(scale.fractions([0, 180]))[0]) * height
        longest_step = half_turn if self.spec.wraps else np.inf
        colours = self._colours()
        layers = [(slice(None), colours)]
        if len(colours) == 1:
            layers = [(slice(1, 2), colours)]
            if (upper[:, 0] < lower[:, 0]).any():
                layers.insert(0, (slice(0, 1), [theme.translucent(colours[0], RANGE_OPACITY)]))
        for part, inks in layers:
            rows = upper[:, part], lower[:, part]
            picture = raster.curves(*rows, height, 1.2 * frame.scale, inks, longest_step)
            raster.draw_indexed(painter, rect, *picture)

    def _missing(self, frame: Frame) -> str:
        field, what = self.session.timeline.field, self.title.split(",")[0].lower()
        if self.spec.needs_field and not field.frames(frame.start, frame.stop):
            return f"No {what}: no FGM file covers this range"
        if not frame.filled.any():
            return f"No {what}: there are no ion samples in this range"
        if self.spec.needs_moments:
            return f"No {what}: the ion files of this range do not hold it"
        return f"No {what} in this range"

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        """The key of several curves, or the value of a single one at the cursor."""
        if not self.scale_shown:
            return
        names = [name for name, _ in self.spec.curves]
        if len(names) > 1:
            draw_key(painter, rect, list(zip(names, self._colours(), strict=True)))
        elif np.isfinite(value := self._value_at(self.session.viewport.cursor)):
            whole = abs(value) >= 100 or self.spec.is_angle
            text = (f"{value:.0f}" if whole else f"{value:.2g}").replace("-", "−")
            space = "" if self.spec.is_angle else " "
            painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text + space + self.spec.unit)

    def _value_at(self, time: int) -> float:
        if not self.frame or not self.frame.start <= time < self.frame.stop:
            return np.nan
        samples = self.panel_data.curves.get(self.spec.name)
        for curves in (self.burst.curves(self.spec) if self.burst else None, samples):
            if isinstance(curves, RowCurves) and np.isfinite(value := curves.at(time)):
                return value
        return np.nan
