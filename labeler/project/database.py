"""A project's SQLite file: the one gate for writing, and checksums that reveal damage."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Final

import numpy as np

from labeler.errors import LabelerError

_FIRST_WITH_CHECKSUMS: Final = 2
_CAUSES: Final = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it or its folder cannot be written to",
    sqlite3.SQLITE_IOERR: "the disk is full, over quota or not reachable",
    sqlite3.SQLITE_BUSY: "another program keeps it busy",
}

# SQLite would store NumPy's integers as bytes.
for _kind in (np.int8, np.int16, np.int32, np.int64, np.bool_):
    sqlite3.register_adapter(_kind, int)  # type: ignore[arg-type]


class StorageError(LabelerError):
    """The project file could not be read or written. What was stored before is untouched."""


class DamagedProject(StorageError):
    """The project file's contents are broken."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} is damaged ({cause}); mms-labeler restore can replace it with a backup"
        )
        self.path = path


def _checksum(*values: object) -> int:
    plain = [(zlib.crc32(each),) if isinstance(each, bytes) else each for each in values]
    return zlib.crc32(ascii(plain).encode())


class Database:
    """A connection for one thread. Only the holder of the edit lock may make it `writable`."""

    def __init__(self, path: Path, *, writable: bool = False, in_memory: bool = False) -> None:
        self.path, self.writable = path, writable
        with self._explained():
            target = ":memory:" if in_memory else path
            self.connection = sqlite3.connect(target, isolation_level=None, timeout=10)
        try:
            self.connection.create_function("checksum", -1, _checksum, deterministic=True)
            with self._explained(checking=True):
                # A rollback journal, as the write-ahead log needs shared memory, which network
                # file systems lack. Emptying it is as durable as deleting it, and far quicker.
                self.query("PRAGMA journal_mode = TRUNCATE")
                self.query("PRAGMA synchronous = FULL")
                self.query(f"PRAGMA query_only = {not writable}")
                self._seen = self.query("PRAGMA data_version")
        except BaseException:
            self.close()  # Windows cannot replace a file that is still open.
            raise

    @contextmanager
    def _explained(self, *, checking: bool = False) -> Iterator[None]:
        """While `checking`, the statements are known to be right, so any error is the file's."""
        try:
            yield
        except _Unexpected as error:
            if checking:
                raise DamagedProject(self.path, "it cannot be read") from error
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedProject(self.path, str(error)) from error
            if code not in _CAUSES:
                raise _Unexpected(f"{self.path} could not be used: {error}") from error
            cause = _CAUSES[code]
            if code != sqlite3.SQLITE_CANTOPEN and not self.path.exists():
                cause = "it was moved, renamed or deleted while open. Open it at its new place"
            raise StorageError(f"{self.path} could not be used: {cause}") from error

    @contextmanager
    def _begun(self, statement: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self._explained(), self.connection:
            self.connection.execute(statement)
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A context in which all writes happen, or none. One inside another joins it."""
        if not self.writable:
            raise StorageError(f"{self.path.parent} is open read-only, so nothing was changed")
        with self._begun("BEGIN IMMEDIATE"):
            if self.query("PRAGMA data_version") != self._seen:
                raise StorageError(f"{self.path} was changed by another program; open it again")
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        """A context in which all reads see the same state, whatever another process writes."""
        return self._begun("BEGIN")

    def query(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self.connection.execute(statement, values).fetchall()

    def insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        """Add rows, each with the columns between the `id` and the `checksum`."""
        with self.transaction(), self._explained():
            [(last,)] = self.query(f"SELECT coalesce(max(id), 0) FROM {table}")
            marks = "?, " * (len(self._columns(table)) - 1)
            self.connection.executemany(f"INSERT INTO {table} VALUES (NULL, {marks}NULL)", rows)
            self._sign(table, "id > ?", last)

    def update(self, table: str, changes: dict[str, object], where: str, *values: object) -> None:
        """Set some columns, none of which `where` may test."""
        with self.transaction():
            columns = ", ".join(f"{name} = ?" for name in changes)
            self.query(f"UPDATE {table} SET {columns} WHERE {where}", *changes.values(), *values)
            self._sign(table, where, *values)

    def delete(self, table: str, where: str, *values: object) -> None:
        with self.transaction():
            self.query(f"DELETE FROM {table} WHERE {where}", *values)

    def _columns(self, table: str) -> list[str]:
        """Those that the checksum covers."""
        return [row[1] for row in self.query(f"PRAGMA table_info({table})")[:-1]]

    def _sum_of(self, table: str) -> str:
        return f"checksum({', '.join(self._columns(table))})"

    def _sign(self, table: str, where: str, *values: object) -> None:
        # From the stored values, because SQLite may have converted what it was given.
        self.query(f"UPDATE {table} SET checksum = {self._sum_of(table)} WHERE {where}", *values)

    def setting(self, key: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(found[0][0]) if found else default

    def set(self, key: str, value: object) -> None:
        with self.transaction():
            self.delete("settings", "key = ?", key)
            self.insert("settings", [(key, json.dumps(value))])

    @property
    def version(self) -> int:
        """The project format."""
        return int(self.query("PRAGMA user_version")[0][0])

    def seal(self, version: int) -> None:
        """Record the format, and a checksum of the tables' definitions as they are now."""
        self.set("tables", self._definitions())
        self.query(f"PRAGMA user_version = {version}")

    def _definitions(self) -> int:
        return _checksum(*self.query("SELECT name, sql FROM sqlite_master ORDER BY name"))

    def check(self) -> None:
        """Read the whole file, to find damage before anything is built on it."""
        with self._explained(checking=True), self.snapshot():
            if self.version < 1:
                raise DamagedProject(self.path, "it is empty, or not a project")
            if self.query("PRAGMA integrity_check(1)") != [("ok",)]:
                raise DamagedProject(self.path, "its tables contradict themselves")
            if self.version < _FIRST_WITH_CHECKSUMS:
                return
            signed = self.query("SELECT value FROM settings WHERE key = 'tables'")
            if signed != [(str(self._definitions()),)]:
                raise DamagedProject(self.path, "its tables have been altered")
            for (table,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'"):
                if self.query(f"SELECT 1 FROM {table} WHERE checksum IS NOT {self._sum_of(table)}"):
                    raise DamagedProject(self.path, f"a checksum of its {table} is wrong")

    def in_memory(self) -> Database:
        """A copy that can be changed without touching the file."""
        copy = Database(self.path, writable=True, in_memory=True)
        with self._explained():
            self.connection.backup(copy.connection)
        copy._seen = copy.query("PRAGMA data_version")
        return copy

    def checked_copy(self) -> bytes:
        """The file's contents. Writers wait only for the copying, not for the check."""
        with closing(self.in_memory()) as copy:
            copy.check()
            return copy.connection.serialize()

    def forbid_writing(self) -> None:
        self.writable = False
        self.query("PRAGMA query_only = True")

    def close(self) -> None:
        self.connection.close()


class _Unexpected(StorageError):
    """An error of SQLite that no disk or permission explains."""
