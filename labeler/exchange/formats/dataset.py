"""A labelled dataset for machine learning: ISTP files of distributions, spectra and labels."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import Final

import numpy as np

from labeler.archive.cdf import Unreadable
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Indices, runs
from labeler.errors import LabelerError, Problem, listed
from labeler.exchange.formats.istp import IstpWriter, Records, global_attributes, write_labels
from labeler.exchange.splits import SPLITS
from labeler.exchange.table import LabelTable
from labeler.ions import SHAPE
from labeler.output import atomic_output, check_output
from labeler.progress import Progress, no_progress

SAMPLES_PER_FILE: Final = 32_768
"""2 GB of distributions, which a reader can still load at once."""


def dataset_files(path: Path) -> list[Path]:
    """Those of a dataset of this name that exist."""
    numbered = re.compile(re.escape(path.stem) + r"_part\d{3,}" + re.escape(path.suffix))
    siblings = path.parent.iterdir() if path.parent.is_dir() else ()
    return sorted(each for each in siblings if each == path or numbered.fullmatch(each.name))


def write_dataset(
    path: Path,
    table: LabelTable,
    timeline: Timeline,
    chosen: Indices,
    split: Array,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> tuple[list[Path], int, list[Problem]]:
    """The `chosen` samples of a timeline, whose rows `table` has. No file appears before all do.

    Returns the files, the number of samples in them, and the sources that could not be read.
    """
    problems: list[Problem] = []
    for each in (earlier := dataset_files(path)):
        check_output(each, overwrite)
    with_distributions = bool((timeline.dist_file[chosen] >= 0).any())
    size = SAMPLES_PER_FILE * (1 if with_distributions else 100)
    # Parts of equal size, as cdflib cannot turn a file of one sample into xarray.
    parts = np.array_split(np.arange(len(chosen)), math.ceil(len(chosen) / size))
    paths = [path.with_stem(f"{path.stem}_part{n + 1:03}") for n in range(len(parts))]
    paths, count = paths if len(paths) > 1 else [path], 0

    def advance(sample: int) -> None:
        progress(int(np.searchsorted(chosen, sample)) / len(chosen), path.name)

    with ExitStack() as stack:
        for number, (rows, final) in enumerate(zip(parts, paths, strict=True)):
            scratch = stack.enter_context(atomic_output(final, overwrite=overwrite))
            while len(rows):
                part, source = table.rows(rows), _Source(timeline, chosen[rows], advance)
                attributes = global_attributes(part, final, "dataset")
                attributes["Dataset_part"] = [f"{number + 1} of {len(paths)}"]
                _write(IstpWriter(scratch, attributes), part, source, split[rows])
                if not source.lost.any():
                    break
                # Damage shows only in reading, and a sample of fill would spoil training.
                problems += source.problems
                rows = rows[~source.lost]
                scratch.unlink()
            if not len(rows):
                causes = listed(problems)
                raise LabelerError(f"no distribution can be read for {final.name}{causes}")
            count += len(rows)
    for each in set(earlier) - set(paths):
        each.unlink()  # A part of the dataset that was replaced would pass for one of this one.
    return paths, count, problems


class _Source:
    """Reads some samples' distributions, and collects their angles on the way."""

    def __init__(self, timeline: Timeline, chosen: Indices, advance: Callable[[int], None]) -> None:
        self.timeline, self.chosen, self._advance = timeline, chosen, advance
        self.files = timeline.dist_file[chosen]
        self.theta, self.phi = (np.zeros((len(chosen), bins), np.float32) for bins in SHAPE[1:])
        self.lost = self.files >= 0
        self._causes: dict[int, str] = {}

    @property
    def problems(self) -> list[Problem]:
        usual = "some of its distributions are damaged or fill, and are left out"
        return [
            Problem(self.timeline.dist_files[number].path, self._causes.get(number, usual))
            for number in np.unique(self.files[self.lost]).tolist()
        ]

    def distributions(self) -> Iterator[Array]:
        """NaN for a sample that cannot be read."""
        for first, stop in zip(*runs(self.files), strict=True):
            done = first
            try:
                for samples, found in self.timeline.distributions(self.chosen[first:stop]):
                    rows = slice(done, done := done + len(samples))
                    self.theta[rows], self.phi[rows] = found.theta_deg, found.phi_deg
                    self.lost[rows] = np.isnan(found.psd).all(axis=(1, 2, 3))
                    self._advance(samples[-1])
                    yield found.psd
            except Unreadable as error:
                self._causes[int(self.files[first])] = error.cause
            yield from repeat(np.full(SHAPE, np.nan, np.float32), stop - done)


