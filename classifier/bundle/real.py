"""The real spectra that the bundled models learn from, and those that they are tested on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Self

import h5py
import numpy as np

from classifier.simulator import ENERGY_TABLES
from classifier.simulator.draws import consecutive_epochs
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.timeline import Timeline, load_timeline
from labeler.arrays import Array, Codes, Floats, Indices, Mask
from labeler.classes import IF, MSP, SW, UNK, UNLABELLED
from labeler.errors import LabelerError
from labeler.exchange.reading import read_labels
from labeler.ions import CHANNELS, SAMPLE_NS, Spectra
from labeler.labels.intervals import Intervals, labels_at

TRUTH: Final = Path(__file__).with_name("truth")
"""Model-labelled intervals, a file for each pass, named by the day on which it starts."""

AHMADI: Final = "ahmadi"
"""The spectra labelled by N. Ahmadi and colleagues (arXiv 2510.00190). They have no dates."""
AHMADI_WINDOW: Final = 40
"""They labelled three minutes at a time."""
FOLDS: Final = (
    ("2015-10-17", "2018-12-10", "2021-08-14"),
    ("2015-12-01", "2019-01-05", "2021-01-12"),
    ("2021-02-13", "2022-11-24", AHMADI),
)
"""The training sources, in the groups that cross-validation leaves out in turn."""
SOURCES: Final = tuple(sorted(name for fold in FOLDS for name in fold))
TEST_PASS: Final = "2017-12-14"
TAIL_PASS: Final = "2017-07-15"
BURST_PASS: Final = "2020-11-19"
"""These three are never trained on."""

_SOLAR_WIND_MODE_WINDOW: Final = 591


@dataclass(frozen=True)
class Labelled:
    """Omni spectra, each with its class and the pass or set that it comes from."""

    energy_ev: Floats
    flux: Floats
    codes: Codes
    source: Array
    paper_codes: Codes
    """What the paper's network said of the real distribution; UNLABELLED where it is unknown."""

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Indices | Mask) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def for_training(self) -> Self:
        """With the paper's network deciding between SW and IF, and in the doubtful stretches."""
        overruled = (self.paper_codes != UNLABELLED) & np.isin(self.codes, (SW, IF, UNK))
        return replace(self, codes=np.where(overruled, self.paper_codes, self.codes))

    def spectra(self) -> Spectra:
        return Spectra(consecutive_epochs(len(self)), self.energy_ev, self.flux)


def truth(name: str) -> Intervals:
    return read_labels(TRUTH / f"{name}.csv").of_probe(1)


def days_of(names: Iterable[str]) -> tuple[str, ...]:
    """The UTC days that these passes touch."""
    rows = [truth(name) for name in names if name != AHMADI]
    times = [time for each in rows for time in (each["start"][0], each["stop"][-1] - SAMPLE_NS)]
    return tuple(map(str, np.unique(utc.days(times))))


def pass_timeline(data: Path, name: str) -> tuple[Timeline, Indices, Codes]:
    """The files of a pass, which of their samples belong to it, and the labels of those."""
    rows = truth(name)
    span = int(rows["start"][0]), int(rows["stop"][-1])
    timeline = load_timeline(scan([data]).select(1, *span), 1, simulated=False)
    chosen = np.arange(len(timeline.samples))[timeline.samples.within(*span)]
    if not len(chosen):
        raise LabelerError(f"{data} holds no MMS1 ion data of {name}")
    return timeline, chosen, labels_at(rows, timeline.samples.centre[chosen])[0]


def load(data: Path, names: Iterable[str]) -> Labelled:
    """Passes, and `AHMADI`, from a folder of real files. Mixtures are included, as UNK."""
    parts = [_ahmadi(data) if name == AHMADI else _pass(data, name) for name in names]
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Labelled(*map(np.concatenate, columns))


def _pass(data: Path, name: str) -> Labelled:
    timeline, chosen, codes = pass_timeline(data, name)
    spectra = timeline.spectra(chosen)
    intervals = read_labels(data / "lists" / "paper_network_intervals.csv").of_probe(1)
    paper_codes = labels_at(intervals, timeline.samples.centre[chosen])[0]
    return Labelled(spectra.energy_ev, spectra.flux, codes, np.full(len(codes), name), paper_codes)


def _ahmadi(data: Path) -> Labelled:
    path = data / "spectra" / "ahmadi_labelled_spectra.h5"
    if not path.is_file():
        raise LabelerError(f"{path}: there is no such file")
    with h5py.File(path) as file:
        flux, labels = file["flux"][()].astype(np.float32), file["labels"][()]
    # The set records no tables. The two likely ones differ by under two channels at the top.
    energy = np.broadcast_to(ENERGY_TABLES["3-5"], flux.shape).astype(np.float32)
    energy[_SOLAR_WIND_MODE_WINDOW] = ENERGY_TABLES["12-14"]
    # Its classes 4 and 5 are plasma sheet and lobe.
    codes = np.repeat(np.minimum(labels, MSP).astype(np.int8), flux.shape[1])
    energy, flux = energy.reshape(-1, CHANNELS), flux.reshape(-1, CHANNELS)
    source = np.full(len(codes), AHMADI)
    return Labelled(energy, flux, codes, source, np.full_like(codes, UNLABELLED))
