"""The distribution at the cursor in five ways, with a pinned one to compare it with."""

from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QWheelEvent
from PyQt6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from app.window.analysis import displayed_sample, pictures
from app.window.analysis.context import AnalysisContext
from app.window.analysis.displayed_sample import QUANTITIES, BurstRecords, DisplayedSample
from app.window.analysis.pictures import Shown
from app.window.analysis.player import BURST_RECORD_NS
from app.window.analysis.why import model_for
from app.window.distribution.scene import in_box, smoothed
from app.window.distribution.volume import VolumeView
from app.window.widgets import theme
from app.window.widgets.controls import Canvas, LiveView, choice, row, switch
from app.window.widgets.text import draw_notice
from labeler.analysis.velocity import GSE_PLANES
from labeler.ions import SHAPE, Distributions

SKY, ANGLES, CUT, VOLUME, SPECTRUM = PICTURES = (
    "Sky maps",
    "Energy and angle",
    "Velocity cut",
    "Volume",
    "Spectrum",
)
_PINNED: Final = "#d9730d"
_LIMITS_KM_S: Final = (200, 2600)


class DistributionView(LiveView):
    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self.session, self._sample, self._player = (
            context.session,
            context.pane.sample,
            context.player,
        )
        self._thread, self._records = self.session.background(), BurstRecords()
        self._averaged: object = None
        self.picture, self.quantity = choice("Picture", PICTURES), choice("Quantity", QUANTITIES)
        self.plane = choice("Plane of the cut", [*GSE_PLANES, pictures.FIELD_PLANE])
        self.pin = switch("Pin", "Keep this one below, to compare others with (D)")
        self.average = switch("Average", "Show the mean over the selection (Shift+D)")
        self.by_record = switch("Burst records", "Show single 150 ms records; step with , and .")
        play = switch("Play", "Play through time, or round the selection (>)")
        play.clicked.connect(lambda: self._player.toggle(self._player.direction or 1))
        self.limit_km_s = 1200.0
        self.enlarged: int | None = None
        """The one channel whose sky map is shown."""
        self.current, self.pinned = (Panel(self, context) for _ in range(2))
        for one, other in ((self.current, self.pinned), (self.pinned, self.current)):
            one.volume.adjusted.connect(partial(other.look_like, one))
        self.column.addLayout(row(self.picture, self.quantity, self.plane, None))
        self.column.addLayout(row(self.pin, self.average, self.by_record, None, play))
        self.column.addWidget(self.current, 1)
        self.column.addWidget(self.pinned, 1)
        self.pin.toggled.connect(self._pin)
        self.average.toggled.connect(lambda on: self.by_record.setChecked(False) if on else None)
        self.by_record.toggled.connect(lambda on: self.average.setChecked(False) if on else None)
        self.by_record.toggled.connect(partial(setattr, self._player, "by_record"))
        view, switches = self.session.viewport, (self.average.toggled, self.by_record.toggled)
        moves = self._sample.changed, view.cursor_changed, view.selection_changed
        self.follow(self._fetch, *moves, *switches)
        boxes = (self.picture, self.quantity, self.plane)
        self.follow(
            self.redraw, self.session.refreshed, *(box.currentIndexChanged for box in boxes)
        )
        self.follow(lambda: play.setChecked(bool(self._player.direction)), self._player.changed)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.by_record.setChecked(False)  # Or playing would crawl, for no reason in sight.

    def step_record(self, direction: int) -> None:
        view, here = self.session.viewport, self.current.displayed
        if not self.by_record.isChecked():
            self.by_record.setChecked(True)
        elif here and here.span[0] <= view.cursor < here.span[1]:
            view.go_to(sum(here.span) // 2 + direction * BURST_RECORD_NS)
        else:
            view.go_to(view.cursor + direction * BURST_RECORD_NS)

    def _fetch(self) -> None:
        session, timeline = self.session, self.session.timeline
        part, sample = session.selected, session.cursor_sample
        averaged, self._averaged = self._averaged, None
        if self.average.isChecked() and part:
            self._averaged = id(timeline), part
            if averaged != self._averaged:
                self._thread.drop()
                self._take("Averaging…")
                self._thread.submit(
                    partial(displayed_sample.of_selection, timeline, part), self._take
                )
            return
        if averaged:
            self._thread.drop()
        if self.by_record.isChecked():
            self._thread.submit(
                partial(self._records.at, timeline, session.viewport.cursor), self._take
            )
        elif self.average.isChecked() or sample is None or self._sample.error:
            self._thread.drop()
            hint = (
                "Select some time to average, with Shift and a drag"
                if self.average.isChecked()
                else ""
            )
            self._take(hint or self._sample.error or "No sample at the cursor")
        elif self._sample.arrived:
            found = self._sample.distribution
            self._thread.submit(
                partial(displayed_sample.of_sample, timeline, sample, found), self._take
            )

    def _take(self, found: DisplayedSample | str) -> None:
        self.current.hold(found)
        self.redraw()

    def _pin(self, on: bool) -> None:
        if on and not self.current.displayed:
            self.pin.setChecked(False)
            self.session.status_message.emit("There is nothing to pin: put the cursor on the data")
        self.pinned.hold(self.current.displayed or "" if on else "")
        self.redraw()

    @property
    def only_spectra(self) -> bool:
        """Spectra share one pair of axes."""
        held = [each.displayed for each in (self.current, self.pinned) if each.displayed]
        flat = bool(held) and not any(isinstance(each.ions, Distributions) for each in held)
        return flat or self.picture.currentText() == SPECTRUM

    def redraw(self) -> None:
        self.plane.setVisible(self.picture.currentText() == CUT)
        self.pinned.setVisible(bool(self.pinned.displayed) and not self.only_spectra)
        self.pinned.refresh()
        self.current.refresh()


class Panel(QWidget):
    """One sample under its title."""

    def __init__(self, view: DistributionView, context: AnalysisContext) -> None:
        super().__init__()
        self.view = view
        self.displayed: DisplayedSample | None = None
        self.shown: Shown | None = None
        self.notice = ""
        self._shown_for: object = None
        self.volume = VolumeView(context.session, context.pane.volume)
        self.sheet, self._titles, self._pages = (
            DistributionSheet(self),
            Titles(self),
            QStackedWidget(),
        )
        self._pages.addWidget(self.sheet)
        self._pages.addWidget(self.volume)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._titles)
        column.addWidget(self._pages, 1)

    def hold(self, found: DisplayedSample | str) -> None:
        self.displayed, self.notice = (None, found) if isinstance(found, str) else (found, "")
        self.shown = self._shown_for = None

    def look_like(self, other: "Panel") -> None:
        self.volume.adjust(**vars(other.volume.look))

    @property
    def colour(self) -> QColor:
        return QColor(_PINNED) if self is self.view.pinned else theme.accent()

    @property
    def carried(self) -> list["Panel"]:
        """The panels whose samples this one draws."""
        panels = [self, self.view.pinned] if self.view.only_spectra else [self]
        return [each for each in panels if each.displayed]

    def refresh(self) -> None:
        view, models = self.view, self.view.session.choice
        wanted = view.quantity.currentText(), view.picture.currentText(), models, view.only_spectra
        if self._shown_for != wanted:
            self._shown_for = wanted
            self._make()
        self._titles.setFixedHeight(4 + 17 * max(len(self.carried), 1))
        self._titles.update()
        self.sheet.update()

    def _make(self) -> None:
        view, displayed, models = self.view, self.displayed, self.view.session.choice
        quantity, in_3d = view.quantity.currentText(), False
        if displayed:
            in_3d = isinstance(displayed.ions, Distributions)
            recipe, self.shown = model_for(models, in_3d).card.recipe if models else "", None
            possible = recipe or quantity != displayed_sample.INPUT
            if possible and (cells := displayed.cells(quantity, recipe)) is not None:
                self.shown = Shown(displayed, cells, displayed_sample.scale_of(quantity, recipe))
            self.notice = "The chosen model takes no input from this sample"
        shown = self.shown
        solid = shown and in_3d and view.picture.currentText() == VOLUME
        self._pages.setCurrentWidget(self.volume if solid else self.sheet)
        if shown and solid:
            cells = in_box(np.broadcast_to(shown.cells, SHAPE), shown.energy_ev)
            levels = shown.scale.levels(smoothed(cells) if shown.scale.logarithmic else cells)
            self.volume.show_levels(levels, shown.scale)


