"""Moving through time with keys, and by typing a time."""

import re
from functools import partial

import numpy as np
from PyQt6.QtCore import QObject, Qt
from PyQt6.QtWidgets import QComboBox, QInputDialog, QLineEdit, QSizePolicy, QWidget

from app.window.shell import Shell
from labeler import utc
from labeler.arrays import Array, runs
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError
from labeler.lazy_rows import blocks

_RANGE = re.compile(r"\s+(?:to|-|–)\s+|\s*\.\.\s*", re.IGNORECASE)
_CLOCK_ONLY = re.compile(r"\d\d?:")
_TIME_HELP = "UTC: 18:30, 2017-12-14, 2017-12-14 18:30, or 18:30 to 19:15"
_DAY_ONLY = re.compile(r"[^:]{6,10}|[^:]*[a-z]{3}[^:]*", re.IGNORECASE)


class Navigation(QObject):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._session, self._view = window, window.session, window.session.viewport
        add = partial(window.menus.add, "Go")
        for direction, word, arrow, pan, bracket in (
            (-1, "Previous", "Left", "PgUp Alt+Up", "["),
            (1, "Next", "Right", "PgDown Alt+Down", "]"),
        ):
            side = arrow.lower()
            add(f"{word} sample", partial(self.step, direction), arrow, group=10)
            add(
                f"Select to the {side}",
                partial(self._extend, direction),
                f"Shift+{arrow}",
                group=15,
            )
            add(
                f"Small step {side}",
                partial(self._stride, direction),
                f"Alt+{arrow}",
                group=20,
            )
            add(f"{word} edge", partial(self._to_edge, direction), f"Ctrl+{arrow}", group=25)
            add(f"Large step {side}", partial(self._pan, direction), pan, group=30)
            add(f"{word} stretch of data", partial(self._to_stretch, direction), bracket, group=35)
        add("First sample", lambda: self._to_sample(0), "Home Ctrl+Up", group=40)
        add(
            "Last sample",
            lambda: self._to_sample(len(self._session.samples)),
            "End Ctrl+Down",
            group=40,
        )
        add("Next unlabelled sample", self._to_unlabelled, "U", group=40)
        add("Next spacecraft", self._next_probe, "Shift+S", group=50)
        add("Go to a time", self._start_typing, ("G", "Ctrl+G"), group=40)
        add = partial(window.menus.add, "View", group=10)
        add("Zoom in", lambda: self._zoom(0.5), ("+", "="))
        add("Zoom out", lambda: self._zoom(2), "-")
        add("Zoom to the selection", self._fit_selection, "Z")
        add("Show everything", self._fit_all, "Ctrl+0")
        self._add_tools()

    def _add_tools(self) -> None:
        menus, gap = self._window.menus, QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._probes = QComboBox()
        self._probes.setAccessibleName("Spacecraft")
        self._probes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._probes.activated.connect(self._choose_probe)
        self.time_box = QLineEdit()
        self.time_box.setPlaceholderText("Go to a time (G)")
        self.time_box.setToolTip(_TIME_HELP)
        self.time_box.setMaxLength(200)
        self.time_box.setMaximumWidth(260)
        self.time_box.setMinimumWidth(140)
        self.time_box.returnPressed.connect(lambda: self._go_to_typed(self.time_box.text()))
        for tool in (gap, self._probes, self.time_box):
            menus.add_tool(90, tool)
        self._session.refreshed.connect(self._list_probes)

    def _list_probes(self) -> None:
        names = [f"MMS{probe}" for probe in self._session.probes or [self._session.probe]]
        if names != [self._probes.itemText(row) for row in range(self._probes.count())]:
            self._probes.clear()
            self._probes.addItems(names)
        self._probes.setCurrentText(f"MMS{self._session.probe}")

    def _choose_probe(self) -> None:
        self._session.show_probe(int(self._probes.currentText()[-1]))
        self._window.plots.setFocus()

    def _next_probe(self) -> None:
        if self._probes.count() < 2:
            self._session.status_message.emit("There are no data of another spacecraft")
            return
        self._probes.setCurrentIndex((self._probes.currentIndex() + 1) % self._probes.count())
        self._choose_probe()

    def _to_sample(self, sample: int) -> None:
        samples, view = self._session.samples, self._view
        if not len(samples):
            return
        time, half = int(samples.centre[min(max(sample, 0), len(samples) - 1)]), view.length // 2
        if not view.start <= time < view.stop:  # Centred, as far as there are data on both sides.
            first, last = samples.span(slice(0, len(samples)))
            view.centre_on(max(min(time, last - half), first + half))
        view.go_to(time)

    def step(self, count: int) -> None:
        """From a gap, the first step lands on the sample beside it."""
        here = self._session.cursor_sample
        if here is None:
            here = int(np.searchsorted(self._session.samples.epoch, self._view.cursor)) - (
                count > 0
            )
        self._to_sample(here + count)

    def _extend(self, direction: int) -> None:
        """It goes on from the end where the cursor was left, wherever the mouse has been since."""
        labelling, samples, view = self._window.labelling, self._session.samples, self._view
        if labelling.mark is not None:
            self.step(direction)
            return
        part, moving, fixed = self._session.selected, samples.at(view.anchor), view.cursor
        if part and moving in (part.start, part.stop - 1):
            fixed = int(samples.centre[part.stop - 1 if moving == part.start else part.start])
            view.hover(None)
        self.step(direction)
        labelling.select(samples.touching(*sorted((fixed, view.cursor))))

    def _stride(self, direction: int) -> None:
        seen = self._session.visible
        self.step(direction * max((seen.stop - seen.start) // 20, 1))

    def _pan(self, direction: int) -> None:
        distance = direction * self._view.length * 4 // 5
        self._view.pan(distance)
        self._view.go_to(
            min(max(self._view.cursor + distance, self._view.start), self._view.stop - 1)
        )

    def _next(self, samples: Array, direction: int) -> int | None:
        """The nearest of some rising samples on one side of the cursor's."""
        spans, cursor = self._session.samples, self._view.cursor
        beyond = samples[
            spans.epoch[samples] > cursor if direction > 0 else spans.stop[samples] <= cursor
        ]
        return int(beyond[0 if direction > 0 else -1]) if len(beyond) else None

    def _to_edge(self, direction: int) -> None:
        """Edges of the labels, and of the predictions where there are no labels."""
        session, samples = self._session, self._session.samples
        labels, predictions = session.editor.codes, session.predictions
        here = samples.nearest(self._view.cursor) if len(samples) else 0
        ahead = (
            slice(here, len(samples)) if direction > 0 else slice(0, min(here + 1, len(samples)))
        )
        for part in list(blocks(ahead))[::direction]:
            near = slice(max(part.start - 1, 0), part.stop)
            predicted = predictions.part(near).codes.astype(np.int16) + 256
            shown = np.where(labels[near] == UNLABELLED, predicted, labels[near])
            first = runs(shown, samples.after_gap[near])[0] + near.start
            if (edge := self._next(first[first >= part.start], direction)) is not None:
                self._to_sample(edge)
                return
        self._to_sample(direction * len(labels))

    def _to_stretch(self, direction: int) -> None:
        samples, view = self._session.samples, self._view
        starts, stops = samples.stretches
        # The rest of a stretch that is partly in view comes first, so that no data are passed over.
        centres = samples.within(*view.span)
        nearest = centres.stop if direction > 0 else centres.start - 1
        if not 0 <= nearest < len(samples):
            self._session.status_message.emit(
                f"There are no {'later' if direction > 0 else 'earlier'} data"
            )
            return
        chosen = np.searchsorted(starts, samples.epoch[nearest], "right") - 1
        if direction > 0:
            view.show(int(samples.epoch[nearest]), int(stops[chosen]))
        else:
            view.show(int(starts[chosen]), int(samples.stop[nearest]))
        self._to_sample(samples.nearest(view.start))

    def _to_unlabelled(self) -> None:
        free = self._session.editor.codes == UNLABELLED
        first, _ = runs(free)
        first = first[free[first]]
        if len(first):
            self._to_sample(self._next(first, 1) or int(first[0]))
        else:
            self._session.status_message.emit("Every sample has a label")

    def _zoom(self, factor: float) -> None:
        view = self._view
        seen = view.start <= view.cursor < view.stop
        view.zoom(factor, view.cursor if seen else (view.start + view.stop) // 2)

    def _fit_selection(self) -> None:
        if self._view.selection:
            self._view.show(*self._view.selection, margin=0.1)

    def _fit_all(self) -> None:
        if extent := self._session.timeline.extent:
            self._view.show(*extent)

    def _close_in(self) -> None:
        """Two minutes of burst data would be a sliver in a view that was made for a pass."""
        session, view = self._session, self._view
        if (seen := session.visible).stop > seen.start:
            first, last = session.samples.span(seen)
            if first <= (view.start + view.stop) // 2 < last < first + view.length // 4:
                session.show_data(*view.span)

    def _start_typing(self) -> None:
        if self.time_box.isVisible():
            self.time_box.setFocus()
            self.time_box.selectAll()
        else:  # The toolbar has no room for it.
            dialog = QInputDialog(self._window)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Go to a time")
            dialog.setLabelText(_TIME_HELP)
            dialog.textValueSelected.connect(self._go_to_typed, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg, unused-ignore]
            dialog.open()

    def _time_of(self, text: str) -> int:
        """Passes run over midnight, so a bare clock time may be on the day before or after."""
        view, samples = self._view, self._session.samples
        own_day = utc.parse(text, near=view.cursor)
        if not _CLOCK_ONLY.match(text) or ":60" in text:
            return own_day
        other = utc.parse(text, near=view.cursor + (utc.DAY if own_day < view.cursor else -utc.DAY))

        def remoteness(time: int) -> tuple[bool, bool, int]:
            around = samples.touching(time - utc.HOUR, time + utc.HOUR)
            unseen = not view.start <= time < view.stop
            return around.stop == around.start, unseen, abs(time - view.cursor)

        return min(own_day, other, key=remoteness)

    def _go_to_typed(self, typed: str) -> None:
        text, *until = _RANGE.split(typed.strip(), maxsplit=1)
        start = self._time_of(text)
        if until:
            stop = utc.parse(until[0], near=start)
            if stop < start - utc.DAY // 2 and _CLOCK_ONLY.match(until[0]):
                stop = utc.parse(until[0], near=start + utc.DAY)
            if stop <= start:
                raise LabelerError(f"'{until[0]}' is not after '{text}'")
            self._view.show(start, stop)
        elif _DAY_ONLY.fullmatch(text):
            self._view.show(start, start + utc.DAY)
        else:
            self._view.centre_on(start)
            self._close_in()
        self._view.go_to(start)
        self._window.plots.setFocus()