def _write_plasma(writer: IstpWriter, timeline: Timeline, chosen: Indices) -> None:
    """The field, the moments and the position: each only if some sample has it."""
    field, moments = timeline.field.means(timeline.samples.epoch[chosen]), timeline.moments[chosen]
    position = timeline.field.position_re(timeline.samples.centre[chosen])
    gse, gsm = (np.where(own[:, None], field.vector_nt, np.nan) for own in (~field.gsm, field.gsm))
    variables = {
        "b": (field.strength_nt, "Magnetic field strength, mean over the sample", 1e5, "nT"),
        "b{}_gse": (gse, "Magnetic field in GSE, mean over the sample", 1e5, "nT"),
        "b{}_gsm": (gsm, "Magnetic field in GSM, where the file has no GSE", 1e5, "nT"),
        "density": (moments[:, 0], "Ion number density", 1e5, "cm^-3"),
        "v{}": (moments[:, 1:4], "Ion bulk velocity in GSE, or DBCS if computed", 1e5, "km/s"),
        "t_parallel": (moments[:, 4], "Ion temperature along the field", 1e6, "eV"),
        "t_perpendicular": (moments[:, 5], "Ion temperature across the field", 1e6, "eV"),
        "{}_gse_re": (position, "Position in GSE, in Earth radii of 6371 km", 100, "Re"),
    }
    for name, (values, about, limit, units) in variables.items():
        if np.isfinite(values).any():
            columns = values.astype(np.float32).reshape(len(chosen), -1).T
            for axis, column in zip("xyz", columns, strict=False):
                writer.variable(name.format(axis), column, about, (-limit, limit), UNITS=units)
    if (computed := timeline.computed[chosen]).any():
        about = "1 where the moments were computed from the distribution"
        writer.variable("moments_computed", computed.astype(np.int8), about, (0, 1))


def _write(writer: IstpWriter, table: LabelTable, source: _Source, split: Array) -> None:
    def axis(name: str, values: Array, about: str, top: float, units: str) -> None:
        more = {"VAR_TYPE": "support_data", "DISPLAY_TYPE": None, "UNITS": units}
        writer.variable(name, values, about, (0, top), **more)

    write_labels(writer, table)
    names = ", ".join(f"{number} {name}" for number, name in enumerate(SPLITS))
    writer.variable("split", split, "The sample's set, by UTC day", (0, 2), VAR_NOTES=names)
    spectra = source.timeline.spectra(source.chosen)
    axis("energy", spectra.energy_ev, "Centre of each energy channel", 1e5, "eV")
    writer.variable(
        "spectrum",
        spectra.flux,
        "Omnidirectional differential energy flux of the ions",
        (0, 1e12),
        DEPEND_1="energy",
        DISPLAY_TYPE="spectrogram",
        UNITS="keV/(cm^2 s sr keV)",
    )
    _write_plasma(writer, source.timeline, source.chosen)
    if (source.files >= 0).all():
        writer.variable(
            "dist",
            Records((len(split), *SHAPE), source.distributions()),
            "Ion phase-space density by energy, theta and phi, not normalised",
            (0, 1e-10),
            DEPEND_1="energy",
            DEPEND_2="theta",
            DEPEND_3="phi",
            LABL_PTR_2="theta_name",
            LABL_PTR_3="phi_name",
            DISPLAY_TYPE="spectrogram",
            UNITS="s^3/cm^6",
        )
        axis("theta", source.theta, "Colatitude of the look direction", 180, "deg")
        axis("phi", source.phi, "Azimuth of the look direction, from the Sun", 360, "deg")
        for name, bins in zip(("theta", "phi"), SHAPE[1:], strict=True):
            texts = [f"{name} {number}" for number in range(bins)]
            writer.texts(f"{name}_name", texts, f"Names of the bins of {name}")
    writer.close()
