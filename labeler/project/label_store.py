"""The one owner of a project's labels: every change is one committed, undoable edit.

No row is changed by an edit. Each names the edit that added it and the one that removed it, and
the labels are the rows alive at `head`. Undo and redo only move `head`, so they cost the same
at any depth, and survive a restart.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Array, Codes, Epochs
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError
from labeler.labels.intervals import (
    INTERVAL,
    NO_PROVENANCE,
    Intervals,
    Origin,
    Provenance,
    in_order,
    labels_at,
    overlapping,
    touched,
    without,
)
from labeler.project.database import Database

SCHEMA: Final = """
CREATE TABLE edits (
    id INTEGER PRIMARY KEY, description TEXT NOT NULL,
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL);
CREATE TABLE provenance (
    id INTEGER PRIMARY KEY, origin INTEGER NOT NULL, source TEXT NOT NULL,
    author TEXT NOT NULL, made_at TEXT NOT NULL);
CREATE TABLE labels (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL, code INTEGER NOT NULL,
    made INTEGER NOT NULL REFERENCES provenance, added_by INTEGER NOT NULL, removed_by INTEGER,
    PRIMARY KEY (probe, start, added_by)) WITHOUT ROWID;
CREATE INDEX labels_added ON labels (added_by);
CREATE INDEX labels_removed ON labels (removed_by) WHERE removed_by IS NOT NULL;
"""
# The plus keeps SQLite from walking all of a spacecraft's rows by the primary key.
_ROW = "SELECT start, stop, code, made FROM labels WHERE +probe = ?1 AND "
_ADDED, _REMOVED = "added_by = ?2", "removed_by = ?2"
_PROBES = (1, 2, 3, 4)


@dataclass(frozen=True)
class Edit:
    """One step of the history, and the range that it changed on its first spacecraft."""

    id: int
    description: str
    probe: int
    start: int
    stop: int


class LabelStore:
    """Memory changes only after the disk has, so that nothing unstored is ever shown."""

    def __init__(self, database: Database, *, editable: bool) -> None:
        self._database, self._editable = database, editable
        with database.snapshot():
            self._head: int = database.setting("head", 0)
            alive = "added_by <= ?2 AND (removed_by IS NULL OR removed_by > ?2)"
            self._rows = {probe: self._select(probe, alive, self._head) for probe in _PROBES}
            self.provenance = [
                Provenance.parse(Origin(origin), *rest)
                for origin, *rest in database.query(
                    "SELECT origin, source, author, made_at FROM provenance ORDER BY id"
                )
            ]
            """Indexed by the intervals' `made`."""
        self._origins = np.array([each.origin for each in self.provenance], np.int8)

    def adopt(self, other: "LabelStore") -> None:
        """Catch up with the same project as another connection has just read it."""
        self._head, self._rows = other._head, other._rows
        self.provenance, self._origins = other.provenance, other._origins

    def _select(self, probe: int, condition: str, edit: int) -> Intervals:
        return in_order(np.array(self._database.query(_ROW + condition, probe, edit), INTERVAL))

    @property
    def probes(self) -> list[int]:
        """The spacecraft that have labels."""
        return [probe for probe, rows in self._rows.items() if len(rows)]

    def intervals(self, probe: int) -> Intervals:
        return self._rows[probe]

    def at(self, probe: int, times: Epochs) -> tuple[Codes, Array]:
        """The code and provenance number at each of some rising times, such as sample centres."""
        return labels_at(self._rows[probe], times)

    def origins(self, made: Array) -> Array:
        """The `Origin` of each provenance number, or `NO_PROVENANCE`."""
        return np.append(self._origins, np.int8(NO_PROVENANCE))[made]

    def write(
        self,
        changes: Mapping[int, Intervals],
        provenance: Sequence[Provenance],
        description: str,
        otherwise: tuple[int, int, int] | None = None,
    ) -> Edit | None:
        """Lay intervals over each spacecraft's labels as one step; `UNLABELLED` erases.

        The intervals' `made` indexes `provenance`. With nothing to do it returns None, unless
        `otherwise` gives the spacecraft, start and stop of a step that changes no label.
        """
        plans = {probe: self._plan(probe, rows) for probe, rows in changes.items() if len(rows)}
        plans = {probe: plan for probe, plan in plans.items() if len(plan[0]) or len(plan[1])}
        place = otherwise
        if first := min(plans, default=None):
            place = first, int(changes[first]["start"][0]), int(changes[first]["stop"][-1])
        if not place:
            return None
        edit = Edit(self._head + 1, description, *place)
        with self._moving_head(edit.id) as sql:
            sql.execute("DELETE FROM labels WHERE added_by >= ?", [edit.id])
            sql.execute("UPDATE labels SET removed_by = NULL WHERE removed_by >= ?", [edit.id])
            sql.execute("DELETE FROM edits WHERE id >= ?", [edit.id])
            sql.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", tuple(vars(edit).values()))
            sql.executemany(
                "INSERT INTO provenance VALUES (?, ?, ?, ?, ?)",
                [
                    (
                        i,
                        p.origin,
                        p.source + ", confirmed" * (p.checked and p.origin == Origin.ACCEPTED),
                        p.author,
                        p.made_at,
                    )
                    for i, p in enumerate(provenance, len(self.provenance))
                ],
            )
            for probe, (removed, added) in plans.items():
                sql.executemany(
                    "UPDATE labels SET removed_by = ? "
                    "WHERE probe = ? AND start = ? AND removed_by IS NULL",
                    [(edit.id, probe, start) for start in removed["start"].tolist()],
                )
                sql.executemany(
                    "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, NULL)",
                    [(probe, *row, edit.id) for row in added.tolist()],
                )
        self.provenance += provenance
        self._origins = np.append(self._origins, np.array([p.origin for p in provenance], np.int8))
        self._apply(plans, edit.id)
        return edit

    @contextmanager
    def _moving_head(self, head: int) -> Iterator[sqlite3.Connection]:
        if not self._editable:
            raise LabelerError(f"{self._database.path} is read-only, so nothing was changed")
        with self._database.transaction() as sql:
            [(known,)] = sql.execute("SELECT coalesce(max(id) + 1, 0) FROM provenance")
            if (self._database.setting("head", 0), known) != (self._head, len(self.provenance)):
                raise LabelerError(
                    f"{self._database.path} was changed by another program; open it again"
                )
            yield sql
            self._database.set("head", head)

    def _plan(self, probe: int, new: Intervals) -> tuple[Intervals, Intervals]:
        """The rows to remove and the rows to add."""
        if (new["stop"] <= new["start"]).any() or (new["start"][1:] < new["stop"][:-1]).any():
            raise ValueError("intervals must be in time order, and must not overlap or be empty")
        rows = self._rows[probe]
        near = rows[overlapping(rows, new["start"][0], new["stop"][-1])]
        removed = near[touched(near, new)]
        fresh = new[new["code"] != UNLABELLED]
        fresh["provenance_id"] += len(self.provenance)
        return removed, in_order(np.concatenate([without(removed, new), fresh]))

    def _apply(self, plans: Mapping[int, tuple[Intervals, Intervals]], head: int) -> None:
        for probe, (removed, added) in plans.items():
            rows = self._rows[probe]
            changed = np.concatenate([removed, added])
            if len(changed):
                near = overlapping(rows, changed["start"].min(), changed["stop"].max())
                kept = rows[near][~np.isin(rows[near]["start"], removed["start"])]
                middle = in_order(np.concatenate([kept, added]))
                self._rows[probe] = np.concatenate([rows[: near.start], middle, rows[near.stop :]])
        self._head = head

    def _edit(self, number: int) -> Edit | None:
        found = self._database.query("SELECT * FROM edits WHERE id = ?", number)
        return Edit(*found[0]) if found else None

    @property
    def undoable(self) -> Edit | None:
        return self._edit(self._head)

    @property
    def redoable(self) -> Edit | None:
        return self._edit(self._head + 1)

    def undo(self) -> Edit | None:
        return self._travel(self.undoable, _ADDED, _REMOVED, self._head - 1)

    def redo(self) -> Edit | None:
        return self._travel(self.redoable, _REMOVED, _ADDED, self._head + 1)

    def _travel(self, edit: Edit | None, leaving: str, coming: str, head: int) -> Edit | None:
        if edit:
            with self._moving_head(head):
                plans = {
                    p: (self._select(p, leaving, edit.id), self._select(p, coming, edit.id))
                    for p in _PROBES
                }
            self._apply(plans, head)
        return edit
