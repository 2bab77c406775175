"""Finding MMS files by name in any folder tree."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Final

from labeler import cache, utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.data_names import DATA_NAME, LOOKALIKE, OTHER_PRODUCT
from labeler.errors import LabelerError, Problem
from labeler.output import WriteError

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
    """Empty for one of CDAWeb's subsets, whose name does not say."""
    identity: str
    """Changes whenever the file is written, even by `cp -p`, but not when its folder moves."""
    size: int
    subset_stop: int | None = None
    """The last time of one of CDAWeb's subsets, which may span many slots."""

    @classmethod
    def at(cls, path: Path) -> DataFile | None:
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
            version=tuple(map(int, name["version"].split("."))) if name["version"] else (),
            identity=f"{path.name}|{status.st_size}|{status.st_mtime_ns},{status.st_ctime_ns}",
            size=status.st_size,
            subset_stop=utc.parse(name["stop"]) if name["stop"] else None,
        )

    @property
    def burst(self) -> bool:
        return self.rate == "brst"

    @property
    def latest(self) -> int:
        """No sample of the file reaches past this time."""
        return (self.subset_stop or self.start + _LONGEST[self.rate]) + utc.MINUTE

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
    """The newest sound version of every usable file under some folders, in time order."""

    files: tuple[DataFile, ...] = ()
    problems: tuple[Problem, ...] = ()
    unused: tuple[Problem, ...] = ()
    """Files that are passed over with no loss: older versions, copies and other products."""

    @property
    def probes(self) -> list[int]:
        return sorted({file.probe for file in self.files})

    def select(
        self, probe: int | None = None, start: int = utc.EARLIEST, stop: int = utc.LATEST
    ) -> Archive:
        """The files of one spacecraft that may hold data of a range."""
        chosen = (f for f in self.files if probe in (None, f.probe) and f.may_overlap(start, stop))
        return replace(self, files=tuple(chosen))

    @property
    def ion_slots(self) -> list[IonSlot]:
        slots: dict[tuple[int, str, int, int], dict[str, DataFile]] = {}
        for file in self.files:
            if file.product != FGM:
                key = file.probe, file.rate, file.start, file.latest
                slots.setdefault(key, {})[file.product] = file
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
    """Look through files and folders. Every file of ions or field that is not used is named."""
    slots: dict[tuple[int, int, int, str, str], dict[Path, DataFile]] = {}
    problems: list[Problem] = []
    unused: list[Problem] = []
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
                harmless = path != root and OTHER_PRODUCT.fullmatch(path.name)
                (unused if harmless else problems).append(Problem(path, _why_not_read(path.name)))
            elif file.product != FGM and () < file.version < (3,):
                problems.append(Problem(path, "FPI files older than version 3 are not supported"))
            else:
                slot = (file.start, file.latest, file.probe, file.product, file.rate)
                slots.setdefault(slot, {})[path] = file
    files = tuple(_best(list(slots[slot].values()), problems, unused) for slot in sorted(slots))
    return Archive(files, tuple(problems), tuple(unused))


def _best(rivals: list[DataFile], problems: list[Problem], unused: list[Problem]) -> DataFile:
    """The newest sound one of a slot's files. The others are added to one of the two lists."""
    if len(rivals) > 1:  # Folders may overlap, or link to each other.
        rivals = list({file.path.resolve(): file for file in reversed(rivals)}.values())[::-1]
    if len(rivals) == 1:
        return rivals[0]
    # Of two copies the smaller is a cut-off download, and the longer name a renamed one.
    rivals.sort(key=lambda file: (file.version, file.size, -len(file.path.name)), reverse=True)
    sound: list[DataFile] = []
    damaged: dict[DataFile, str] = {}
    for file in rivals:
        if sound and file.version < sound[0].version:
            break
        if cause := _damage(file):
            damaged[file] = cause
        else:
            sound.append(file)
    best = next(chain(sound, filter(_has_times, rivals)), rivals[0])
    for file in rivals:
        if file is best:
            continue
        if file in damaged:
            problems.append(Problem(file.path, f"{damaged[file]}; {best.path} is used instead"))
        else:
            other = "a newer version" if file.version < best.version else "another copy"
            unused.append(Problem(file.path, f"{other} is used, {best.path}"))
    return best


def _damage(file: DataFile) -> str:
    """Empty if the file looks sound, which the cache then remembers."""
    known_sound = cache.entry("summaries", file.identity, "sound")
    if not known_sound.exists():
        try:
            with CdfFile(file.path) as cdf:
                cdf.check_ends()
        except Unreadable as error:
            return error.cause
        with suppress(WriteError):
            cache.save(known_sound, {})
    return ""


def _has_times(file: DataFile) -> bool:
    with suppress(Unreadable), CdfFile(file.path) as cdf:
        return bool(cdf.epochs().any())
    return False


def _why_not_read(name: str) -> str:
    name = name.lower()
    if "_des-" in name:
        return "it holds electrons (des); only ion files (dis) are read"
    if name.endswith((".gz", ".zip", ".bz2", ".xz", ".tar")):
        return "it is packed; unpack it first"
    if name.endswith((".part", ".partial", ".crdownload", ".download")):
        return "it is an unfinished download"
    if OTHER_PRODUCT.fullmatch(name):
        return "only level-2 dis-dist and dis-moms (fast, brst) and FGM (srvy, brst) are read"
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
        for name in sorted(names):
            if name[0] != "." and LOOKALIKE.search(name):
                yield Path(folder, name)
