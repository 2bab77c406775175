"""What the distribution views show: a sample, a burst record or a mean. No Qt here."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final

import numpy as np

from app.window.analysis.player import BURST_RECORD_NS
from app.window.distribution.scene import FLUX, Scale
from classifier.explanation.input_view import as_seen, brightest
from classifier.models.inputs import Ions
from labeler import utc
from labeler.analysis.averaging import average
from labeler.analysis.velocity import bulk_velocity, mean_field
from labeler.archive.cdf import Unreadable
from labeler.archive.fpi import IonFile
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Floats, containing
from labeler.ions import FLUX_PER_PSD_EV2, Distributions
from labeler.words import counted

ENERGY_FLUX, PSD, INPUT = QUANTITIES = "Energy flux", "Phase-space density", "Network input"
_SCALES: Final = {ENERGY_FLUX: FLUX, PSD: Scale("s³/cm⁶", (-28, -18))}
_LONGEST_MEAN_FIELD: Final = 2 * utc.HOUR


@dataclass(frozen=True)
class DisplayedSample:
    title: str
    span: tuple[int, int]
    ions: Ions
    field_nt: Array
    """In GSE, or NaN."""

    @cached_property
    def flow_km_s(self) -> Array:
        ions = self.ions
        return bulk_velocity(ions) if isinstance(ions, Distributions) else np.full(3, np.nan)

    def cells(self, quantity: str, recipe: str) -> Floats | None:
        """(energy, theta, phi), with one direction where there is only a spectrum."""
        ions = self.ions
        if quantity == INPUT:
            return as_seen(recipe, ions)
        if isinstance(ions, Distributions):
            return (ions.psd if quantity == PSD else ions.flux()).squeeze(0)
        factor = (
            FLUX_PER_PSD_EV2 * np.square(ions.energy_ev[0], dtype=float) if quantity == PSD else 1
        )
        return np.asarray(ions.flux[0] / factor, np.float32)[:, None, None]


def scale_of(quantity: str, recipe: str) -> Scale:
    return _SCALES.get(quantity) or Scale(f"Input of {recipe}", (0, brightest(recipe)), False)


def _displayed(
    timeline: Timeline, title: str, span: tuple[int, int], ions: Ions
) -> DisplayedSample:
    brief = span[1] - span[0] <= _LONGEST_MEAN_FIELD
    field_nt = mean_field(timeline.field, *span) if brief else np.full(3, np.nan)
    return DisplayedSample(f"MMS{timeline.probe}  {title}", span, ions, field_nt)


def of_sample(
    timeline: Timeline, sample: int, distribution: Distributions | None
) -> DisplayedSample:
    part = slice(sample, sample + 1)
    span = timeline.samples.span(part)
    return _displayed(timeline, utc.show(span[0], 1), span, distribution or timeline.spectra(part))


def of_selection(timeline: Timeline, part: slice) -> DisplayedSample | str:
    try:
        found = average(timeline, part)
    except Unreadable as error:
        return str(error)
    if not found:
        return "The selected samples are all fill"
    (ions, count), span, selected = found, timeline.samples.span(part), part.stop - part.start
    some = (f"{count:,} of " if count < selected else "") + counted(selected, "sample")
    return _displayed(timeline, f"{utc.show(span[0])}, mean of {some}", span, ions)


class BurstRecords:
    """Single 150 ms records, for one thread."""

    def __init__(self) -> None:
        self._open = lru_cache(4)(lambda file: IonFile(file, raw=True))

    def at(self, timeline: Timeline, time: int) -> DisplayedSample | str:
        files = sorted((f for f in timeline.dist_files if f.burst), key=lambda file: file.start)
        for file in [file for file in files if file.start <= time < file.latest][:-3:-1]:
            with suppress(Unreadable):
                ions = self._open(file)
                # The cadence jitters, so a record reaches a little past its length.
                stops = ions.epoch + BURST_RECORD_NS * 11 // 10
                if (number := int(containing(ions.epoch, stops, np.array([time]))[0])) >= 0:
                    start = int(ions.epoch[number])
                    title = f"{utc.show(start, 3)}, burst record {number + 1} of {len(ions)}"
                    record = ions.distributions(number, number + 1)
                    return _displayed(timeline, title, (start, start + BURST_RECORD_NS), record)
        if not files:
            return "Burst records need burst dis-dist files, and there are none among the data"
        nearest = min(files, key=lambda file: abs(file.start - time))
        return (
            f"No burst record at the cursor. The nearest file begins at {utc.show(nearest.start)}"
        )
