"""Bringing the file of an earlier project format up to the present one."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple
from itertools import pairwise
from typing import Any, Final

import numpy as np

from labeler.classes import DEFAULT_CLASSES
from labeler.crossings.records import LONGEST_TRANSIENT, Kind, Verdict
from labeler.crossings.verdicts import MATCH_MARGIN
from labeler.labels.intervals import INTERVAL, Origin, Provenance
from labeler.project import schema
from labeler.project.database import DamagedProject, Database
from labeler.project.label_store import packed
from labeler.project.provenance_table import store_provenance


def create(database: Database) -> None:
    """Make an empty file into an empty project."""
    with database.transaction():
        for statement in schema.statements():
            database.query(statement)
        database.insert("classes", map(astuple, DEFAULT_CLASSES))
        database.seal(schema.FORMAT_VERSION)


def upgrade(database: Database) -> None:
    """Apply every migration that the file lacks, or none."""
    with database.transaction():
        for version in range(database.version, schema.FORMAT_VERSION):
            MIGRATIONS[version](database)
        database.seal(schema.FORMAT_VERSION)


_FORMAT_1_TABLES: Final = {
    *("settings", "classes", "edits", "provenance", "labels", "models", "notes", "skipped"),
    *("decided", "layers", "audit", "verdicts", "reference_tracks", "imported_notes"),
}


def _from_format_1(database: Database) -> None:
    """What had no history in format 1 gets step 0, which is never undone."""
    tables = database.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    if not {name for (name,) in tables} >= _FORMAT_1_TABLES:
        raise DamagedProject(database.path, "some of its tables are missing")
    old = {name: database.query(f"SELECT * FROM {name}") for name in _FORMAT_1_TABLES}
    head = database.setting("head", 0)
    for name in old:
        database.query(f"DROP TABLE {name}")
    for statement in schema.statements():
        database.query(statement)

    for name in ("settings", "classes", "models", "layers", "audit"):
        database.insert(name, old[name])
    database.delete("settings", "key = 'learning'")
    for name in ("skipped", "reference_tracks"):
        database.insert(name, ((0, *row) for row in old[name]))
    provenance = [Provenance.parse(Origin(kind), *rest) for _, kind, *rest in old["provenance"]]
    store_provenance(database, 0, provenance)
    database.insert("steps", old["edits"])
    database.insert("label_changes", _label_changes(old["labels"]))

    imported = {row[2:6]: row[0] for row in old["imported_notes"] if not row[1]}
    present = {row[:4] for row in old["notes"]}
    database.insert("notes", ((imported.get(row[:4], 0), *row) for row in old["notes"]))
    undone = (row for row in old["imported_notes"] if row[1] and row[2:6] not in present)
    database.insert("notes", ((row[0], *row[2:]) for row in undone))

    # Format 1 kept only a verdict's time, and hid the verdicts that a stroke had buried.
    strokes = [
        (probe, start, stop, added_by)
        for probe, start, stop, _, number, added_by, removed_by in old["labels"]
        if provenance[number].origin == Origin.PAINTED
        and added_by <= head < (removed_by or head + 1)
    ]
    _verdicts(database, old["verdicts"], strokes)


def _verdicts(database: Database, verdicts: list[Any], strokes: list[Any]) -> None:
    """Two shocks that were called the way into a transient and the way out also mark it."""

    def keep(table: str, row: tuple[object, ...], probe: int, time: int) -> None:
        database.insert(table, [(0, probe, *row)])
        [(number,)] = database.query(f"SELECT max(id) FROM {table}")
        for whose, start, stop, step in strokes:
            if whose == probe and start + MATCH_MARGIN < time < stop - MATCH_MARGIN:
                database.insert("removals", [(step, table, number)])

    for probe, time, kind, direction, verdict, exact in verdicts:
        row = time, time, time, kind, direction, None, "labels", verdict, exact, *[None] * 4
        keep("verdicts", row, probe, time)
    for (probe, start, *first, _), (same, stop, *last, _) in pairwise(sorted(verdicts)):
        wanted = [[Kind.BOW_SHOCK, direction, Verdict.TRANSIENT] for direction in (1, -1)]
        if [first, last] == wanted and probe == same and 0 < stop - start <= LONGEST_TRANSIENT:
            keep("transients", (start, stop, Verdict.CONFIRMED, ""), probe, (start + stop) // 2)


def _label_changes(labels: list[Any]) -> list[tuple[int, int, bytes, bytes]]:
    changes: dict[tuple[int, int], tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for probe, *values, added_by, removed_by in labels:
        interval = tuple(values)
        changes[added_by, probe][1].append(interval)
        if removed_by:
            changes[removed_by, probe][0].append(interval)
    return [
        (*key, packed(np.array(removed, INTERVAL)), packed(np.array(added, INTERVAL)))
        for key, (removed, added) in sorted(changes.items())
    ]


MIGRATIONS: Final[dict[int, Callable[[Database], None]]] = {1: _from_format_1}
"""By the format that each starts from. It leaves the tables as the next format has them."""
