"""From the paths that a person names to the project and the data that the window shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labeler import folders
from labeler.archive.files import default_roots, scan
from labeler.errors import LabelerError
from labeler.project.database import StorageError
from labeler.project.project import Project, default_folder, is_project, is_simulated, is_writable
from labeler.selection.coverage import nothing_found


@dataclass(frozen=True)
class OpenRequest:
    """What to open."""

    paths: Sequence[Path] = ()
    """A project, or data files and folders. With none, what was open last."""
    probe: int | None = None
    view: tuple[int, int] | None = None
    demo: bool = False


def demo_data() -> Path:
    return folders.data() / "demo" / "data"


def open_project(request: OpenRequest) -> Project:
    """Open a project, for editing if it can be written. Bare data get a default one."""
    if request.demo:
        return _with_data(demo_data().parent, [demo_data()], simulated=True)
    paths = list(request.paths) or _last_project()
    projects = [path for path in paths if is_project(path)]
    if projects and len(paths) > 1:
        raise LabelerError(f"{projects[0]} is a project; open one project, or only data")
    if projects:
        project = Project(projects[0], edit=is_writable(projects[0]))
        # An empty first launch must not hide what pyspedas has downloaded since.
        if request.paths or project.folder != default_folder().absolute() or project.shown_roots:
            return project
        project.close()
        paths = []
    archive = scan(paths or default_roots())
    if paths and not archive.files:
        raise nothing_found(archive)
    simulated = bool(is_simulated(archive))
    return _with_data(default_folder(simulated), paths or default_roots(), simulated)


def _with_data(folder: Path, roots: list[Path], simulated: bool) -> Project:
    project = Project(folder, edit=True) if is_project(folder) else Project.create(folder)
    with suppress(StorageError), project.database.transaction():  # A full disk must not bar it.
        project.settle_kind(simulated)
        project.set_roots(roots, remember_others=True)
    return project


def _last_file() -> Path:
    return folders.settings() / "last-project.txt"


def _last_project() -> list[Path]:
    with suppress(OSError):
        if is_project(folder := Path(_last_file().read_text("utf-8"))):
            return [folder]
    return []


def remember(project: Project) -> None:
    """Make this the project that opens when none is named. The demo never is."""
    if project.folder != demo_data().parent.absolute():
        with suppress(OSError):
            _last_file().parent.mkdir(parents=True, exist_ok=True)
            _last_file().write_text(str(project.folder), "utf-8")
