"""Free-text notes on intervals of time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from labeler import utc
from labeler.errors import LabelerError
from labeler.labels.intervals import login_name
from labeler.project.database import Database

SCHEMA: Final = """
CREATE TABLE notes (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    text TEXT NOT NULL, author TEXT NOT NULL, UNIQUE (probe, start, stop, text));
"""
LONGEST_NOTE: Final = 10_000
"""In characters."""


@dataclass(frozen=True)
class Note:
    """What somebody wrote about [start, stop)."""

    probe: int
    start: int
    stop: int
    text: str
    author: str = field(default_factory=login_name)


class Notes:
    """A project's notes: `Notes(project.database)`. Changes join the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def within(self, probe: int, start: int = utc.EARLIEST, stop: int = utc.LATEST) -> list[Note]:
        """Those that reach into a range, in time order."""
        query = "SELECT * FROM notes WHERE probe = ? AND stop > ? AND start < ? ORDER BY start"
        return [Note(*row) for row in self._database.query(query, probe, int(start), int(stop))]

    def add(self, notes: Iterable[Note]) -> None:
        """Blank ones, and those that the project has already, are passed over."""
        rows = [(*_identity(note), note.author) for note in notes if note.text.strip()]
        for _, start, _, text, _ in rows:
            if len(text) > LONGEST_NOTE:
                raise LabelerError(
                    f"the note at {utc.show(start)} has {len(text):,} characters, "
                    f"over the limit of {LONGEST_NOTE:,}"
                )
        with self._database.transaction() as sql:
            sql.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?)", rows)

    def swap(self, old: Note, new: Note) -> None:
        """Edit a note. A blank `new` deletes it."""
        with self._database.transaction():
            self.delete(old)
            self.add([new])

    @property
    def stamp(self) -> object:
        """Changes when notes are added, and is far quicker than reading them."""
        return self._database.query("SELECT (SELECT count(*) FROM notes), max(rowid) FROM notes")

    def delete(self, note: Note) -> None:
        query = "DELETE FROM notes WHERE probe = ? AND start = ? AND stop = ? AND text = ?"
        self._database.query(query, *_identity(note))


def _identity(note: Note) -> tuple[int, int, int, str]:
    # SQLite would store NumPy's integers as bytes.
    return int(note.probe), int(note.start), int(note.stop), note.text
