"""What the distribution view shows: a sample, a burst record or a mean. No Qt here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

import numpy as np

from app.window.distribution.scene import Scale
from labeler import utc
from labeler.analysis.averaging import average
from labeler.analysis.cells import Cells, one_count, without_single_counts
from labeler.analysis.velocity import NO_FIELD, MeanField, mean_field, speed_km_s
from labeler.archive.cdf import Unreadable
from labeler.archive.fpi import MOMENTS
from labeler.archive.moments import compute_moments
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Floats
from labeler.ions import FLUX_PER_PSD_EV2, SHAPE, Distributions, Spectra
from labeler.physics.quantities import velocity
from labeler.words import counted

ENERGY_FLUX, PSD, INPUT = QUANTITIES = "Energy flux", "Phase-space density", "Network input"
FLUX: Final = Scale(ENERGY_FLUX, "keV/(cm² s sr keV)", (4, 10))
_DENSITY: Final = Scale(PSD, "s³/cm⁶", (-28, -19))
_LONGEST_MEAN_FIELD: Final = 2 * utc.HOUR
_NO_MOMENTS: Final = np.full(len(MOMENTS), np.nan, np.float32)
_LIMITS_KM_S: Final = (600, 900, 1200, 1800, 2400)


def _unknown() -> Array:
    return np.full(3, np.nan)


@dataclass(frozen=True)
class Shown:
    """One quantity, ready for any picture."""

    title: str
    scale: Scale
    cells: Cells
    spectrum: Array
    """The mean over the sky, with every count in it."""
    has_directions: bool = True
    field_nt: Array = field(default_factory=_unknown)
    flow_km_s: Array = field(default_factory=_unknown)
    noise: float = 0
    """The level of half a count. A shell under it would only outline noise."""
    marked: Cells | None = None
    """1 for the cells that drove a prediction, else 0."""

    @cached_property
    def levels(self) -> Cells:
        return self.cells.with_values(self.scale.levels(self.cells.values))

    @cached_property
    def limit_km_s(self) -> float:
        """The least of a few round speeds within which the ions lie."""
        levels = np.nan_to_num(self.levels.values)
        # Beside a beam, faint ions tell foreshock from wind. Beside a broad core they tell little.
        brightest = levels[levels.max(axis=(1, 2)).argmax()]
        broad = (brightest > levels.max() - 1 / 6).mean() > 0.1
        lowest = max(self.noise, levels.max() - 1 / 4 if broad else 0)
        faint, clear = ((levels > max(lowest, at)).mean(axis=(1, 2)) for at in (1 / 6, 2 / 6))
        filled = (faint > 0.25) | (clear > 0.02)
        fastest = speed_km_s(10 ** self.cells.log_energy[filled].max(initial=0))
        return next((each for each in _LIMITS_KM_S if each > 0.95 * fastest), _LIMITS_KM_S[-1])


@dataclass(frozen=True)
class DisplayedSample:
    title: str
    span: tuple[int, int]
    ions: Distributions | Spectra
    field: MeanField
    moments: Floats
    """As in `fpi.MOMENTS`. A mean has none."""
    computed: bool

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        ions: Distributions | Spectra,
        span: tuple[int, int],
        what: str,
        moments: Floats = _NO_MOMENTS,
        computed: bool = False,
    ) -> DisplayedSample:
        brief = span[1] - span[0] <= _LONGEST_MEAN_FIELD
        mean = mean_field(timeline.field, *span) if brief else NO_FIELD
        title = f"MMS{timeline.probe}, {utc.show(span[0], 2)}, {what}"
        return cls(title, span, ions, mean, moments, computed)

    @cached_property
    def flow_km_s(self) -> Array:
        ions = self.ions
        return velocity(compute_moments(ions))[0] if isinstance(ions, Distributions) else _unknown()

    def _cells(self, values: Array) -> Cells:
        ions = self.ions
        if isinstance(ions, Distributions):
            return Cells.of(values, ions.energy_ev[0], ions.theta_deg, ions.phi_deg[0])
        return Cells.of(values[:, :1, :1], ions.energy_ev[0], np.array([90.0]), np.zeros(1))

    def shown(
        self, quantity: str, recipe: str, hide_single_counts: bool, blocks: Sequence[Sequence[int]]
    ) -> Shown | None:
        """None if the recipe takes no input from it. `blocks` are those of an explanation."""
        ions, noise = self.ions, 0.0
        if quantity == INPUT:
            from classifier.explanation.input_view import as_seen, brightest

            if not recipe or (values := as_seen(recipe, ions)) is None:
                return None
            scale = Scale(INPUT, f"Input of {recipe}", (0, brightest(recipe)), False)
            sky = np.sin((np.arange(values.shape[1]) + 0.5) * np.pi / values.shape[1])
            spectrum: Array = np.average(values.mean(axis=2), axis=1, weights=sky)
        else:
            scale, solid = FLUX, isinstance(ions, Distributions)
            values, spectrum = _fluxes(ions)
            if solid and hide_single_counts:
                count, values = one_count(values), without_single_counts(values)
                noise = float(FLUX.levels(np.array(count / 2)))
                if quantity == PSD:  # At low energies even a trace of a count is a high density.
                    values = np.where(values < count, np.float32(0), values)
            if quantity == PSD:
                factor = FLUX_PER_PSD_EV2 * np.square(ions.energy_ev[0], dtype=float)
                values, spectrum = values / factor[:, None, None], spectrum / factor
                scale, noise = _DENSITY, 0
        marked = np.zeros(SHAPE)
        for low, high, north, south, first, stop in blocks:
            marked[low:high, north:south, np.arange(first, stop) % SHAPE[2]] = 1
        return Shown(
            self.title,
            scale,
            self._cells(values),
            spectrum,
            isinstance(ions, Distributions),
            self.field.beside_ions,
            self.flow_km_s,
            noise,
            self._cells(marked) if blocks else None,
        )


def _fluxes(ions: Distributions | Spectra) -> tuple[Floats, Floats]:
    """Of the cells, with one direction for a spectrum, and over the sky."""
    if isinstance(ions, Distributions):
        return ions.flux()[0], ions.spectra().flux[0]
    return ions.flux[0, :, None, None], ions.flux[0]


def of_selection(timeline: Timeline, part: slice) -> DisplayedSample | str:
    try:
        found = average(timeline, part)
    except Unreadable as error:
        return str(error)
    if not found:
        return "The selected samples are all fill"
    (ions, count), selected = found, part.stop - part.start
    some = (f"{count:,} of " if count < selected else "") + counted(selected, "sample")
    return DisplayedSample.of(timeline, ions, timeline.samples.span(part), f"mean of {some}")
