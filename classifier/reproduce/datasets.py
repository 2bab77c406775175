"""The paper's two label files and their distributions: local copies, or what to download."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from classifier.reproduce.published import MONTHS, PROBE, Month
from classifier.training.label_set import LabelSet
from labeler import utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.archive.files import DIST, Archive, scan
from labeler.archive.samples import Samples
from labeler.download.network import Notify
from labeler.download.order import Order
from labeler.download.plan import DownloadPlan, Missing, Source, make_plan
from labeler.download.services import PAPER
from labeler.download.transfer import download
from labeler.errors import LabelerError
from labeler.exchange.contents import SampleLabels
from labeler.exchange.reading import read_labels
from labeler.progress import Progress


@dataclass(frozen=True)
class Labels:
    """One of the paper's label files."""

    month: Month
    rows: SampleLabels
    simulated: bool

    @property
    def intervals(self) -> LabelSet:
        """Reprocessing may shift epochs, so the rows are matched to data by time."""
        return LabelSet({PROBE: self.rows.intervals()})

    @property
    def slots(self) -> set[int]:
        """The starts of the two-hour files that hold its samples."""
        times = utc.to_datetime64(Samples(self.rows.epoch).centre[:]).astype("M8[2h]")
        return set(utc.from_datetime64(np.unique(times)).tolist())


@dataclass(frozen=True)
class Datasets:
    """Downloads go into `folder`. The `copies` are only read."""

    folder: Path
    copies: Sequence[Path] = ()

    @property
    def _data(self) -> Path:
        return self.folder / "data"

    def labels(self, *, offline: bool, progress: Progress, notify: Notify) -> list[Labels]:
        paths = {month.name: self._label_file(month.label_file) for month in MONTHS}
        if absent := [path for path in paths.values() if not path.exists()]:
            names = " and ".join(path.name for path in absent)
            if offline:
                raise LabelerError(f"no local copy of {names} was found")
            missing = [Missing(path, (Source(PAPER, path.name),)) for path in absent]
            if problems := download(
                DownloadPlan(self.folder, missing), progress=progress, notify=notify
            ):
                advice = f"the paper's labels are needed; put {names} into {self.folder}"
                raise LabelerError("\n  ".join([advice, *map(str, problems)]))
        labels = [_read(month, paths[month.name]) for month in MONTHS]
        if len({each.simulated for each in labels}) > 1:
            raise LabelerError("one of the two label files is of simulated data, and one is not")
        return labels

    def _label_file(self, name: str) -> Path:
        own = self.folder / name
        copies = (path for root in self.copies for path in root.rglob(name))
        return own if own.exists() else next(copies, own)

    def archive(self) -> Archive:
        """The fast-survey distributions of both months."""
        roots = [self._data, *self.copies] if self._data.exists() else self.copies
        found = scan(roots).select(PROBE, MONTHS[0].span[0], MONTHS[-1].span[1])
        return replace(
            found, files=tuple(f for f in found.files if f.product == DIST and not f.burst)
        )

    def missing_slots(self, labels: Sequence[Labels]) -> set[int]:
        """The labelled slots that have no whole file here."""
        slots = {slot for each in labels for slot in each.slots}
        for file in self.archive().files:
            with suppress(Unreadable), CdfFile(file.path) as cdf:
                if not cdf.cut_off and cdf.simulated == labels[0].simulated:
                    slots.discard(file.start)
        return slots

    def plan(self, slots: set[int], *, progress: Progress, notify: Notify) -> DownloadPlan:
        order = Order(min(slots), max(slots) + utc.HOUR, [PROBE], [DIST])
        plan = make_plan(order, self._data, self.copies, progress=progress, notify=notify)
        return replace(plan, missing=[file for file in plan.missing if file.start in slots])


def _read(month: Month, path: Path) -> Labels:
    contents = read_labels(path)
    rows = contents.samples.get(PROBE)
    if not rows or not len(rows.epoch):
        raise LabelerError(f"{path} has no labelled samples of MMS{PROBE}")
    if not month.span[0] <= np.median(rows.epoch) < month.span[1]:
        raise LabelerError(f"{path} does not hold the labels of {month.name}")
    return Labels(month, rows, bool(contents.simulated))
