"""Whole simulated archives: the files of every product, and the true labels beside them."""

import os
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from classifier.simulator import files
from classifier.simulator.conditions import USUAL, Conditions
from classifier.simulator.instrument import (
    Detector,
    distributions,
    energy_table,
    one_count_psd,
    table_of,
)
from classifier.simulator.populations import moments, omni, sky
from classifier.simulator.regions import Setting, mixture
from classifier.simulator.scene import Scene, along_orbit, through_all_regions
from classifier.simulator.weather import HOUR, MINUTE, Weather, unit
from labeler import utc
from labeler.archive.files import DIST, FGM, MOMS
from labeler.archive.samples import Samples
from labeler.arrays import Codes, Epochs
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents
from labeler.exchange.formats.lists import write_intervals
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin, Provenance, covering

PASS_START: Final = 564_069_669_184_000_000
"""2017-11-16 02:00 UTC."""
MAX_HOURS: Final = 10 * 366 * 24

_STEP_NS: Final = SAMPLE_NS + 22_000
"""The real cadence is a few tens of microseconds over 4.5 s, so samples lie on no round grid."""
_YEARS: Final = utc.from_datetime64(["2000", "2100"])
_SLOT: Final = np.timedelta64(2, "h")
_DAY: Final = np.timedelta64(1, "D")
_RANGE_CHANGE: Final = 1 << 7
_WRITERS: Final = min(os.cpu_count() or 1, 4)
"""Each holds up to 400 MB while it writes a file of distributions."""


@dataclass(frozen=True)
class Truth:
    """The true class of every ion sample written. UNK marks a mixture."""

    epoch: Epochs
    codes: Codes
    labels_path: Path
    """The same as an interval CSV."""


def write_archive(
    folder: Path,
    start: int,
    hours: float,
    *,
    seed: int = 0,
    probe: int = 1,
    products: Collection[str] = files.PRODUCTS,
    progress: Callable[[float, str], None] | None = None,
    conditions: Conditions = USUAL,
    disterr: bool = False,
) -> Truth:
    """Simulate `hours` from the TT2000 time `start`, outbound from the dayside magnetosphere."""
    run = _Run(
        folder,
        start,
        hours * HOUR,
        seed,
        probe,
        products,
        conditions,
        disterr,
        lambda weather: along_orbit(weather, conditions),
    )
    return run.write(progress)


def write_pass(
    folder: Path,
    *,
    seed: int = 6,
    minutes: float = 60,
    start: int = PASS_START,
    probe: int = 1,
    products: Collection[str] = files.PRODUCTS,
    progress: Callable[[float, str], None] | None = None,
    conditions: Conditions = USUAL,
    disterr: bool = False,
) -> Truth:
    """Simulate SW, IF, three shock crossings, MSH with a gap, three magnetopause crossings, MSP.

    The default seed is a day on which every region shows plainly.
    """
    seconds = minutes * MINUTE
    run = _Run(
        folder,
        start,
        seconds,
        seed,
        probe,
        products,
        conditions,
        disterr,
        lambda weather: through_all_regions(weather, seconds),
    )
    return run.write(progress)


