"""Where a training run keeps its best epoch, until the project stores it."""

from contextlib import suppress
from pathlib import Path

from app.window.state.session import Session
from classifier.models.catalogue import keep_trained
from classifier.models.files import read_model
from labeler.errors import LabelerError


class Checkpoints:
    """They lie in the project's folder, so that one left by a crash is found at the next start."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._folder = session.project.folder / "checkpoints"
        session.closing.connect(self._store_all)
        if names := self._store_all():
            session.models_changed.emit()
            session.status_message.emit(
                f"Training was interrupted; its best epoch is kept as '{names[0]}'"
            )

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.keras"

    def store(self, path: Path) -> tuple[str, str | None]:
        """Move a checkpoint into the project, and return what `keep_trained` does."""
        name, renamed = keep_trained(self._session.project, read_model(path))
        path.unlink()
        return name, renamed

    def _store_all(self) -> list[str]:
        """A checkpoint that cannot be stored now stays for the next time."""
        names = []
        for path in self._folder.glob("*.keras") if self._session.project.editable else ():
            with suppress(LabelerError, OSError):
                names.append(self.store(path)[0])
        return names
