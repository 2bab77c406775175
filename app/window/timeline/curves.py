"""The field and the ion moments."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QRectF
from PyQt6.QtGui import QColor, QPainter

from app.window.state.detail import Envelope
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track, draw_key, power_of_ten
from app.window.widgets import theme
from app.window.widgets.text import draw_notice

_XYZ: Final = ("#2f7fe0", "#1fa363", "#e0483c")
"""Blue, green and red, as in the mission's own plots."""
_TICK_SPACING_PX = 26


class CurveTrack(Track):
    """Each column shows the whole range of its values, so that no spike is lost."""

    names: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()
    """An empty one stands for the ink's."""
    logarithmic = False

    def envelope(self, frame: Frame) -> Envelope:
        raise NotImplementedError

    def quantity(self, frame: Frame) -> str:
        raise NotImplementedError

    def missing(self) -> str:
        raise NotImplementedError

    def _colours(self) -> list[QColor]:
        return [QColor(colour) if colour else theme.foreground() for colour in self.colours]

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        low, high = self.envelope(frame)
        labels = (quantity := self.quantity(frame)), quantity.replace(" (", "\n(")
        if self.logarithmic:
            low, high = (np.log10(np.maximum(values, 1e-3)) for values in (low, high))
        known = np.isfinite(low) & np.isfinite(high)
        if not known.any():
            self.set_axis(0, 1, [], *labels)
            draw_notice(painter, rect, "" if self.session.reading else self.missing())
            return
        # Survey files include perigee, whose field would flatten all that can be labelled.
        beside_ions = known & frame.filled[:, None]
        scaled = beside_ions if beside_ions.any() else known
        bottom, top, ticks = self._scale(low[scaled].min(), high[scaled].max(), rect.height())
        self.set_axis(bottom, top, ticks, *labels)
        painter.setPen(theme.grid())
        for x in frame.xs(frame.ticks.times).tolist():
            painter.drawLine(QLineF(x, 0, x, rect.height()))
        for value, _ in ticks:
            y = (top - value) / (top - bottom) * rect.height()
            painter.drawLine(QLineF(0, y, rect.width(), y))
        height = round(rect.height() * frame.scale)
        upper, lower = (
            np.where(known, (top - values) * (height / (top - bottom)), np.nan)
            for values in (high, low)
        )
        picture = raster.curves(upper, lower, height, 1.2 * frame.scale, self._colours())
        raster.draw_indexed(painter, rect, *picture)

    def _scale(
        self, least: float, most: float, height: float
    ) -> tuple[float, float, list[tuple[float, str]]]:
        """Limits that move in steps, so that they hold still while panning, and their ticks."""
        least, most = float(least), float(most)
        if not self.logarithmic:
            least, most = min(least, 0), max(most, 0)
        rough = max(most - least, 1) / max(height / _TICK_SPACING_PX, 2)
        decade = 10 ** np.floor(np.log10(rough))
        step = float(next(decade * each for each in (1, 2, 5, 10) if decade * each >= rough))
        step = max(step, 1) if self.logarithmic else step
        bottom = np.floor(least / step * 2 - 0.1) * step / 2
        top = max(np.ceil(most / step * 2 + 0.1) * step / 2, bottom + 1.5 * step)
        return bottom, top, self._ticks(bottom, top, step)

    def _ticks(self, bottom: float, top: float, step: float) -> list[tuple[float, str]]:
        """At least two, since one alone tells no scale."""
        values = (np.arange(np.floor(bottom / step) + 1, np.ceil(top / step)) * step + 0).tolist()
        if len(values) > 1:
            return [(v, power_of_ten(round(v)) if self.logarithmic else f"{v:g}") for v in values]
        if step > 1 or not self.logarithmic:
            return self._ticks(bottom, top, step // 2 if self.logarithmic else step / 2)
        round_values = np.outer(10.0 ** np.arange(np.floor(bottom), top), (1, 3)).ravel().tolist()
        return [(np.log10(v), f"{v:g}") for v in round_values if bottom < np.log10(v) < top - 0.1]

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        draw_key(painter, rect, list(zip(self.names, self._colours(), strict=True)))


class FieldTrack(CurveTrack):
    stretch = 3
    names = ("Bx", "By", "Bz", "|B|")
    colours = (*_XYZ, "")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Magnetic field")

    def envelope(self, frame: Frame) -> Envelope:
        return self.session.data.field(frame)

    def quantity(self, frame: Frame) -> str:
        frames = " and ".join(self.session.timeline.field.frames(frame.start, frame.stop))
        return f"B {frames}".strip() + " (nT)"

    def missing(self) -> str:
        if self.session.timeline.field.files:
            return "No magnetic field (FGM) in this range"
        return "No magnetic field: there are no FGM files among the data"


@dataclass(frozen=True)
class Moment:
    title: str
    label: str
    columns: slice
    """Of `Timeline.moments`."""
    names: tuple[str, ...]
    colours: tuple[str, ...]
    logarithmic: bool


MOMENTS: Final = (
    Moment("Density", "n (cm⁻³)", slice(0, 1), ("n",), ("",), True),
    Moment("Velocity", "V (km/s)", slice(1, 4), ("Vx GSE", "Vy", "Vz"), _XYZ, False),
    Moment("Temperature", "T (eV)", slice(4, 6), ("T∥", "T⊥"), (_XYZ[0], _XYZ[2]), True),
)


class MomentTrack(CurveTrack):
    def __init__(self, session: Session, moment: Moment) -> None:
        super().__init__(session, moment.title)
        self._moment = moment
        self.names, self.colours = moment.names, moment.colours
        self.logarithmic = moment.logarithmic

    def envelope(self, frame: Frame) -> Envelope:
        low, high = self.session.data.moments(frame)
        return low[:, self._moment.columns], high[:, self._moment.columns]

    def quantity(self, frame: Frame) -> str:
        return self._moment.label

    def missing(self) -> str:
        return f"No {self.title.lower()} in this range; it comes from whole dis-moms files"