class Titles(Canvas):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel = panel

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        painter.setPen(theme.foreground())
        for number, panel in enumerate(self._panel.carried):
            title = panel.displayed.title if panel.displayed else ""
            painter.fillRect(QRectF(8, 9 + 17 * number, 10, 6), panel.colour)
            pinned = "Pinned:  " if panel is panel.view.pinned else ""
            painter.drawText(QPointF(24, 16 + 17 * number), pinned + title)


class DistributionSheet(Canvas):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel, self._view = panel, panel.view

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        view, shown, picture = self._view, self._panel.shown, self._view.picture.currentText()
        curves = [(each.shown, each.colour) for each in self._panel.carried if each.shown]
        if not shown:
            draw_notice(painter, rect, self._panel.notice)
        elif picture == SPECTRUM:
            pictures.draw_spectra(painter, rect, curves)
        elif not isinstance(shown.displayed.ions, Distributions):
            under = QRectF(0, rect.bottom() - 22, rect.width(), 20)
            draw_notice(painter, under, "Only the spectrum: directions need a dis-dist file")
            pictures.draw_spectra(painter, rect.adjusted(0, 0, 0, -22), curves)
        elif picture == SKY:
            pictures.draw_sky_maps(painter, rect, shown, view.enlarged)
        elif picture == ANGLES:
            pictures.draw_energy_angle(painter, rect, shown)
        elif picture == CUT:
            plane = view.plane.currentText()
            pictures.draw_velocity_cut(painter, rect, shown, plane, view.limit_km_s)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        view = self._view
        if (
            event
            and event.button() == Qt.MouseButton.LeftButton
            and view.picture.currentText() == SKY
        ):
            tiles = enumerate(pictures.sky_tiles(QRectF(self.rect())))
            hit = next(
                (channel for channel, tile in tiles if tile.contains(event.position())), None
            )
            view.enlarged = hit if view.enlarged is None else None
            view.redraw()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """It zooms the cut, and steps an enlarged sky map through the energies."""
        view, notches = self._view, event.angleDelta().y() / 120 if event else 0
        if view.picture.currentText() == CUT:
            view.limit_km_s = float(np.clip(view.limit_km_s / 1.2**notches, *_LIMITS_KM_S))
        elif view.enlarged is not None:
            view.enlarged = int(np.clip(view.enlarged + np.sign(notches), 0, SHAPE[0] - 1))
        view.redraw()
