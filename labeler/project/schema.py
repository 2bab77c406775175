"""The tables that imports add to a project. They stand apart, because `project` needs them."""

from typing import Final

SCHEMA: Final = """
CREATE TABLE reference_tracks (
    name TEXT PRIMARY KEY, probe INTEGER NOT NULL, classes TEXT NOT NULL,
    intervals BLOB NOT NULL, markers BLOB NOT NULL, kinds TEXT NOT NULL,
    note_spans BLOB NOT NULL, notes TEXT NOT NULL);
CREATE TABLE imported_notes (
    edit INTEGER NOT NULL, undone INTEGER NOT NULL, probe INTEGER NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL);
CREATE INDEX imported_notes_edit ON imported_notes (edit, undone);
"""

NOTE_TRIGGERS: Final = (
    """
    CREATE TRIGGER IF NOT EXISTS imported_notes_follow AFTER INSERT ON settings
    WHEN NEW.key = 'head' BEGIN
        DELETE FROM notes WHERE (probe, start, stop, text) IN (
            SELECT probe, start, stop, text FROM imported_notes
            WHERE edit = NEW.value + 1 AND undone = 0);
        UPDATE imported_notes SET undone = 1 WHERE edit = NEW.value + 1 AND undone = 0;
        INSERT OR IGNORE INTO notes SELECT probe, start, stop, text, author FROM imported_notes
            WHERE edit = NEW.value + 0 AND undone = 1;
        UPDATE imported_notes SET undone = 0 WHERE edit = NEW.value + 0 AND undone = 1;
    END
    """,
    """
    CREATE TRIGGER IF NOT EXISTS imported_notes_forget AFTER DELETE ON edits BEGIN
        DELETE FROM imported_notes WHERE edit = OLD.id;
    END
    """,
)
"""Notes have no history of their own. These make an import's notes follow its undo and redo."""
