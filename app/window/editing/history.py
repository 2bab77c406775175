"""The Undo and Redo actions."""

from functools import partial

from app.window.menus import Menus
from app.window.state.session import Session
from app.window.widgets.text import menu_text
from labeler.project.history import Edit


class UndoActions:
    def __init__(self, session: Session, menus: Menus) -> None:
        self._session, self._history = session, session.project.history
        add = partial(menus.add, "Edit", group=10)
        self.undo_action = add("Undo", self.undo, "Ctrl+Z", icon="mdi6.undo")
        self.redo_action = add("Redo", self.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), icon="mdi6.redo")
        for tool in (None, self.undo_action, self.redo_action):
            menus.add_tool(30, tool)
        session.history_moved.connect(self._name_actions)
        self._name_actions()

    def undo(self) -> None:
        self._revisit(self._history.undo(), "Undone")

    def redo(self) -> None:
        self._revisit(self._history.redo(), "Redone")

    def _revisit(self, edit: Edit | None, verb: str) -> None:
        """Bring the change into view, so that nothing changes unseen."""
        session, view = self._session, self._session.viewport
        if edit:
            if edit.probe == session.probe and (edit.stop <= view.start or edit.start >= view.stop):
                view.go_to(edit.start)
            whose = "" if edit.probe in (0, session.probe) else f", on MMS{edit.probe}"
            session.status_message.emit(f"{verb}: {edit.description}{whose}")

    def _name_actions(self) -> None:
        for action, verb, step in (
            (self.undo_action, "Undo", self._history.undoable),
            (self.redo_action, "Redo", self._history.redoable),
        ):
            action.setEnabled(step is not None)
            action.setText(menu_text(f"{verb}: {step.description}") if step else verb)
