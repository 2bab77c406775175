"""The one history of a project: labels, notes, verdicts, tracks and review marks.

A step only adds rows, some of which say that earlier rows are removed. Undo and redo move one
number, the `head`, so they cost the same at any depth, and survive a restart.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any, Final

from labeler.project.database import Database
from labeler.project.schema import HISTORY_TABLES

Where = tuple[int, int, int]
"""A spacecraft, a start and a stop."""
NOWHERE: Final = (0, 0, 0)
_HEAD: Final = "coalesce((SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'head'), 0)"


@dataclass(frozen=True)
class Edit:
    """One step of the history, and where it first changed something. `probe` 0 is nowhere."""

    id: int
    description: str
    probe: int
    start: int
    stop: int


@dataclass
class OpenStep:
    description: str
    edit: Edit | None = None
    """None until something is changed."""


class History:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.followers: list[Callable[[Edit, bool], None]] = []
        """Each is told of a step once it is on disk, and whether it was done or undone."""
        self._open: OpenStep | None = None

    @property
    def head(self) -> int:
        """The number of the last step that is done."""
        return int(self.database.setting("head", 0))

    @contextmanager
    def step(self, description: str) -> Iterator[OpenStep]:
        """A context whose changes are one undoable step, or none. One inside another joins it."""
        if self._open:
            yield self._open
            return
        if self.database.connection.in_transaction:
            raise RuntimeError("a step must be the outermost transaction")
        self._open = step = OpenStep(description)
        try:
            with self.database.transaction():
                yield step
        finally:
            self._open = None
        if step.edit:
            self._tell(step.edit, done=True)

    def _number(self, where: Where) -> int:
        """That of the open step, whose first change drops the steps that were undone."""
        if not (step := self._open):
            raise RuntimeError("a change must be made within a step")
        if not step.edit:
            step.edit = Edit(self.head + 1, step.description, *(int(each) for each in where))
            if self.redoable:
                for table in HISTORY_TABLES:
                    self.database.delete(table, "step >= ?", step.edit.id)
            self.database.insert("steps", [astuple(step.edit)])
            self.database.set("head", step.edit.id)
        return step.edit.id

    def add(self, table: str, rows: Sequence[Sequence[object]], where: Where = NOWHERE) -> None:
        """Add rows, each with the columns that follow `step`."""
        if rows:
            number = self._number(where)
            self.database.insert(table, ((number, *row) for row in rows))

    def remove(self, table: str, ids: Iterable[int], where: Where = NOWHERE) -> None:
        self.add("removals", [(table, row) for row in ids], where)

    def rows(self, table: str, columns: str, condition: str = "1", *values: object) -> list[Any]:
        """The rows that count now and meet a condition, in the order in which they were added."""
        removed = f"SELECT row FROM removals WHERE table_name = '{table}' AND +step <= {_HEAD}"
        return self.database.query(
            f"SELECT {columns} FROM {table} WHERE +step <= {_HEAD} AND id NOT IN ({removed}) "
            f"AND ({condition}) ORDER BY id",
            *values,
        )

    def ids(self, table: str, condition: str = "1", *values: object) -> list[int]:
        return [row for (row,) in self.rows(table, "id", condition, *values)]

    def touched(self, edit: Edit, table: str) -> bool:
        """Whether a step added to a table, or removed from it."""
        query = (
            f"SELECT 1 FROM {table} WHERE step = ?1 UNION ALL "
            "SELECT 1 FROM removals WHERE step = ?1 AND table_name = ?2 LIMIT 1"
        )
        return bool(self.database.query(query, edit.id, table))

    def _edit(self, number: int) -> Edit | None:
        query = "SELECT step, description, probe, start, stop FROM steps WHERE step = ?"
        found = self.database.query(query, number)
        return Edit(*found[0]) if found else None

    @property
    def undoable(self) -> Edit | None:
        return self._edit(self.head)

    @property
    def redoable(self) -> Edit | None:
        return self._edit(self.head + 1)

    def undo(self) -> Edit | None:
        if edit := self.undoable:
            self.database.set("head", edit.id - 1)
            self._tell(edit, done=False)
        return edit

    def redo(self) -> Edit | None:
        if edit := self.redoable:
            self.database.set("head", edit.id)
            self._tell(edit, done=True)
        return edit

    def _tell(self, edit: Edit, *, done: bool) -> None:
        for follower in self.followers:
            follower(edit, done)
