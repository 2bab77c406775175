"""The class in hand, and every way of giving it to samples."""

from enum import Enum
from functools import partial

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QActionGroup

from app.window.editing.class_buttons import ClassButtons
from app.window.menus import Menus
from app.window.state.session import Session
from labeler.classes import UNLABELLED, tokens_by_code
from labeler.words import counted


class Tool(Enum):
    BRUSH = ("Brush: drag to label", "B", "mdi6.brush")
    FILL = ("Fill: click to relabel a segment", "F", "mdi6.format-color-fill")
    SELECT = ("Select: drag to select", "S", "mdi6.select-drag")


class Labelling(QObject):
    changed = pyqtSignal()
    """The class or the tool in hand."""
    escaped = pyqtSignal()
    """Esc was pressed, and the selection is gone."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__(session)
        self._session = session
        self.code, self.tool = session.classes[0].code, Tool.BRUSH
        self.mark: int | None = None
        """The time of a start that waits for its end."""
        add = partial(menus.add, "Edit")
        self.buttons = ClassButtons(session, menus, self.choose)
        tools = QActionGroup(self)
        for tool in Tool:
            title, key, icon = tool.value
            take = partial(self._take, tool)
            action = add(title, take, key, group=30, icon=icon, checked=tool is self.tool)
            menus.add_tool(20, tools.addAction(action))
        add("Mark the start, or the end", self.toggle_mark, "M", group=40)
        add("Relabel the segment at the cursor", lambda: self.fill(self._cursor), "R", group=40)
        add("Move the nearest edge to the cursor", self.pull_edge, "E", group=40)
        add("Erase the selection", self.erase_selection, ("Del", "Backspace"), group=40)
        add("Select the view", lambda: self.select(session.visible), "Ctrl+A", group=45)
        add("Select nothing", self._escape, "Esc", group=45)
        menus.add_tool(19, None)
        session.classes_changed.connect(lambda: self._hold(session.classes[0].code))
        session.viewport.cursor_changed.connect(self._follow_mark)
        self._hold(self.code)

    @property
    def _cursor(self) -> int:
        return self._session.viewport.cursor

    def _take(self, tool: Tool, _: bool) -> None:
        self.tool = tool
        self.changed.emit()

    def _hold(self, code: int) -> None:
        self.code = code
        self.buttons.show_chosen(code)
        self.changed.emit()

    def choose(self, code: int) -> None:
        """Take a class in hand, and give it to the selection if there is one."""
        self._hold(code)
        self._label_selection(code)

    def erase_selection(self) -> None:
        if not self._label_selection(UNLABELLED):
            self._session.status_message.emit("Select something to erase, or press 0 and drag")

    def _label_selection(self, code: int) -> bool:
        part = self._session.selected
        if part:
            self.paint(part, code)
            self.drop_selection()
        return bool(part)

    def paint(self, part: slice, code: int) -> None:
        tokens = tokens_by_code(self._session.classes)
        samples = counted(part.stop - part.start, "sample")
        description = (
            f"Erase {samples}" if code == UNLABELLED else f"Label {samples} {tokens[code]}"
        )
        self._session.editor.paint(part, code, description)

    def fill(self, time: int) -> None:
        """A segment changes whole. An unlabelled stretch is filled only as far as it is seen."""
        session = self._session
        if (sample := session.samples.at(time)) is None:
            return
        part, seen = session.editor.segment_at(sample), session.visible
        if session.editor.codes[sample] == UNLABELLED:
            part = slice(
                max(part.start, min(seen.start, sample)), min(part.stop, max(seen.stop, sample + 1))
            )
        self.paint(part, self.code)

    def move_edge(self, edge: int, to: int) -> None:
        self._session.editor.move_edge(edge, to)

    def pull_edge(self) -> None:
        session = self._session
        edges, sample = session.editor.edges(session.visible), session.cursor_sample
        if sample is None or not len(edges):
            session.status_message.emit("Put the cursor on the data, with a label's edge in view")
            return
        self.move_edge(int(edges[np.abs(edges - sample).argmin()]), sample)

    def toggle_mark(self) -> None:
        if self.mark is None:
            self.mark = self._cursor
            self._follow_mark()
            self._session.status_message.emit(
                "Start marked. Go to the end, and press M or a class's key"
            )
        elif not self._label_selection(self.code):
            self.drop_selection()

    def _follow_mark(self) -> None:
        if self.mark is not None:
            self.select(self._session.samples.touching(*sorted((self.mark, self._cursor))))

    def select(self, part: slice) -> None:
        samples = self._session.samples
        self._session.viewport.select(samples.span(part) if part.stop > part.start else None)

    def drop_selection(self) -> None:
        self.mark = None
        self._session.viewport.select(None)

    def _escape(self) -> None:
        self.drop_selection()
        self.escaped.emit()
