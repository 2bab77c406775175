"""Notes on intervals: a row of marks, a list, and a box to write in."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QInputDialog, QLineEdit, QToolButton

from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme
from app.window.widgets.table import WIDEST_TIME, Column, Table, action_button, side_page
from labeler import utc
from labeler.errors import LabelerError
from labeler.project.history import Edit
from labeler.project.notes import Note


def _one_line(note: Note) -> str:
    return " ".join(note.text[:300].split())


class NoteTrack(Track):
    rows = 16

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Notes")
        self.notes: list[Note] = []
        self._spans = np.empty((0, 2), np.int64)

    def show_notes(self, notes: list[Note]) -> None:
        self.notes = notes
        self._spans = np.array([(n.start, n.stop) for n in notes], np.int64).reshape(-1, 2)
        self.stale()

    def at(self, time: int, margin: int = 0) -> list[Note]:
        starts, stops = self._spans.T
        return [
            self.notes[n]
            for n in np.flatnonzero((starts - margin <= time) & (time < stops + margin))
        ]

    def describe(self, time: int) -> str:
        notes = self.at(time, self.session.viewport.length // 300)
        return "\n".join(f"{note.author}: {_one_line(note)}" for note in notes[:10])

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        left, right = frame.xs(self._spans).clip(0, frame.width).T
        shown = np.flatnonzero((right > 0) & (left < frame.width))
        pixels = np.column_stack([left[shown], right[shown]]).round()
        painter.setPen(theme.foreground())
        for index in shown[np.unique(pixels, axis=0, return_index=True)[1]]:
            place = QRectF(left[index], 0, max(right[index] - left[index], 2), rect.height())
            painter.fillRect(
                place, theme.translucent(theme.accent(), 0.35 if place.width() > 4 else 1)
            )
            if place.width() > 40:
                text = painter.fontMetrics().elidedText(
                    _one_line(self.notes[index]),
                    Qt.TextElideMode.ElideRight,
                    int(place.width()) - 6,
                )
                painter.drawText(place.adjusted(3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


class NotesTab:
    def __init__(self, window: Shell) -> None:
        self._window, self._session = window, window.session
        self._notes = window.session.project.notes
        self._probe = 0
        self.track = NoteTrack(window.session)
        window.plots.add(self.track, 67)
        self.table = Table(
            "Notes",
            [
                Column(
                    "Start (UTC)",
                    WIDEST_TIME,
                    lambda n: utc.show(n.start),
                    lambda r: [n.start for n in r],
                ),
                Column("Note", "", _one_line, lambda rows: [n.text[:40].lower() for n in rows]),
            ],
            lambda note: f"{note.author}: {_one_line(note)}",
        )
        self.table.notice = "Select some time, and press N to write a note on it"
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search the notes")
        self.search.textChanged.connect(self._list)
        write = window.menus.add("Review", "Write or edit a note…", self._write, "N", group=60)
        self.delete = QToolButton()
        self.delete.setText("Delete")
        self.delete.clicked.connect(self._delete)
        page = side_page(self.table, self.search, action_button(write, "Write (N)"), self.delete)
        window.add_side_tab("Notes", page, 30)
        self.table.chosen.connect(self._go_to)
        self.table.doubleClicked.connect(lambda: self._edit(self._current))
        window.session.timeline_changed.connect(self._follow_probe)
        window.session.history_moved.connect(self._follow_history)
        self._follow_probe()

    def _follow_probe(self) -> None:
        if self._probe != self._session.probe:
            self._reload()

    def _follow_history(self, edit: Edit) -> None:
        if self._session.project.history.touched(edit, "notes"):
            self._reload()

    def _reload(self) -> None:
        self._probe = self._session.probe
        self.track.show_notes(self._notes.within(self._probe))
        self._window.plots.show_track(self.track, bool(self.track.notes))
        self._list()

    def _list(self) -> None:
        wanted = self.search.text().casefold()
        self.table.show_rows([note for note in self.track.notes if wanted in note.text.casefold()])

    @property
    def _current(self) -> Note:
        if (row := self.table.currentIndex().row()) < 0:
            raise LabelerError("Choose a note in the list first.")
        note: Note = self.table.rows[self.table.order[row]]
        return note

    def _go_to(self, index: int) -> None:
        note, view = self.table.rows[index], self._session.viewport
        margin = max(note.stop - note.start, 2 * utc.MINUTE)
        view.show(note.start - margin, note.stop + margin)
        view.go_to(note.start)

    def _write(self) -> None:
        """On the selection; else the note at the cursor; else on the sample there."""
        session, view = self._session, self._session.viewport
        span, here = view.selection, self.track.at(view.cursor)
        if span:
            here = [note for note in self.track.at(span[0]) if (note.start, note.stop) == span]
        elif (sample := session.cursor_sample) is not None:
            span = session.samples.span(slice(sample, sample + 1))
        if here:
            self._edit(min(here, key=lambda note: note.stop - note.start))
        elif span:
            self._edit(Note(session.probe, *span, ""))
        else:
            session.status_message.emit(
                "Select some time, or put the cursor on the data, to write a note"
            )

    def _edit(self, note: Note) -> None:
        box = QInputDialog(self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("Note – MMS Labeler")
        box.setLabelText(f"On {utc.duration(note.stop - note.start)} from {utc.show(note.start)}:")
        box.setOption(
            QInputDialog.InputDialogOption.UsePlainTextEditForTextInput, "\n" in note.text
        )
        box.setTextValue(note.text)
        box.resize(480, box.sizeHint().height())
        box.textValueSelected.connect(partial(self._change, note))
        box.open()

    def _delete(self) -> None:
        self._change(self._current, "")

    def _change(self, note: Note, text: str) -> None:
        if (text := text.strip()) != note.text:
            new = Note(note.probe, note.start, note.stop, text)
            self._notes.replace(note, new, "Write a note" if text else "Delete a note")
