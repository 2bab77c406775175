"""What a download would get, and how large that is, before anything is written."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.archive.files import DIST, DataFile, scan
from labeler.download.listing import Listed, list_files
from labeler.download.network import Network, Notify, Unavailable
from labeler.download.order import PRODUCTS, DownloadSize, Order, Series
from labeler.download.services import SDC, SPDF, TITLES
from labeler.errors import LabelerError
from labeler.progress import Progress, no_progress

_LAUNCH: Final = utc.parse("2015-03-13")


@dataclass(frozen=True)
class Source:
    """One place to get a file from."""

    service: str
    path: str
    query: dict[str, str] | None = None
    size: int | None = None
    """Its exact size, where the service has told it."""


@dataclass(frozen=True)
class Missing:
    """A file that is to be downloaded."""

    path: Path
    sources: tuple[Source, ...]
    size: int = 0
    """As listed, perhaps rounded."""
    product: str = ""
    start: int = 0
    replaces: bool = False
    """Whether a damaged copy lies at `path`."""

    @property
    def partial(self) -> Path:
        """Where it grows. No reader of MMS files takes this name for one."""
        return self.path.with_name(f".{self.path.name}.part")

    @property
    def received(self) -> int:
        try:
            return self.partial.stat().st_size
        except OSError:
            return 0


@dataclass(frozen=True)
class DownloadPlan:
    folder: Path
    missing: Sequence[Missing]
    present: Sequence[DataFile] = ()
    products: Sequence[str] = ()
    service: str = SDC

    def size_of(self, product: str | None = None) -> DownloadSize:
        """Of one product, or of all."""
        missing = [file for file in self.missing if product in (None, file.product)]
        size = sum(max(file.size - file.received, 0) for file in missing)
        present = sum(product in (None, file.product) for file in self.present)
        return DownloadSize(len(missing), size, present)

    @property
    def notes(self) -> list[str]:
        notes = ["SPDF rounds its sizes."] if self.service == SPDF and self.missing else []
        if damaged := sum(file.replaces for file in self.missing):
            notes.append(f"Incomplete or damaged files to be replaced: {damaged:,}.")
        return notes

    def __str__(self) -> str:
        rows = [(product, self.size_of(product)) for product in self.products]
        if len(rows) > 1:
            rows.append(("in all", self.size_of()))
        lines = [f"  {name:9} {size}" for name, size in rows]
        return "\n".join([f"From {TITLES[self.service]}, into {self.folder}:", *lines, *self.notes])


def make_plan(
    order: Order,
    folder: Path,
    elsewhere: Sequence[Path] = (),
    *,
    progress: Progress = no_progress,
    notify: Notify = lambda remark: None,
) -> DownloadPlan:
    """Ask what there is. Files in `folder` or `elsewhere` count as present, in any layout."""
    folder = folder.expanduser().absolute()
    if folder.exists() and not folder.is_dir():
        raise LabelerError(f"{folder} is a file; name a folder to download into")
    service, listed = _listing(order, progress, notify)
    if not listed:
        raise LabelerError(
            f"{TITLES[service]} has no such files from {utc.show(order.start)} to "
            f"{utc.show(order.stop)}. MMS data begin in September 2015, cover only part of each "
            "orbit, and are published a month or more late."
        )
    ours, others = _by_slot([folder]), _by_slot(elsewhere)
    missing, present = [], []
    # Light files come first, so that the whole range can be looked at early.
    for file in sorted(listed, key=lambda file: (file.series.product == DIST, file.start)):
        slot = file.series, file.start
        own, other = ours.get(slot), others.get(slot)
        if copy := next((c for c in (own, other) if c and _serves_as(c, file)), None):
            present.append(copy)
            continue
        # A damaged copy is replaced where it lies, or it could go on hiding the good one.
        path = own.path if own and own.version == file.version else folder / file.path
        about = file.size, file.series.product, file.start
        missing.append(Missing(path, _sources(file), *about, replaces=path.exists()))
    products = [product for product in PRODUCTS if product in order.products]
    return DownloadPlan(folder, missing, present, products, service)


def _listing(order: Order, progress: Progress, notify: Notify) -> tuple[str, list[Listed]]:
    now = int(utc.from_datetime64(np.datetime64(time.time_ns(), "ns")))
    start, stop = max(order.start, _LAUNCH), min(order.stop, now)
    if stop <= start:
        return SDC, []

    def ask(service: str) -> list[Listed]:
        with Network(notify) as network:
            answers = network.each(
                lambda series: list_files(network, service, series, start, stop),
                order.series,
                lambda: progress(0, network.waiting or f"Asking {TITLES[service]}"),
            )
            return [file for _, files in answers for file in files]

    causes = []
    for service in (SDC, SPDF):
        try:
            return service, ask(service)
        except Unavailable as error:
            causes.append(str(error))
    raise LabelerError("\n  ".join(["could not list the files:", *causes]))


def _by_slot(roots: Sequence[Path]) -> dict[tuple[Series, int], DataFile]:
    whole = (file for file in scan(roots).files if file.subset_stop is None)
    return {(Series(f.probe, f.product, f.burst), f.start): f for f in whole}


def _serves_as(copy: DataFile, file: Listed) -> bool:
    if copy.version < file.version:
        return False
    size = copy.path.stat().st_size
    if file.service == SDC and size == file.size:
        return True
    try:
        with CdfFile(copy.path) as cdf:
            whole, simulated = not cdf.cut_off, cdf.simulated
    except Unreadable:
        return False
    if whole and simulated and not math.isclose(size, file.size, rel_tol=0.1):
        raise LabelerError(
            f"{copy.path} holds simulated data, which are never mixed with downloaded data; "
            "choose another folder"
        )
    return whole


def _sources(file: Listed) -> tuple[Source, ...]:
    spdf = Source(SPDF, file.spdf_path)
    if file.service == SPDF:
        return (spdf,)
    return Source(SDC, "download/science", {"file": file.name}, file.size), spdf
