"""From the paths that a person names to the project and the data that the window shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from labeler import folders
from labeler.archive.files import default_roots, scan
from labeler.errors import LabelerError
from labeler.project.database import StorageError
from labeler.project.project import Project, default_folder, is_project, is_simulated, is_writable
from labeler.selection.coverage import nothing_found

_SHOWN: Final = "shown"
"""A default project knows every folder that was ever opened in it, and shows the latest."""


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
        if request.paths or project.folder != default_folder().absolute() or shown_roots(project):
            return project
        project.close()
        paths = []
    archive = scan(paths or default_roots())
    if paths and not archive.files:
        raise nothing_found(archive)
    simulated = bool(is_simulated(archive))
    return _with_data(default_folder(simulated), paths or default_roots(), simulated)


def _with_data(folder: Path, roots: list[Path], simulated: bool) -> Project:
    project = Project.open_or_create(folder)
    with suppress(StorageError), project.database.transaction():  # A full disk must not bar it.
        project.settle_kind(simulated)
        project.add_roots(roots)
        project.database.set(_SHOWN, [str(root.resolve()) for root in roots])
    return project


def shown_roots(project: Project) -> list[Path]:
    shown = project.database.setting(_SHOWN)
    return project.roots if shown is None else [Path(root) for root in shown]


def show_roots(project: Project, roots: Sequence[Path]) -> None:
    """Replace the data that are shown. Labels stay, whether their data do or not."""
    with project.database.transaction():
        dropped = {root.resolve() for root in shown_roots(project)}
        project.set_roots([*(r for r in project.roots if r.resolve() not in dropped), *roots])
        if project.database.setting(_SHOWN) is not None:
            project.database.set(_SHOWN, list(dict.fromkeys(str(r.resolve()) for r in roots)))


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
