"""Undo and Redo: of the labels' edits, and in turn with them of skips, verdicts and notes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal

from app.window.editing.labelling import Labelling
from app.window.menus import Menus
from app.window.state.session import Session
from app.window.widgets.text import menu_text
from labeler.project.label_store import Edit


@dataclass(frozen=True)
class _Step:
    description: str
    do: Callable[[], object]
    undo: Callable[[], object]
    after: int
    """The number of the label edit that came before it."""


class History(QObject):
    """Edits are kept in the project. Other steps last until the window closes."""

    edit_undone = pyqtSignal(Edit)

    def __init__(self, session: Session, menus: Menus, labelling: Labelling) -> None:
        super().__init__(session)
        self._session, self._labelling = session, labelling
        self._store = session.project.labels
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._edits = len(self._store.provenance)
        add = partial(menus.add, "Edit", group=10)
        self.undo_action = add("Undo", self.undo, "Ctrl+Z", icon="mdi6.undo")
        self.redo_action = add("Redo", self.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), icon="mdi6.redo")
        for tool in (None, self.undo_action, self.redo_action):
            menus.add_tool(30, tool)
        session.labels_changed.connect(self._name)
        self._name()

    @property
    def _head(self) -> int:
        return edit.id if (edit := self._store.undoable) else 0

    def take(self, description: str, do: Callable[[], object], undo: Callable[[], object]) -> None:
        """Do something that changes no label, so that it can be undone."""
        do()
        self._done.append(_Step(description, do, undo, self._head))
        self._undone.clear()
        self._announce(f"Saved: {description}")

    def _next(self, steps: list[_Step]) -> _Step | None:
        return steps[-1] if steps and steps[-1].after == self._head else None

    def undo(self) -> None:
        if step := self._next(self._done):
            step.undo()
            self._undone.append(self._done.pop())
            self._announce(f"Undone: {step.description}")
        elif edit := self._store.undoable:
            self._labelling.undo()
            self.edit_undone.emit(edit)

    def redo(self) -> None:
        if step := self._next(self._undone):
            step.do()
            self._done.append(self._undone.pop())
            self._announce(f"Redone: {step.description}")
        else:
            self._labelling.redo()

    def _announce(self, text: str) -> None:
        self._session.status_message.emit(text)
        self._name()

    def _name(self) -> None:
        if self._edits != len(self._store.provenance):
            self._edits = len(self._store.provenance)
            self._undone.clear()
        for action, verb, step in (
            (self.undo_action, "Undo", self._next(self._done) or self._store.undoable),
            (self.redo_action, "Redo", self._next(self._undone) or self._store.redoable),
        ):
            action.setEnabled(step is not None)
            action.setText(menu_text(f"{verb}: {step.description}") if step else verb)
