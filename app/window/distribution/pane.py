"""The column beside the timeline that follows the cursor."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QSlider, QStackedWidget, QVBoxLayout, QWidget

from app.window.distribution.marks import Mark
from app.window.distribution.projections import draw_spectrum
from app.window.distribution.reader import CursorSample
from app.window.distribution.readout import Readout
from app.window.distribution.scene import Look, flux_levels
from app.window.distribution.volume import VolumeView
from app.window.state.session import Session
from app.window.widgets import theme
from app.window.widgets.text import draw_notice, plain_label


class SamplePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sample, self.volume = CursorSample(session), VolumeView(session)
        self._spectrum = SpectrumView(session)
        self._in_3d = QWidget()
        controls = QHBoxLayout()
        controls.setContentsMargins(10, 4, 10, 0)
        controls.setSpacing(8)
        self._add_slider(controls, "Threshold", "threshold", Look.threshold)
        self._add_slider(controls, "Opacity", "opacity", Look.opacity)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._in_3d)
        self._pages.addWidget(self._spectrum)
        inner, outer = QVBoxLayout(self._in_3d), QVBoxLayout(self)
        inner.addWidget(self.volume, 1)
        inner.addLayout(controls)
        outer.addWidget(self._pages, 1)
        self.caption = plain_label()
        """Says what the marks mean; hidden while there are none to be had."""
        self.caption.setWordWrap(True)
        self.caption.setFont(theme.small_font())
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setContentsMargins(10, 4, 10, 0)
        self.caption.setFixedHeight(3 * self.caption.fontMetrics().lineSpacing() + 6)
        self.caption.hide()
        outer.addWidget(self.caption)
        outer.addWidget(Readout(session))
        for column in (inner, outer):
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(0)
        self.sample.changed.connect(self._show)
        session.timeline_changed.connect(self._warm_up)

    def _add_slider(self, row: QHBoxLayout, title: str, setting: str, value: float) -> None:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(0, 95)
        slider.setValue(round(value * 100))
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        slider.setAccessibleName(title)
        slider.valueChanged.connect(lambda step: self.volume.adjust(**{setting: step / 100}))
        label = QLabel(title)
        label.setFont(theme.small_font())
        row.addWidget(label)
        row.addWidget(slider)

    def show_marks(self, marks: list[Mark]) -> None:
        for view in (self.volume, self._spectrum):
            view.marks = marks
            view.update()

    def _warm_up(self) -> None:
        if self._session.timeline.dist_files:
            self.volume.warm_up()

    def _show(self) -> None:
        distribution, error = self.sample.distribution, self.sample.error
        only_moments = not (distribution or error) and self._session.cursor_sample is not None
        flat = only_moments or not self._session.timeline.dist_files
        self._pages.setCurrentWidget(self._spectrum if flat else self._in_3d)
        self._spectrum.update()
        if not distribution:
            self.volume.show_notice(error or "No sample at the cursor")
        elif np.isnan(distribution.psd).all():
            self.volume.show_notice("This distribution is all fill")
        else:
            self.volume.show_levels(flux_levels(distribution))


class SpectrumView(QWidget):
    """Stands in for the volume where there are only moments."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.marks: list[Mark] = []

    def paintEvent(self, event: QPaintEvent | None) -> None:
        sample, rect = self._session.cursor_sample, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(rect, theme.background())
            painter.setFont(theme.small_font())
            if sample is None:
                draw_notice(painter, rect, "No sample at the cursor")
                return
            under = QRectF(0, rect.bottom() - 26, rect.width(), 24)
            draw_notice(painter, under, "The 3D view needs a dis-dist file for this time")
            spectra = self._session.timeline.spectra(slice(sample, sample + 1))
            above = rect.adjusted(0, 4, 0, -28)
            draw_spectrum(painter, above, spectra.energy_ev[0], spectra.flux[0], self.marks)
