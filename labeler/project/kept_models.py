"""Models and learned layers kept in a project, so that what labels came from can be run again."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from labeler import cache
from labeler.output import atomic_output
from labeler.predictions.predictions import ModelId
from labeler.project.database import Database
from labeler.project.history import Edit, History


class KeptModels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ModelId]:
        """In the order in which they were kept."""
        rows = self._database.query("SELECT name, sha256 FROM models ORDER BY id")
        return [ModelId(*row) for row in rows]

    def keep(self, name: str, path: Path) -> ModelId:
        """Copy a model file in, unless the project has it already."""
        return self.add(name, path.suffix, path.read_bytes())

    def add(self, name: str, suffix: str, content: bytes) -> ModelId:
        sha256 = hashlib.sha256(content).hexdigest()
        if kept := next((model for model in self.all() if model.sha256 == sha256), None):
            return kept
        self._database.insert("models", [(sha256, name, suffix, content)])
        return ModelId(name, sha256)

    def rename(self, model: ModelId, name: str) -> None:
        self._database.update("models", {"name": name}, "sha256 = ?", model.sha256)

    def content(self, model: ModelId) -> tuple[str, bytes]:
        """The suffix and the bytes of its file."""
        query = "SELECT suffix, content FROM models WHERE sha256 = ?"
        [(suffix, content)] = self._database.query(query, model.sha256)
        return suffix, content

    def file(self, model: ModelId) -> Path:
        """A copy in the cache, for code that needs a path."""
        suffix, content = self.content(model)
        path = cache.entry("models", model.sha256, suffix=suffix)
        if not path.exists() or path.read_bytes() != content:
            with atomic_output(path, durable=False) as scratch:
                scratch.write_bytes(content)
        return path


class KeptLayers:
    """What was learned from corrections. A layer stays in the project after it is replaced."""

    def __init__(self, history: History) -> None:
        self._history, self._database = history, history.database

    def all(self) -> dict[str, bytes]:
        """By their hashes."""
        return dict(self._database.query("SELECT sha256, content FROM layers"))

    def keep(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        if not self._database.query("SELECT 1 FROM layers WHERE sha256 = ?", sha256):
            self._database.insert("layers", [(sha256, content)])
        return sha256

    def applied(self) -> dict[str, bytes]:
        """The layers that shape the proposals now, by the hash of their model."""
        content = "(SELECT content FROM layers WHERE sha256 = layer)"
        return dict(self._history.rows("applied_layers", f"model, {content}"))

    def apply(self, layers: Mapping[str, bytes], description: str) -> Edit | None:
        """Make these the applied layers, as one step."""
        with self._history.step(description) as step:
            if layers != self.applied():
                self._history.remove("applied_layers", self._history.ids("applied_layers"))
                rows = [(model, self.keep(content)) for model, content in layers.items()]
                self._history.add("applied_layers", rows)
        return step.edit
