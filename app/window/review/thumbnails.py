"""Small pictures of a few samples, side by side."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from app.window.distribution.axes import Axes, decade_ticks
from app.window.distribution.scene import FLUX, LOG_ENERGY, flux_levels
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.archive.timeline import Timeline
from labeler.arrays import Array
from labeler.errors import LabelerError
from labeler.ions import Spectra

_LOG_OMNI: Final = (3, 9)
_LEAST_WIDTH: Final = 100
_LEFT, _TOP, _BOTTOM = 30, 18, 20

Picture = Array | Spectra | None
"""Levels by energy and azimuth, or the spectrum where there is no distribution."""


def _picture(timeline: Timeline, sample: int | None) -> Picture:
    if sample is None:
        return None
    with suppress(LabelerError):  # The sample's pane names a file that cannot be read.
        for _, distribution in timeline.distributions(np.array([sample])):
            return np.asarray(flux_levels(distribution).max(axis=1)[::-1] * 255, np.uint8)
    return timeline.spectra(slice(sample, sample + 1))


class Thumbnails(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._thread = session, session.background()
        self.pictures: list[tuple[str, Picture]] = []
        self._asked: object = None

    def show_samples(self, samples: Sequence[tuple[str, int | None]]) -> None:
        """Each with its caption. None stands for a gap."""
        timeline = self._session.timeline
        if self._asked != (asked := (timeline.samples, samples)):
            self._asked = asked
            self._thread.drop()
            self._take([])
            self._thread.submit(
                lambda: [(caption, _picture(timeline, at)) for caption, at in samples], self._take
            )

    def _take(self, pictures: list[tuple[str, Picture]]) -> None:
        self.pictures = pictures
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.small_font())
            shown = self.pictures
            if self.width() < _LEAST_WIDTH * len(shown):
                shown = [shown[len(shown) // 2]]
            for number, (caption, picture) in enumerate(shown):
                width = self.width() / len(shown)
                rect = QRectF(number * width, 0, width, self.height())
                self._draw(painter, rect.adjusted(_LEFT, _TOP, -8, -_BOTTOM), caption, picture)

    def _draw(self, painter: QPainter, rect: QRectF, caption: str, picture: Picture) -> None:
        painter.fillRect(rect, theme.background())
        if picture is None:
            draw_notice(painter, rect, "No data")
        elif isinstance(picture, Spectra):
            caption += ": flux against eV"
            axes = Axes(rect, LOG_ENERGY, _LOG_OMNI)
            across = decade_ticks(LOG_ENERGY, rect.width() * 0.7)
            axes.draw(painter, across, decade_ticks(_LOG_OMNI, rect.height()))
            energy, flux = (
                np.log10(np.fmax(each[0], 1)) for each in (picture.energy_ev, picture.flux)
            )
            shown = (energy >= LOG_ENERGY[0]) & (energy <= LOG_ENERGY[1])
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.accent(), 1.6))
            painter.drawPolyline(axes.line(energy[shown], flux[shown].clip(*_LOG_OMNI)))
            painter.restore()
        else:
            caption += ": eV against azimuth"
            raster.draw_indexed(painter, rect, picture, raster.colour_map(FLUX.colour_map))
            ticks = decade_ticks(LOG_ENERGY, rect.height())
            Axes(rect, up=LOG_ENERGY).draw(painter, [(0, "Sun")], ticks)
        painter.setPen(theme.foreground())
        if painter.fontMetrics().horizontalAdvance(caption) > rect.width() + 8:
            caption = caption.partition(":")[0]
        above = QRectF(rect.left(), rect.top() - _TOP, rect.width() + 8, _TOP)
        painter.drawText(above, Qt.AlignmentFlag.AlignVCenter, caption)
