"""The distribution at the cursor, with its controls, and a pinned one to compare it with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction, QActionGroup
from PyQt6.QtWidgets import QFormLayout, QMenu, QSlider, QWidget, QWidgetAction

from app.window.distribution.displayed_sample import QUANTITIES, DisplayedSample, of_selection
from app.window.distribution.picture_chart import PICTURES, PictureChart
from app.window.distribution.player import Player
from app.window.distribution.reader import CursorSample
from app.window.distribution.render_client import RenderClient
from app.window.state.session import Session
from app.window.widgets import theme
from app.window.widgets.controls import LiveView, button, choice, row, switch
from app.window.widgets.text import paragraph
from classifier.models.catalogue import Choice
from classifier.models.files import Model
from labeler import utc
from labeler.archive.burst import BURST_RECORD_NS
from labeler.ions import Distributions

_RECORDS_IN_VIEW = 2 * utc.MINUTE


def model_for(choice: Choice, has_distribution: bool) -> Model:
    """The model that predicts such a sample, or would if the sample had what it needs."""
    return choice.for_distributions if has_distribution else choice.models[-1]


class DistributionView(LiveView):
    download_requested = pyqtSignal()

    def __init__(self, session: Session, sample: CursorSample, player: Player) -> None:
        super().__init__()
        self._session, self._sample, self._thread = session, sample, session.background()
        self.renderer = RenderClient()
        self.chart = PictureChart(session, self.renderer)
        self.current: DisplayedSample | None = None
        self.pinned: DisplayedSample | None = None
        self.blocks: Sequence[Sequence[int]] = ()
        """Those of an explanation of the cursor's sample."""
        self._notice = ""
        self._averaged: object = None
        self.picture = choice("Picture", PICTURES)
        self.picture.setCurrentText(theme.settings().value("distribution/picture", "", str))
        self.picture.textActivated.connect(
            partial(theme.settings().setValue, "distribution/picture")
        )
        self.pin = switch("Pin", "Keep this one, to compare others with (D)")
        self.average = switch("Mean", "Show the mean over the selection (Shift+D)")
        play = switch("Play", "Play through time, or repeat the selection (>)")
        play.clicked.connect(lambda: player.toggle(player.direction or 1))
        self.caption = paragraph()
        """Says what an explanation's marks mean."""
        self.caption.setFont(theme.small_font())
        self.caption.setContentsMargins(8, 2, 8, 2)
        self.caption.setFixedHeight(3 * self.caption.fontMetrics().lineSpacing() + 6)
        self.caption.hide()
        self.download = button(
            "Download distributions…",
            "Directions need the dis-dist file of this time. You see its size first.",
            self.download_requested.emit,
        )
        self._controls = row(
            self.picture, self.download, None, self.pin, self.average, play, self._options()
        )
        self.column.addLayout(self._controls)
        self.column.addWidget(self.chart, 1)
        self.column.addWidget(self.caption)
        self.download.hide()
        self.pin.toggled.connect(self._pin)
        self.follow(
            self._fetch, sample.changed, session.viewport.selection_changed, self.average.toggled
        )
        self.follow(self.redraw, self.picture.currentIndexChanged, session.models_changed)
        self.follow(lambda: play.setChecked(bool(player.direction)), player.changed)
        session.timeline_changed.connect(self._warm_up)
        session.closing.connect(self.renderer.close)

    def _options(self) -> QWidget:
        menu, self.quantities = QMenu(self), QActionGroup(self)

        def add(title: str, checked: bool) -> QAction:
            action = QAction(title, self)
            action.setCheckable(True)
            action.setChecked(checked)
            action.triggered.connect(self.redraw)
            menu.addAction(action)
            return action

        for title in QUANTITIES:
            self.quantities.addAction(add(title, title == QUANTITIES[0]))
        menu.addSeparator()
        self.hide_single_counts = add("Hide single counts", True)
        self.through_flow = add("Cut through the bulk velocity", True)
        menu.addSeparator()
        form = QFormLayout(sliders := QWidget())
        for title, setting in (("Lowest shell", "threshold"), ("Opacity", "opacity")):
            slider = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(0, 80)
            slider.setValue(round(getattr(self.chart.look, setting) * 100))
            slider.valueChanged.connect(partial(self._adjust, setting))
            form.addRow(title, slider)
        (holder := QWidgetAction(menu)).setDefaultWidget(sliders)
        menu.addAction(holder)
        options = button("Options  ", "The quantity, single counts, the cut and the shells")
        options.setMenu(menu)
        options.setPopupMode(options.ToolButtonPopupMode.InstantPopup)
        return options

    def _adjust(self, setting: str, percent: int) -> None:
        self.chart.set_look(replace(self.chart.look, **{setting: percent / 100}))

    def _warm_up(self) -> None:
        if self._session.timeline.dist_files:
            self.renderer.start()

    def step_record(self, direction: int) -> None:
        """Zoom in, if the timeline does not show single records yet; else step by one."""
        view, here = self._session.viewport, self._sample.record
        if not self._sample.in_burst:
            self._session.status_message.emit("No burst file covers this time")
        elif not view.shows_records:
            view.go_to(view.cursor)
            view.show(view.cursor - _RECORDS_IN_VIEW // 2, view.cursor + _RECORDS_IN_VIEW // 2)
        elif here and here.span[0] <= view.cursor < here.span[1]:
            view.go_to(sum(here.span) // 2 + direction * BURST_RECORD_NS)
        else:
            view.go_to(view.cursor + direction * BURST_RECORD_NS)

    def mark(self, blocks: Sequence[Sequence[int]]) -> None:
        if blocks != self.blocks:
            self.blocks = blocks
            self.redraw()

    def _fetch(self) -> None:
        session, part, at_cursor = self._session, self._session.selected, self._sample
        wanted = (session.data, part) if self.average.isChecked() else None
        if wanted and wanted == self._averaged:
            return
        self._averaged = wanted
        self._thread.drop()
        if not wanted:
            both = [each for each in (at_cursor.record, at_cursor.sample) if each]
            # Where burst files have only moments, directions are worth more than the instant.
            found = max(both, key=lambda each: isinstance(each.ions, Distributions), default=None)
            self._take(at_cursor.error or found or "No sample at the cursor")
        elif part:
            self._take("Averaging…")
            self._thread.submit(partial(of_selection, session.timeline, part), self._take)
        else:
            self._take("Select some time to average, with Shift and a drag")

    def _take(self, found: DisplayedSample | str) -> None:
        if not isinstance(found, str) and isinstance(ions := found.ions, Distributions):
            found = "This distribution is all fill" if np.isnan(ions.psd).all() else found
        self.current, self._notice = (None, found) if isinstance(found, str) else (found, "")
        self.redraw()

    def _pin(self, on: bool) -> None:
        if on and not self.current:
            self.pin.setChecked(False)
            self._session.status_message.emit("There is nothing to pin: put the cursor on the data")
        self.pinned = self.current if on else None
        self.redraw()

    def redraw(self) -> None:
        session, checked = self._session, self.quantities.checkedAction()
        quantity, shown = checked.text() if checked else "", []
        for number, each in enumerate((self.pinned, self.current)):
            if each:
                solid = isinstance(each.ions, Distributions)
                recipe = model_for(session.choice, solid).card.recipe if session.choice else ""
                blocks = self.blocks if number and not self._averaged else ()
                shown.append(
                    each.shown(quantity, recipe, self.hide_single_counts.isChecked(), blocks)
                )
        if self.current:
            lacking = not isinstance(self.current.ions, Distributions)
            self.download.setVisible(offered := lacking and not session.timeline.simulated)
            self.picture.setVisible(not offered)
            self.picture.setEnabled(not lacking)
        self.chart.through_flow = self.through_flow.isChecked()
        if self.current and all(shown):
            picture = self.picture.currentText()
            in_readout = self.current is (self._sample.record or self._sample.sample)
            self.chart.show_cells([each for each in shown if each], picture, not in_readout)
        else:
            self.chart.show_notice(
                self._notice or "The chosen model takes no input from this sample"
            )
