"""Finding MMS files by name in any folder tree."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from labeler import utc
from labeler.data_names import DATA_NAME
from labeler.errors import LabelerError, Problem

DIST: Final = "dis-dist"
MOMS: Final = "dis-moms"
FGM: Final = "fgm"

_LONGEST = {"fast": 2 * utc.HOUR, "srvy": utc.DAY, "brst": utc.HOUR}


@dataclass(frozen=True)
class DataFile:
    """What a file's name and directory entry tell, without opening it."""

    path: Path
    probe: int
    product: str
    rate: str
    start: int
    """The start of its slot. The first record may come much later."""
    version: tuple[int, ...]
    identity: str
    """Changes whenever the file is written, even by `cp -p`, but not when its folder moves."""
    size: int

    @classmethod
    def at(cls, path: Path) -> "DataFile | None":
        """None unless the name is that of a product which this program reads."""
        name = DATA_NAME.fullmatch(path.name)
        if not name:
            return None
        status = path.stat()
        return cls(
            path=path,
            probe=int(name["probe"]),
            product=(name["product"] or FGM).lower(),
            rate=(name["rate"] or name["fgm_rate"]).lower(),
            start=utc.parse(name["tag"]),
            version=tuple(map(int, name["version"].split("."))),
            identity=f"{path.name}|{status.st_size}|{status.st_mtime_ns},{status.st_ctime_ns}",
            size=status.st_size,
        )

    @property
    def burst(self) -> bool:
        return self.rate == "brst"

    @property
    def latest(self) -> int:
        """No sample of the file reaches past this time."""
        return self.start + _LONGEST[self.rate] + utc.MINUTE

    def may_overlap(self, start: int, stop: int) -> bool:
        return self.start - utc.MINUTE < stop and self.latest > start


@dataclass(frozen=True)
class IonSlot:
    """The distribution and moments files of one stretch of time. Either may be missing."""

    dist: DataFile | None
    moms: DataFile | None

    @property
    def files(self) -> list[DataFile]:
        return [file for file in (self.dist, self.moms) if file]


@dataclass(frozen=True)
class Archive:
    """The newest version of every usable file under some folders, in time order."""

    files: tuple[DataFile, ...] = ()
    problems: tuple[Problem, ...] = field(default=())

    @property
    def probes(self) -> list[int]:
        return sorted({file.probe for file in self.files})

    def select(
        self, probe: int | None = None, start: int = utc.EARLIEST, stop: int = utc.LATEST
    ) -> "Archive":
        """The files of one spacecraft that may hold data of a range."""
        chosen = (f for f in self.files if probe in (None, f.probe) and f.may_overlap(start, stop))
        return replace(self, files=tuple(chosen))

    @property
    def ion_slots(self) -> list[IonSlot]:
        slots: dict[tuple[int, str, int], dict[str, DataFile]] = {}
        for file in self.files:
            if file.product != FGM:
                slots.setdefault((file.probe, file.rate, file.start), {})[file.product] = file
        return [IonSlot(slot.get(DIST), slot.get(MOMS)) for slot in slots.values()]

    @property
    def field_files(self) -> list[DataFile]:
        return [file for file in self.files if file.product == FGM]


def default_roots() -> list[Path]:
    """The folders that pyspedas and SpacePhyML download into, where they exist."""
    spedas = os.environ.get("SPEDAS_DATA_DIR")
    candidates = [
        os.environ.get("MMS_DATA_DIR") or (Path(spedas, "mms") if spedas else "pydata"),
        os.environ.get("MMS_MIRROR_DATA_DIR"),
        Path.home() / "spacephyml_data" / "mms",
    ]
    return [Path(root).absolute() for root in candidates if root and Path(root).is_dir()]


def scan(roots: Iterable[Path]) -> Archive:
    """Look through files and folders. Other products in a folder are passed over."""
    newest: dict[tuple[int, int, str, str], DataFile] = {}
    problems: list[Problem] = []
    for root in roots:
        if not root.exists():
            problems.append(Problem(root, "there is no such file or folder"))
            continue
        for path in _walk(root, problems) if root.is_dir() else [root]:
            try:
                file = DataFile.at(path)
            except (OSError, LabelerError) as error:
                problems.append(Problem(path, getattr(error, "strerror", None) or str(error)))
                continue
            if file is None:
                if path == root:
                    problems.append(Problem(path, _why_not_read(path)))
            elif file.product != FGM and file.version < (3,):
                problems.append(Problem(path, "FPI files older than version 3 are not supported"))
            else:
                slot = (file.start, file.probe, file.product, file.rate)
                if slot not in newest or _rank(file) > _rank(newest[slot]):
                    newest[slot] = file
    return Archive(tuple(newest[slot] for slot in sorted(newest)), tuple(problems))


def _rank(file: DataFile) -> tuple[tuple[int, ...], int]:
    """Of two copies of one version, the smaller is a cut-off download."""
    return file.version, file.size


def _why_not_read(path: Path) -> str:
    if "_des-" in path.name.lower():
        return "it holds electrons (des); only ion files (dis) are read"
    return (
        "it is not named like an MMS level-2 dis-dist, dis-moms or FGM file "
        "(mms1_fpi_fast_l2_dis-dist_20171214180000_v3.4.0.cdf)"
    )


def _walk(root: Path, problems: list[Problem]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        problems.append(Problem(Path(error.filename), str(error.strerror)))

    # Shared archives are often stitched together from links, which may form loops.
    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        real = Path(folder).resolve()
        subfolders[:] = [] if real in visited else sorted(s for s in subfolders if s[0] != ".")
        visited.add(real)
        yield from (Path(folder, name) for name in sorted(names) if DATA_NAME.fullmatch(name))
