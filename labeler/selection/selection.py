"""The data that a command or a script names: a project or files, a range and a spacecraft."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from labeler.archive.files import Archive, scan
from labeler.classes import DEFAULT_CLASSES, RegionClass
from labeler.errors import LabelerError, Problem, option
from labeler.project.project import Project, is_project
from labeler.selection.arguments import Data, Time, checked_probe, paths_of, span
from labeler.selection.coverage import nothing_found


@dataclass(frozen=True)
class Selection:
    """The files of a range, and the project that they were named by, if any."""

    project: Project | None
    archive: Archive
    start: int
    stop: int
    everything: Archive
    """With the files outside the range, but none of other spacecraft."""

    @property
    def simulated(self) -> bool | None:
        return self.project.simulated if self.project else None

    @property
    def classes(self) -> tuple[RegionClass, ...]:
        return self.project.classes if self.project else DEFAULT_CLASSES

    @property
    def probe(self) -> int:
        first, *others = self.archive.probes
        if others:
            names = " and ".join(f"MMS{probe}" for probe in self.archive.probes)
            raise LabelerError(f"there are data of {names}; choose one with {option('probe')}")
        return first

    def only(self, *products: str) -> Archive:
        files = tuple(file for file in self.archive.files if file.product in products)
        if not files:
            raise LabelerError(f"there are no {' or '.join(products)} files in that range")
        return replace(self.archive, files=files)

    def empty(self, problems: Iterable[Problem]) -> LabelerError:
        archive = replace(self.everything, problems=tuple(problems))
        return nothing_found(archive, None, self.start, self.stop)


@contextmanager
def selected(
    data: Data,
    start: Time | None,
    stop: Time | None,
    probe: int | None,
    *,
    shown_only: bool = False,
) -> Iterator[Selection]:
    """A project is only read, so its window may be open."""
    times, paths, probe = span(start, stop), paths_of(data), checked_probe(probe)
    projects = list(filter(is_project, paths))
    if len(projects) > 1:
        raise LabelerError(f"{projects[0]} and {projects[1]} are both projects; name only one")
    with Project(projects[0], shown_only=shown_only) if projects else nullcontext() as project:
        roots = [*(project.roots if project else ()), *(p for p in paths if p not in projects)]
        if not roots:
            raise LabelerError(
                f"{projects[0]} has no data folder; give it one with: mms-labeler folders"
                if projects
                else "name a folder of MMS files, or set MMS_DATA_DIR"
            )
        everything = scan(roots).select(probe)
        archive = everything.select(None, *times)
        if not archive.files:
            raise nothing_found(everything, probe, *times)
        yield Selection(project, archive, *times, everything)
