"""A project's SQLite file: transactions that are on disk when they return."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from labeler.errors import LabelerError


class StorageError(LabelerError):
    """The project file could not be read or written. What was stored before is untouched."""


class DamagedProject(StorageError):
    """The project file's contents are broken."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged ({cause}); mms-labeler restore puts back a backup")
        self.path = path


class Database:
    """A connection for one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self.connection = sqlite3.connect(path, isolation_level=None, timeout=10)
            # A rollback journal, as the write-ahead log needs shared memory, which network file
            # systems lack. Emptying it is as durable as deleting it, and ten times quicker.
            self.connection.execute("PRAGMA journal_mode = TRUNCATE")
            self.connection.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedProject(self.path, str(error)) from error
            cause = {
                sqlite3.SQLITE_FULL: "the disk is full",
                sqlite3.SQLITE_READONLY: "it is read-only",
                sqlite3.SQLITE_CANTOPEN: "it or its folder cannot be written to",
                sqlite3.SQLITE_IOERR: "the disk is full, over quota or out of reach",
            }.get(code, str(error))
            raise StorageError(f"{self.path} could not be used: {cause}") from error

    @contextmanager
    def _begun(self, statement: str) -> Iterator[sqlite3.Connection]:
        if self.connection.in_transaction:
            yield self.connection
            return
        with self._explained(), self.connection:
            self.connection.execute(statement)
            yield self.connection

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """A context in which all writes happen, or none. One inside another joins it."""
        return self._begun("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[sqlite3.Connection]:
        """A context in which all reads see the same state, whatever another process writes."""
        return self._begun("BEGIN")

    def query(self, statement: str, *values: object) -> list[Any]:
        """Run one statement, which commits at once unless it is inside a transaction."""
        with self._explained():
            return self.connection.execute(statement, values).fetchall()

    def setting(self, key: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(found[0][0]) if found else default

    def set(self, key: str, value: object) -> None:
        self.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def check(self) -> None:
        """Read the whole file, to find damage before anything is built on it."""
        with self._explained():
            self._check(self.connection)

    def checked_copy(self) -> bytes:
        """The file's contents. Writers wait only for the copying, not for the check."""
        with self._explained(), closing(sqlite3.connect(":memory:")) as copy:
            self.connection.backup(copy)
            self._check(copy)
            return copy.serialize()

    def _check(self, connection: sqlite3.Connection) -> None:
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            raise DamagedProject(self.path, "it is empty, or no project")
        if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise DamagedProject(self.path, "its tables contradict themselves")

    def close(self) -> None:
        self.connection.close()
