"""The tables of a project's file.

Every table starts with an `id` and ends with a `checksum`, which `Database.insert` fills. Those
with a `step` belong to the history: their rows never change, and count while that step is done
and no done step lists them in `removals`. Times are TT2000.
"""

from typing import Final

FORMAT_VERSION: Final = 2

PLAIN_TABLES: Final = {
    "settings": "key TEXT NOT NULL UNIQUE, value TEXT NOT NULL",
    "classes": "code INTEGER NOT NULL UNIQUE, token TEXT NOT NULL UNIQUE, name TEXT NOT NULL, "
    "colour TEXT NOT NULL, key TEXT NOT NULL, parent INTEGER NOT NULL",
    "models": "sha256 TEXT NOT NULL UNIQUE, name TEXT NOT NULL, suffix TEXT NOT NULL, "
    "content BLOB NOT NULL",
    "layers": "sha256 TEXT NOT NULL UNIQUE, content BLOB NOT NULL",
    "provenance": "first INTEGER NOT NULL UNIQUE, count INTEGER NOT NULL, origin INTEGER NOT NULL, "
    "source TEXT NOT NULL, author TEXT NOT NULL, checked INTEGER NOT NULL, model TEXT NOT NULL, "
    "made_at TEXT NOT NULL",
    "audit": "probe INTEGER NOT NULL, time INTEGER NOT NULL, label INTEGER NOT NULL, "
    "answer INTEGER NOT NULL",
}
HISTORY_TABLES: Final = {
    "steps": "description TEXT NOT NULL, probe INTEGER NOT NULL, start INTEGER NOT NULL, "
    "stop INTEGER NOT NULL",
    "removals": "table_name TEXT NOT NULL, row INTEGER NOT NULL",
    # Packed arrays of intervals, because half a million rows would take seconds to read.
    "label_changes": "probe INTEGER NOT NULL, removed BLOB NOT NULL, added BLOB NOT NULL",
    "notes": "probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL, "
    "text TEXT NOT NULL, author TEXT NOT NULL",
    "verdicts": "probe INTEGER NOT NULL, time INTEGER NOT NULL, earliest INTEGER NOT NULL, "
    "latest INTEGER NOT NULL, kind TEXT NOT NULL, direction INTEGER NOT NULL, confidence REAL, "
    "source TEXT NOT NULL, verdict TEXT NOT NULL, exact INTEGER NOT NULL, "
    "up_start INTEGER, up_stop INTEGER, down_start INTEGER, down_stop INTEGER",
    "transients": "probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL, "
    "verdict TEXT NOT NULL, type TEXT NOT NULL",
    "skipped": "probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL",
    "applied_layers": "model TEXT NOT NULL, layer TEXT NOT NULL",
    "reference_tracks": "name TEXT NOT NULL, probe INTEGER NOT NULL, classes TEXT NOT NULL, "
    "intervals BLOB NOT NULL, markers BLOB NOT NULL, kinds TEXT NOT NULL, "
    "note_spans BLOB NOT NULL, notes TEXT NOT NULL",
}


def statements() -> list[str]:
    """The SQL that makes the tables of an empty project."""
    stepped = {name: f"step INTEGER NOT NULL, {rest}" for name, rest in HISTORY_TABLES.items()}
    return [
        *(
            f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {columns}, checksum INTEGER)"
            for name, columns in (PLAIN_TABLES | stepped).items()
        ),
        *(f"CREATE INDEX {name}_by_step ON {name} (step)" for name in stepped),
    ]
