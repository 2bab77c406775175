"""The panels: for each, its quantity, unit, scale and colours."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Final

from labeler.archive.field import means_in
from labeler.archive.field_means import FieldMeans
from labeler.arrays import Epochs, Floats
from labeler.errors import LabelerError
from labeler.lazy_rows import Table
from labeler.physics import quantities

Limits = tuple[float, float]

FLUX_UNIT: Final = "keV/(cm² s sr keV)"
FLUX_COLOUR_MAP: Final = "viridis"
RANGE_OPACITY: Final = 0.4
"""Of the band behind a single curve."""
INK: Final = ""
"""Stands for the colour of text."""
_BLUE, _GREEN, _RED = "#2f7fe0", "#1fa363", "#e0483c"
"""For x, y and z, as in the mission's own plots."""


class Kind(Enum):
    CURVES = auto()
    SPECTROGRAM = auto()
    PROBABILITIES = auto()
    LABELS = auto()


class Plasma:
    """The moments at some times, and the field over those samples. Each is read if asked for."""

    def __init__(self, epoch: Epochs, moments: Table, field_means: Table) -> None:
        self.epoch, self._moments, self._field_means = epoch, moments, field_means

    @cached_property
    def moments(self) -> Floats:
        return self._moments[:]

    @cached_property
    def field(self) -> FieldMeans:
        return means_in(self._field_means[:])


@dataclass(frozen=True)
class Panel:
    """A person may change `height`, `log`, `limits` and `colour_limits`."""

    name: str
    """As `--panels` takes it."""
    title: str
    symbol: str
    unit: str = ""
    kind: Kind = Kind.CURVES
    curves: tuple[tuple[str, str], ...] = (("", INK),)
    """The name and colour of each."""
    values: Callable[[Plasma], Floats] | None = None
    """A row for each time. The field has none: it is drawn from its single vectors."""
    needs_field: bool = False
    needs_moments: bool = False
    has_frame: bool = False
    """Whether the values depend on the coordinate frame."""
    signed: bool = False
    spans: tuple[float, ...] = ()
    """Values that automatic limits always include, so that noise does not fill the panel."""
    network_alone: bool = False
    height: float = 1.0
    """Relative to the other panels."""
    log: bool = False
    limits: Limits | None = None
    """None follows the data in view."""
    colour_limits: Limits = (1e3, 1e8)

    @property
    def is_angle(self) -> bool:
        return self.unit == "°"

    @property
    def wraps(self) -> bool:
        """Whether the top and the bottom of the axis are the same value."""
        return self.is_angle and self.signed


def _components(symbol: str) -> tuple[tuple[str, str], ...]:
    return (f"{symbol}x", _BLUE), (f"{symbol}y", _GREEN), (f"{symbol}z", _RED)


_ALL: Final = (
    Panel(
        "field", "Magnetic field", "B", "nT", curves=(*_components("B"), ("|B|", INK)),
        needs_field=True, has_frame=True, signed=True, spans=(0, 1), height=2.8,
    ),
    Panel(
        "ions", "Ion spectrogram", "Ions", "eV", Kind.SPECTROGRAM,
        height=5, log=True, limits=(5, 35_000),
    ),
    Panel(
        "fluctuation", "Field fluctuation, 10–100 s", "δB/|B|",
        values=lambda plasma: quantities.fluctuation(plasma.epoch, plasma.field),
        needs_field=True, spans=(0, 0.5),
    ),
    Panel(
        "cone", "Cone angle", "Cone", "°",
        values=lambda plasma: quantities.cone_angle(plasma.field),
        needs_field=True, limits=(0, 90),
    ),
    Panel(
        "clock", "Clock angle", "Clock", "°",
        values=lambda plasma: quantities.clock_angle(plasma.field),
        needs_field=True, has_frame=True, signed=True, limits=(-180, 180),
    ),
    Panel(
        "density", "Density", "n", "cm⁻³",
        values=lambda plasma: quantities.density(plasma.moments),
        needs_moments=True, log=True,
    ),
    Panel(
        "speed", "Speed", "|V|", "km/s",
        values=lambda plasma: quantities.speed(plasma.moments),
        needs_moments=True, spans=(0, 100),
    ),
    Panel(
        "velocity", "Velocity", "V", "km/s", curves=_components("V"),
        values=lambda plasma: quantities.velocity(plasma.moments),
        needs_moments=True, has_frame=True, signed=True, spans=(0, 10), height=1.5,
    ),
    Panel(
        "temperature", "Temperature", "T", "eV", curves=(("T∥", _BLUE), ("T⊥", _RED)),
        values=lambda plasma: plasma.moments[:, 4:6],
        needs_moments=True, log=True,
    ),
    Panel(
        "beta", "Ion beta", "Ion β",
        values=lambda plasma: quantities.ion_beta(plasma.moments, plasma.field),
        needs_field=True, needs_moments=True, spans=(1,), log=True,
    ),
    Panel("probabilities", "Probabilities", "Prob.", kind=Kind.PROBABILITIES),
    Panel(
        "network", "Probabilities, ions alone", "Prob.\n(ions)", kind=Kind.PROBABILITIES,
        network_alone=True,
    ),
    Panel("labels", "Labels", "Labels", kind=Kind.LABELS, height=0.35),
)  # fmt: skip
PANELS: Final = {panel.name: panel for panel in _ALL}
DEFAULT_PANELS: Final = ("field", "ions", "fluctuation", "cone", "speed", "probabilities", "labels")
"""Waves and the cone angle tell foreshock from wind, and the speed tells the other regions."""


def panels_named(names: str | Iterable[str] | None) -> list[Panel]:
    """Look panels up, in the order given. One text may hold several names, with commas."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    wanted = [str(name).strip().lower() for name in (DEFAULT_PANELS if names is None else names)]
    if (unknown := [name for name in wanted if name not in PANELS]) or not wanted:
        cause = f"there is no panel '{unknown[0]}'" if unknown else "no panel was named"
        raise LabelerError(f"{cause}; choose from {', '.join(PANELS)}")
    return [PANELS[name] for name in dict.fromkeys(wanted)]
