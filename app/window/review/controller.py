"""Working through the queue: which item is up, and what each key does to it."""

from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QWidget

from app.window.review.accepting import Accepting
from app.window.review.state import Review
from app.window.shell import Shell
from labeler.arrays import Array, Indices, Mask
from labeler.labels.intervals import Origin
from labeler.project.history import Edit
from labeler.review.queue import Reason, framed, outside

DISPUTES: Final = (Reason.DISAGREEMENT, Reason.COMPARED)


def span_of(item: Array) -> tuple[int, int]:
    return int(item["start"]), int(item["stop"])


class ReviewController(QObject):
    changed = pyqtSignal()
    """The item that is up, or the list."""

    def __init__(
        self, window: Shell, review: Review, accepting: Accepting, row_order: Callable[[], Indices]
    ) -> None:
        """`row_order` gives the order in which the person has sorted `listed`."""
        super().__init__(window)
        self._window, self._session = window, (session := window.session)
        self._review, self._accepting = review, accepting
        self.item: Array | None = None
        self.listed = review.items
        """The items that pass the filter."""
        self._row_order = row_order
        self._reason: Reason | None = None
        self._skipped = False
        self._probe, self._store = session.probe, session.project.labels
        self._visited: list[Array] = []
        self._passed: list[tuple[int, int]] = []
        """Answers that the queue has not caught up with yet."""
        self._answers: dict[Edit | None, Array] = {}
        self._edits = self._edits_when_shown = len(self._store.provenance)
        self._selection = session.viewport.selection
        add = partial(window.menus.add, "Review", group=20)
        self.next_action = add("Next item, skipping this one", self.skip, "Space")
        self.accept_action = add("Accept this item", self.accept, ("Return", "Enter"))
        self.back_action = add("Previous item", self.back, ("Backspace", "Shift+Space"))
        window.labelling.escaped.connect(self._escape)
        window.labelling.selection_labelled.connect(self._relabelled)
        session.viewport.selection_changed.connect(self._note_selection)
        session.labels_changed.connect(self._note_edit)
        review.queue_changed.connect(self._queue_changed)
        session.history_moved.connect(self._reopen)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._yield_keys)

    def filter(self, reason: Reason | None, skipped: bool) -> None:
        self._reason, self._skipped = reason, skipped
        self._list()

    def _queue_changed(self) -> None:
        if self._probe != self._session.probe:
            self._probe, self.item = self._session.probe, None
            self._visited, self._passed, self._answers = [], [], {}
        if not self._review.compared_track:  # Its track may just have been removed.
            if self.item is not None and self.item["reason"] == Reason.COMPARED:
                self.close()
            self._visited = [each for each in self._visited if each["reason"] != Reason.COMPARED]
        if self._review.settled and self._session.project.editable:
            self._passed.clear()
        self._list()

    def _list(self) -> None:
        items = self._review.items
        kept = items["skipped"] == self._skipped
        if self._reason is not None:
            kept &= items["reason"] == self._reason
        for span in self._passed:
            kept &= outside(items, *span)
        self.listed = items[kept]
        self.changed.emit()

    def go_to(self, item: Array) -> None:
        if self.item is not None and span_of(self.item) != span_of(item):
            self._visited.append(self.item)
        self._show(item.copy())

    def _show(self, item: Array) -> None:
        self.item, view, (start, stop) = item, self._session.viewport, span_of(item)
        self._edits_when_shown = self._edits
        self._window.labelling.drop_selection()
        self._session.show_data(*framed(item))
        view.select((start, stop))
        view.go_to((start + stop) // 2)
        self.changed.emit()

    def close(self) -> None:
        if self.item is not None:
            self._visited.append(self.item)
            if self._session.viewport.selection == span_of(self.item):
                self._window.labelling.drop_selection()
        self.item = None
        self.changed.emit()

    def _escape(self) -> None:
        """The first Esc frees the class keys for the brush, and the second ends the review."""
        if self._selection is None:
            self.close()
        self._selection = None

    def _advance(self) -> None:
        if len(self.listed):
            self.go_to(self.listed[self._row_order()][0])
        else:
            self.close()
            self._session.status_message.emit("Nothing is left in this list")

    def _move_on(self, item: Array) -> None:
        self._passed.append(span_of(item))
        self._list()
        self._advance()

    def skip(self) -> None:
        item = self.item
        if item is None:
            self._advance()
        elif self._skipped and len(items := self.listed[self._row_order()]):
            here = np.flatnonzero(items["start"] == item["start"]).max(initial=-1)
            self.go_to(items[(here + 1) % len(items)])
        else:
            if self._session.project.editable and not outside(self.listed, *span_of(item)).all():
                edit = self._session.project.review.skip(self._probe, *span_of(item))
                self._answers[edit] = item
            self._move_on(item)

    def accept(self) -> None:
        item, session = self.item, self._session
        if item is None:
            session.status_message.emit("Press Space for the next item of the review queue")
            return
        start, stop = span_of(item)
        if stop <= session.viewport.start or start >= session.viewport.stop:
            self._show(item)  # Nothing is accepted unseen.
            return
        part = session.samples.within(start, stop)
        if item["reason"] in DISPUTES:
            self._accepting.settle(item, part, self.open_to_accept(item, part))
        else:
            self._accepting.confirm(part)
        self._answered(item)

    def open_to_accept(self, item: Array, part: slice) -> Mask:
        """Which of an item's samples Return may write to."""
        if item["reason"] in DISPUTES:
            return np.asarray(self._session.editor.provenance_id[part] < self._edits_when_shown)
        marks = self._review.marks
        return marks.open[part] if marks else np.ones(part.stop - part.start, bool)

    def _relabelled(self) -> None:
        if self.item is not None and self._selection == span_of(self.item):
            self._answered(self.item)

    def _answered(self, item: Array) -> None:
        edit = self._session.project.history.undoable
        if edit and self._edits != self._edits_when_shown:
            self._answers[edit] = item
            self._move_on(item)
        else:  # The labels were right as they stood.
            self.skip()

    def back(self) -> None:
        if self._visited:
            self._show(self._visited.pop())
        else:
            self._session.status_message.emit("There is no earlier item")

    def _reopen(self, edit: Edit, done: bool) -> None:
        if not done and edit in self._answers:
            self._return_to(self._answers[edit])

    def _return_to(self, item: Array) -> None:
        self._passed = [span for span in self._passed if span != span_of(item)]
        if self._visited and span_of(self._visited[-1]) == span_of(item):
            self._visited.pop()
        self._show(item)

    def _note_selection(self) -> None:
        """The last one, which is gone by the time that its fate is announced."""
        self._selection = self._session.viewport.selection or self._selection

    def _note_edit(self) -> None:
        """What is painted in an item's frame was painted against the model's advice, knowingly."""
        provenance, edit = self._store.provenance, self._session.project.history.undoable
        fresh, self._edits = len(provenance) != self._edits, len(provenance)
        if fresh and edit and self.item is not None and provenance[-1].origin == Origin.PAINTED:
            start, stop = framed(self.item)
            if start <= edit.start and edit.stop <= stop:
                self._session.project.review.decide(len(provenance) - 1)

    def _yield_keys(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A button needs Space and Return. A text box keeps Space by itself, but not Return."""
        on_button = isinstance(focused, QAbstractButton) and focused.window() is self._window
        self.next_action.setEnabled(not on_button)
        self.accept_action.setEnabled(not on_button and not isinstance(focused, QLineEdit))
