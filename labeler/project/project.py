"""A project: a folder with one SQLite file that holds everything a person has made."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Final

from labeler import folders, utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.archive.files import Archive, scan
from labeler.archive.timeline import Timeline, load_timeline
from labeler.classes import RegionClass
from labeler.errors import LabelerError, option
from labeler.output import atomic_output
from labeler.progress import Progress, no_progress
from labeler.project import backups, lock, migrations
from labeler.project.database import DamagedProject, Database, StorageError
from labeler.project.history import History
from labeler.project.kept_models import KeptLayers, KeptModels
from labeler.project.label_store import LabelStore
from labeler.project.notes import Notes
from labeler.project.review_store import ReviewStore
from labeler.project.schema import FORMAT_VERSION
from labeler.project.verdicts import Transients, Verdicts

FILE_NAME: Final = "project.sqlite"


def file_of(path: Path) -> Path:
    """A project is named by its folder, or by its file."""
    return (path if path.name == FILE_NAME else path / FILE_NAME).absolute()


def is_project(path: Path) -> bool:
    """One whose file was deleted still is, as long as it has backups."""
    file = file_of(path)
    return file.is_file() or bool(backups.backups_of(file))


def is_writable(path: Path) -> bool:
    """SQLite writes its journal beside the file, so the folder counts too."""
    file = file_of(path)
    return all(os.access(each, os.W_OK) for each in (file, file.parent))


class Project:
    """An open project, for one thread. Nothing changes except through one opened to `edit`.

    A default project knows every folder that was ever opened in it. With `shown_only`, its data
    are those that its window shows.
    """

    def __init__(self, path: Path, *, edit: bool = False, shown_only: bool = False) -> None:
        file = file_of(path)
        self.folder, self.editable, self._shown_only = file.parent, edit, shown_only
        if not is_project(path):
            raise LabelerError(f"{path} is not a project; make one with: mms-labeler new")
        if not file.is_file():
            raise DamagedProject(file, "it is missing")
        if edit and not is_writable(path):
            raise LabelerError(f"{self.folder} is read-only; copy it to edit its labels")
        with ExitStack() as stack:
            if edit:
                stack.callback(lock.hold(self.folder).release)
            self.database = stack.enter_context(closing(Database(file, writable=edit)))
            if (version := self.database.version) > FORMAT_VERSION:
                raise LabelerError(
                    f"{self.folder} has project format {version}, and this version reads up to "
                    f"{FORMAT_VERSION}; upgrade MMS Labeler to open it. If no newer version has "
                    "used it, it is damaged: name a backup with mms-labeler restore --backup"
                )
            self.database.check()
            if version < FORMAT_VERSION and edit:
                backups.keep_before_upgrade(self.database)
                migrations.upgrade(self.database)
            elif version < FORMAT_VERSION:
                self.database = stack.enter_context(closing(self.database.in_memory()))
                migrations.upgrade(self.database)
                self.database.forbid_writing()
            if edit:
                self._follow_a_move()
                stack.callback(self._back_up)
            self._open = stack.pop_all()
        self.history = History(self.database)
        self.notes, self.verdicts = Notes(self.history), Verdicts(self.history)
        self.transients = Transients(self.history)
        self.models, self.layers = KeptModels(self.database), KeptLayers(self.history)
        self.review = ReviewStore(self.history)

    def _back_up(self) -> None:
        with suppress(LabelerError):  # A full disk must not stop a project from closing.
            backups.back_up(self.database.path)

    @classmethod
    def create(cls, folder: Path, roots: Iterable[Path] = ()) -> Project:
        """Make a project, and open it for editing."""
        if is_project(folder):
            raise LabelerError(f"{folder} is a project already")
        with (
            atomic_output(folder / FILE_NAME) as scratch,
            closing(Database(scratch, writable=True)) as database,
        ):
            migrations.create(database)
        project = cls(folder, edit=True)
        project.add_roots(roots)
        return project

    @cached_property
    def labels(self) -> LabelStore:
        return LabelStore(self.history)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def classes(self) -> tuple[RegionClass, ...]:
        rows = self.database.query(
            "SELECT code, token, name, colour, key, parent FROM classes ORDER BY id"
        )
        return tuple(RegionClass(*row) for row in rows)

    @property
    def roots(self) -> list[Path]:
        """The files and folders that hold the project's data. They are never written to."""
        return self.shown_roots if self._shown_only else self._all_roots

    @property
    def shown_roots(self) -> list[Path]:
        shown = self.database.setting("shown")
        return self._all_roots if shown is None else [self._found(Path(root)) for root in shown]

    @property
    def hides_data(self) -> bool:
        """Whether it may have labels on data that `roots` leaves out."""
        return not set(self._all_roots) <= set(self.roots)

    @property
    def _all_roots(self) -> list[Path]:
        return [self._found(self.folder / root) for root in self.database.setting("roots", [])]

    def _found(self, root: Path) -> Path:
        """Data that were moved together with the project lie where they did, seen from it."""
        # A folder may be closed to us, and on Windows no path leads from one drive to another.
        with suppress(OSError, ValueError):
            if not root.exists() and (former := self.database.setting("folder")):
                return (self.folder / os.path.relpath(root, former)).resolve(strict=True)
        return root

    def _follow_a_move(self) -> None:
        """Note where the data are now, so that they are still found after the next move."""
        moved = self.database.setting("folder") not in (None, str(self.folder.resolve()))
        with suppress(OSError, StorageError):
            if moved and all(root.exists() for root in self.shown_roots):
                self.set_roots(self.shown_roots)

    def set_roots(self, roots: Iterable[Path], *, remember_others: bool = False) -> None:
        """Replace the data that are shown. Labels stay, whether their data do or not."""
        shown, inside = list(dict.fromkeys(root.resolve() for root in roots)), self.folder.resolve()
        dropped = [] if remember_others else self.shown_roots
        others = [root.resolve() for root in self._all_roots if root not in dropped]
        whole = dict.fromkeys([*others, *shown])
        # Data inside the project's folder are stored relative to it, so that they move with it.
        stored = [r.relative_to(inside) if r.is_relative_to(inside) else r for r in whole]
        with self.database.transaction():
            self.database.set("roots", [str(root) for root in stored])
            self.database.set("shown", list(map(str, shown)) if len(whole) > len(shown) else None)
            self.database.set("folder", str(inside))

    def add_roots(self, roots: Iterable[Path]) -> None:
        self.set_roots([*self.shown_roots, *roots])

    @property
    def simulated(self) -> bool | None:
        """The kind of data that the project holds; None until it has seen any."""
        kind: bool | None = self.database.setting("simulated")
        return kind

    def settle_kind(self, simulated: bool) -> None:
        if self.simulated is None:
            self.database.set("simulated", simulated)

    def settle_kind_by(self, archive: Archive) -> None:
        if (simulated := is_simulated(archive)) is not None:
            self.settle_kind(simulated)

    def archive(self) -> Archive:
        return scan(self.roots)

    def only_probe(self, archive: Archive | None = None) -> int:
        """The spacecraft to use when none is named: the only one with data and labels.

        Failing that, with data, and then with labels, which a list may have brought for any.
        """
        held, labelled = (archive or self.archive()).probes, self.labels.probes
        probes = [probe for probe in held if probe in labelled] or held or labelled or [1]
        if len(probes) > 1:
            names = " and ".join(f"MMS{probe}" for probe in probes)
            raise LabelerError(f"{self.folder} has {names}; choose one with {option('probe')}")
        return probes[0]

    def timeline(
        self,
        probe: int,
        start: int = utc.EARLIEST,
        stop: int = utc.LATEST,
        progress: Progress = no_progress,
    ) -> Timeline:
        """The files that reach into a range, whole; `samples.within` gives the range itself."""
        archive = self.archive().select(probe, start, stop)
        return load_timeline(archive, probe, simulated=self.simulated, progress=progress)

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def is_simulated(archive: Archive) -> bool | None:
    """What the first readable file says; None if there is none."""
    for file in archive.files:
        with suppress(Unreadable), CdfFile(file.path) as cdf:
            return cdf.simulated
    return None


def default_folder(simulated: bool = False) -> Path:
    """The project for data that are opened without one."""
    return folders.data() / ("simulated" if simulated else "default")
