"""Where a training run keeps its best epoch, until the project takes it in."""

from contextlib import suppress
from pathlib import Path

from app.window.state.session import Session
from classifier.models.catalogue import keep
from classifier.models.files import read_model
from labeler.errors import LabelerError


class Checkpoints:
    """They lie in the project's folder, so that one left by a crash is found at the next start."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._folder = session.project.folder / "checkpoints"
        session.closing.connect(self._take_in_quietly)
        if names := self._take_in_quietly():
            session.models_changed.emit()
            session.status_message.emit(
                f"Training was interrupted; its best epoch is kept as '{names[0]}'"
            )

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.keras"

    def take_in(self, path: Path) -> str:
        """Returns the name that the project knows the model by."""
        name = keep(self._session.project, read_model(path))
        path.unlink()
        return name

    def _take_in_quietly(self) -> list[str]:
        """A checkpoint that cannot be stored now stays for the next time."""
        names = []
        for path in self._folder.glob("*.keras") if self._session.project.editable else ():
            with suppress(LabelerError, OSError):
                names.append(self.take_in(path))
        return names
