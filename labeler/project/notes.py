"""Free-text notes on intervals of time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from labeler import utc
from labeler.errors import LabelerError
from labeler.identity import author_name
from labeler.project.history import Edit, History

LONGEST_NOTE: Final = 10_000
"""In characters."""


@dataclass(frozen=True)
class Note:
    """What somebody wrote about [start, stop). Notes that differ only in author are the same."""

    probe: int
    start: int
    stop: int
    text: str
    author: str = field(default_factory=author_name, compare=False)


class Notes:
    def __init__(self, history: History) -> None:
        self._history = history

    def within(self, probe: int, start: int = utc.EARLIEST, stop: int = utc.LATEST) -> list[Note]:
        """Those that reach into a range, in time order."""
        columns, reach = "probe, start, stop, text, author", "probe = ? AND stop > ? AND start < ?"
        rows = self._history.rows("notes", columns, reach, probe, start, stop)
        return sorted((Note(*row) for row in rows), key=lambda note: note.start)

    def lacking(self, notes: Iterable[Note]) -> list[Note]:
        """Those that are neither blank, nor repeated, nor in the project already."""
        given = dict.fromkeys(note for note in notes if note.text.strip())
        had = {note for probe in {note.probe for note in given} for note in self.within(probe)}
        return [note for note in given if note not in had]

    def add(self, notes: Iterable[Note], description: str = "Write a note") -> Edit | None:
        new = self.lacking(notes)
        for note in new:
            if len(note.text) > LONGEST_NOTE:
                raise LabelerError(
                    f"the note at {utc.show(note.start)} has {len(note.text):,} characters, "
                    f"over the limit of {LONGEST_NOTE:,}"
                )
        with self._history.step(description) as step:
            if rows := [tuple(vars(note).values()) for note in new]:
                self._history.add("notes", rows, rows[0][:3])
        return step.edit

    def replace(self, old: Note, new: Note, description: str) -> Edit | None:
        """Edit a note. A blank `new` deletes it."""
        where = old.probe, old.start, old.stop
        same = "probe = ? AND start = ? AND stop = ? AND text = ?"
        with self._history.step(description) as step:
            self._history.remove("notes", self._history.ids("notes", same, *where, old.text), where)
            self.add([new])
        return step.edit
