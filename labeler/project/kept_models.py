"""Model files kept inside a project, so that whatever labels came from can be run again."""

import hashlib
from pathlib import Path
from typing import Final

from labeler import cache
from labeler.output import atomic_output
from labeler.predictions.predictions import ModelId
from labeler.project.database import Database

SCHEMA: Final = """
CREATE TABLE models (
    sha256 TEXT PRIMARY KEY, name TEXT NOT NULL, suffix TEXT NOT NULL, content BLOB NOT NULL);
"""


class KeptModels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ModelId]:
        """In the order in which they were kept."""
        rows = self._database.query("SELECT name, sha256 FROM models ORDER BY rowid")
        return [ModelId(*row) for row in rows]

    def keep(self, name: str, path: Path) -> ModelId:
        """Copy a model file in, unless the project has it already."""
        content = path.read_bytes()
        sha256 = hashlib.sha256(content).hexdigest()
        self._database.query(
            "INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?)", sha256, name, path.suffix, content
        )
        return next(model for model in self.all() if model.sha256 == sha256)

    def file(self, model: ModelId) -> Path:
        """A copy in the cache, for code that needs a path."""
        query = "SELECT {} FROM models WHERE sha256 = ?"
        [(suffix,)] = self._database.query(query.format("suffix"), model.sha256)
        path = cache.entry("models", model.sha256, suffix=suffix)
        if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() != model.sha256:
            [(content,)] = self._database.query(query.format("content"), model.sha256)
            with atomic_output(path, durable=False) as scratch:
                scratch.write_bytes(content)
        return path
