"""A project: a folder with one SQLite file that holds everything a person has made."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Final

from labeler import folders, utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.archive.files import Archive, scan
from labeler.archive.timeline import Progress, Timeline, load_timeline
from labeler.classes import DEFAULT_CLASSES, RegionClass
from labeler.errors import LabelerError, option
from labeler.output import atomic_output
from labeler.project import backups, kept_models, label_store, lock, notes, review_store, verdicts
from labeler.project import schema as exchange
from labeler.project.database import DamagedProject, Database

FILE_NAME: Final = "project.sqlite"
FORMAT_VERSION: Final = 1

_SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (
    code INTEGER NOT NULL UNIQUE, token TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    colour TEXT NOT NULL, key TEXT NOT NULL, parent INTEGER NOT NULL);
"""
_SCHEMAS = (
    _SCHEMA,
    label_store.SCHEMA,
    kept_models.SCHEMA,
    notes.SCHEMA,
    review_store.SCHEMA,
    verdicts.SCHEMA,
    exchange.SCHEMA,
)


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
    """An open project, for one thread. Labels change only through one opened to `edit`."""

    def __init__(self, path: Path, *, edit: bool = False) -> None:
        file = file_of(path)
        self.folder = file.parent
        if not is_project(path):
            raise LabelerError(f"{path} is not a project; make one with: mms-labeler new")
        if not file.is_file():
            raise DamagedProject(file, "it is missing")
        with ExitStack() as stack:
            self.database = stack.enter_context(closing(Database(file)))
            self._check_version()
            if edit:
                if not is_writable(path):
                    raise LabelerError(f"{self.folder} is read-only; copy it to edit its labels")
                stack.callback(lock.hold(self.folder).release)
                self.database.check()
                stack.callback(self._back_up)
            self.editable = edit
            self.models = kept_models.KeptModels(self.database)
            self._open = stack.pop_all()

    def _check_version(self) -> None:
        [(version,)] = self.database.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise LabelerError(
                f"{self.folder} has project format {version}, and this version reads up to "
                f"{FORMAT_VERSION}; upgrade MMS Labeler to open it"
            )
        if version < 1:
            raise DamagedProject(self.database.path, "it is empty, or no project")

    def _back_up(self) -> None:
        with suppress(LabelerError):  # A full disk must not stop a project from closing.
            backups.back_up(self.database.path)

    @classmethod
    def create(cls, folder: Path, roots: Iterable[Path] = ()) -> "Project":
        """Make a project, and open it for editing."""
        if is_project(folder):
            raise LabelerError(f"{folder} is a project already")
        with (
            atomic_output(folder / FILE_NAME) as scratch,
            closing(Database(scratch)) as database,
            database.transaction() as sql,
        ):
            for statement in "".join(_SCHEMAS).split(";"):
                sql.execute(statement)
            sql.executemany(
                "INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?)", map(astuple, DEFAULT_CLASSES)
            )
            sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        project = cls(folder, edit=True)
        project.add_roots(roots)
        return project

    @classmethod
    def open_or_create(cls, folder: Path) -> "Project":
        return cls(folder, edit=True) if is_project(folder) else cls.create(folder)

    @cached_property
    def labels(self) -> label_store.LabelStore:
        return label_store.LabelStore(self.database, editable=self.editable)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def classes(self) -> tuple[RegionClass, ...]:
        rows = self.database.query("SELECT * FROM classes ORDER BY rowid")
        return tuple(RegionClass(*row) for row in rows)

    @property
    def roots(self) -> list[Path]:
        """The files and folders that hold the project's data. They are never written to."""
        return [self._found(self.folder / root) for root in self.database.setting("roots", [])]

    def _found(self, root: Path) -> Path:
        """Data that were moved together with the project lie where they did, seen from it."""
        # A folder may be closed to us, and on Windows no path leads from one drive to another.
        with suppress(OSError, ValueError):
            if not root.exists() and (former := self.database.setting("folder")):
                return (self.folder / os.path.relpath(root, former)).resolve(strict=True)
        return root

    def set_roots(self, roots: Iterable[Path]) -> None:
        # Data inside the project's folder are stored relative to it, so that they move with it.
        whole = dict.fromkeys(root.resolve() for root in roots)
        inside = self.folder.resolve()
        stored = [r.relative_to(inside) if r.is_relative_to(inside) else r for r in whole]
        self.database.set("roots", [str(root) for root in stored])
        self.database.set("folder", str(inside))

    def add_roots(self, roots: Iterable[Path]) -> None:
        self.set_roots([*self.roots, *roots])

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
        progress: Progress | None = None,
    ) -> Timeline:
        """The files that reach into a range, whole; `samples.within` gives the range itself."""
        archive = self.archive().select(probe, start, stop)
        return load_timeline(archive, probe, simulated=self.simulated, progress=progress)

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> "Project":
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