@dataclass(frozen=True)
class _Run:
    folder: Path
    start: int
    seconds: float
    seed: int
    probe: int
    products: Collection[str]
    conditions: Conditions
    disterr: bool
    stage: Callable[[Weather], Scene]

    def write(self, progress: Callable[[float, str], None] | None) -> Truth:
        self._check()
        first, last = utc.to_datetime64([self.start, self.stop - 1])
        slots = np.arange(first.astype("M8[2h]"), (last + np.timedelta64(2, "h")).astype("M8[2h]"))
        stamp = f"{first.astype('datetime64[s]').item():%Y%m%d%H%M%S}"
        labels_path = self.folder / f"mms{self.probe}_simulated_truth_{stamp}.csv"
        planned = (self._path(product, slot) for slot in slots for product in self.products)
        for path in (labels_path, *planned):
            if path.exists():
                raise LabelerError(f"{path} exists already. Simulate into another folder.")

        parts = []
        writers = ThreadPoolExecutor(_WRITERS)
        try:
            for part in writers.map(self._write_slot, range(len(slots)), slots):
                parts.append(part)
                if progress:
                    day = slots[len(parts) - 1].astype("datetime64[D]")
                    progress(len(parts) / len(slots), f"Simulating {day}")
        finally:
            writers.shutdown(cancel_futures=True)
        epochs, codes = zip(*parts, strict=True)
        truth = Truth(np.concatenate(epochs), np.concatenate(codes), labels_path)
        self._write_labels(truth)
        return truth

    @property
    def stop(self) -> int:
        return self.start + round(self.seconds * 1e9)

    def _write_slot(self, index: int, slot: np.datetime64) -> tuple[Epochs, Codes]:
        """Two hours of ions, and with a day's first slot that day's field."""
        day = slot.astype("datetime64[D]")
        if FGM in self.products and (index == 0 or slot == day):
            begin, end = np.clip(utc.from_datetime64([day, day + _DAY]), self.start, self.stop)
            self._write_field(day, begin, end, np.random.default_rng([self.seed, index, 1]))
        edges = utc.from_datetime64([slot, slot + _SLOT])
        since_start = np.clip(edges, self.start, self.stop - SAMPLE_NS + 1) - self.start
        low, high = -(-since_start // _STEP_NS)
        epoch = self.start + _STEP_NS * np.arange(low, high)
        scene = self._scene(epoch + SAMPLE_NS // 2)
        surveyed = np.flatnonzero(scene.surveyed)
        epoch, scene = epoch[surveyed], scene.take(surveyed)
        if len(epoch):
            self._write_ions(slot, epoch, scene, np.random.default_rng([self.seed, index]))
        return epoch, scene.codes()

    def _check(self) -> None:
        if not SAMPLE_NS / 1e9 <= self.seconds <= MAX_HOURS * HOUR:
            raise LabelerError("A simulation lasts between one 4.5 s sample and ten years.")
        if self.probe not in (1, 2, 3, 4):
            raise LabelerError(f"There is no MMS{self.probe}. Choose 1, 2, 3 or 4.")
        if not _YEARS[0] <= self.start <= _YEARS[1] - self.seconds * 1e9:
            raise LabelerError("A simulation lies within the years 2000 to 2099, as file names do.")
        if self.seed < 0:
            raise LabelerError("The seed must not be negative.")
        known = ", ".join(files.PRODUCTS)
        if not self.products:
            raise LabelerError(f"No product is named. Choose from {known}.")
        if unknown := set(self.products) - set(files.PRODUCTS):
            raise LabelerError(f"There is no product {min(unknown)!r}. Choose from {known}.")
        if self.conditions.table is not None:
            energy_table(self.conditions.table)

    def _path(self, product: str, start: np.datetime64) -> Path:
        return files.archive_path(self.folder, self.probe, product, start)

    def _scene(self, epoch: Epochs) -> Scene:
        return self.stage(Weather(self.seed, (epoch - self.start) / 1e9))

    def _write_ions(
        self, slot: np.datetime64, epoch: Epochs, scene: Scene, rng: np.random.Generator
    ) -> None:
        table = self.conditions.table or table_of(slot)
        energy = np.tile(energy_table(table), (len(epoch), 1))
        detector = Detector.during(scene.weather, energy, self.conditions, scene.fractions)
        where = (detector.floor(), unit(scene.position), scene.parallel)
        plasma = mixture(Setting(scene.weather, self.conditions, energy, *where), scene.fractions)
        attributes = {"Energy_table_name": f"energies_dis_{table}.txt"}
        if DIST in self.products:
            counts = detector.counts(sky(plasma, len(epoch)), rng)
            one_count = one_count_psd(detector.one_count, energy)
            errors = np.sqrt(counts) if self.disterr else None
            if errors is not None:
                errors *= one_count
            psd = np.multiply(counts, one_count, out=counts)
            flux = distributions(epoch, energy, psd).spectra().flux
            dist = files.dist_variables(self.probe, epoch, energy, psd, errors)
            files.write_cdf(self._path(DIST, slot), dist, attributes)
        else:
            flux = detector.omni(omni(plasma, len(epoch)), rng)
        if MOMS in self.products:
            moms = files.moms_variables(self.probe, epoch, energy, flux, moments(plasma, energy))
            files.write_cdf(self._path(MOMS, slot), moms, attributes)

    def _write_field(
        self, day: np.datetime64, start: int, stop: int, rng: np.random.Generator
    ) -> None:
        """16 samples a second during fast survey and 8 outside it, from a model made each 2 s."""
        knots = np.arange(start, stop + 2 * 10**9, 2 * 10**9)
        scene = self._scene(knots)
        mean, amplitude = scene.field()
        waves = scene.weather.vector("long waves", 14) + 0.4 * scene.weather.vector("waves", 4)
        coarse = (mean + amplitude[:, None] * waves).astype(np.float32)
        ticks = np.arange(32)
        epoch = knots[:-1, None] + ticks * 62_500_000
        kept = (scene.surveyed[:-1, None] | (ticks % 2 == 0)) & (epoch < stop)
        part = (ticks[:, None] / 32).astype(np.float32)
        b = coarse[:-1, None] + np.diff(coarse, axis=0)[:, None] * part
        jitter = (0.12 * amplitude[:-1, None, None]).astype(np.float32)
        b += (rng.random(b.shape, np.float32) - 0.5) * jitter
        flags = np.zeros(epoch.shape, np.uint32)
        flags[np.diff(np.linalg.norm(mean, axis=1) > 500), :4] = _RANGE_CHANGE
        state = slice(None, None, 15)
        variables = files.fgm_variables(
            self.probe, epoch[kept], b[kept], flags[kept], knots[state], scene.position[state]
        )
        files.write_cdf(self._path(FGM, day), variables, {})

    def _write_labels(self, truth: Truth) -> None:
        rows = covering(Samples(truth.epoch), slice(None), truth.codes)
        provenance = [Provenance(Origin.IMPORTED, author="simulator", made_at=utc.iso(self.start))]
        contents = Contents("true labels", {self.probe: rows}, provenance, simulated=True)
        write_intervals(truth.labels_path, contents)
