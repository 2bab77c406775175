"""The plasma on the two sides of crossings, and inside transients."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from labeler.archive.field_means import FieldMeans
from labeler.arrays import Array, Floats, Indices
from labeler.crossings.observed import Observed
from labeler.crossings.records import Crossing, Kind, Span, Transient, Windows
from labeler.physics import boundaries, quantities, shocks


def _components(name: str) -> tuple[str, ...]:
    return tuple(name.format(axis) for axis in "xyz")


_NORMAL: Final = _components("normal_{}")
_COPLANARITY: Final = _components("coplanarity_{}")
_VELOCITY: Final = _components("v{}_up_kms")
CROSSING_VALUES: Final = (
    *_NORMAL,
    *("theta_bn_deg", "theta_bn_spread_deg", *_COPLANARITY, "theta_bn_coplanarity_deg"),
    *("mach_alfven", "pressure_npa", "b_jump", "n_jump", "shear_deg"),
    *(*_components("b{}_up_nt"), "b_up_nt", "n_up_cc", *_VELOCITY, "t_up_ev"),
    *(*_components("b{}_down_nt"), "b_down_nt", "n_down_cc"),
)
TRANSIENT_VALUES: Final = ("b_min_nt", "b_max_nt", "speed_min_kms")
_FROM_UPSTREAM_MOMENTS: Final = ("mach_alfven", "pressure_npa", "n_jump", "n_up_cc", "t_up_ev")
_FROM_MOMENTS: Final = (*_FROM_UPSTREAM_MOMENTS, *_VELOCITY, "n_down_cc")

RULES: Final = (
    "Upstream is the side farther from the Earth. Vectors are in GSE, and are left empty where "
    "the field is in GSM. The model normals are those of Farris et al. 1991 and Shue et al. 1998.",
    "The Mach number is for a shock at rest. It and the pressure take all ions as protons.",
    "'approximate' names the values that rest on the density or temperature of the cold wind, "
    "which FPI measures poorly, or on moments that were computed from distributions.",
)


@dataclass(frozen=True)
class _Inside:
    """The samples of several spans, one span after another."""

    count: int
    owner: Indices
    """The span that each row belongs to."""
    field: FieldMeans
    moments: Floats
    computed: Array

    @classmethod
    def of(cls, spans: Sequence[Span | None], observed: Observed) -> _Inside:
        edges = np.array([span or (0, 0) for span in spans], np.int64).reshape(-1, 2)
        first, stop = observed.samples.centred_before(edges).T
        owner = np.repeat(np.arange(len(spans)), stop - first)
        index = np.arange(len(owner)) + (stop - np.cumsum(stop - first))[owner]
        field = observed.field_at(index)
        return cls(len(spans), owner, field, observed.moments[index], observed.computed[index])

    def total(self, values: Array) -> Array:
        return np.bincount(self.owner, values, self.count)

    def mean(self, values: Array) -> Array:
        """NaN unless at least half of a span's samples have a value."""
        if values.ndim == 2:
            return np.column_stack([self.mean(column) for column in values.T])
        finite = np.isfinite(values)
        known, size = self.total(finite), self.total(np.ones(len(values)))
        return shocks.ratio(self.total(np.where(finite, values, 0)), known * (2 * known >= size))

    def extreme(self, choose: np.ufunc, values: Array) -> Array:
        result = np.full(self.count, np.nan)
        choose.at(result, self.owner, values)
        return result


def measured_crossings(
    crossings: Sequence[Crossing], windows: Sequence[Windows], observed: Observed
) -> list[Crossing]:
    """With their windows, and the values in them."""
    up, down = (_Inside.of([pair[side] for pair in windows], observed) for side in (0, 1))
    is_shock = np.array([each.kind is Kind.BOW_SHOCK for each in crossings], bool)
    position = np.array([each.position_re for each in crossings], float).reshape(-1, 3)
    rows = _rows(_values(up, down, is_shock, position))
    computed = up.total(up.computed) + down.total(down.computed) > 0
    poor = (
        _FROM_MOMENTS if all_poor else _FROM_UPSTREAM_MOMENTS if cold else ()
        for all_poor, cold in zip(computed.tolist(), is_shock.tolist(), strict=True)
    )
    return [
        replace(each, windows=pair, values=row, approximate=tuple(n for n in names if n in row))
        for each, pair, row, names in zip(crossings, windows, rows, poor, strict=True)
    ]


def _values(up: _Inside, down: _Inside, is_shock: Array, position: Array) -> dict[str, Array]:
    def where(condition: Array, values: Array) -> Array:
        return np.where(condition, values.T, np.nan).T

    b_up, b_down = (side.mean(side.field.vector_nt) for side in (up, down))
    strength_up, strength_down = (side.mean(side.field.strength_nt) for side in (up, down))
    n_up, n_down = (side.mean(quantities.density(side.moments)) for side in (up, down))
    velocity = up.mean(quantities.velocity(up.moments))
    gsm_up, gsm_down = (side.mean(side.field.gsm) for side in (up, down))
    # The angle between two fields is the same in any frame, as long as both are in it.
    b_alike = where((gsm_up == gsm_down) & np.isin(gsm_up, (0, 1)), b_down)

    shock_normal = where(is_shock, boundaries.bow_shock_normal(position))
    normal = np.where(is_shock[:, None], shock_normal, boundaries.magnetopause_normal(position))
    for_gse = where(gsm_up == 0, shock_normal)
    angles = shocks.theta_bn(up.field.vector_nt, for_gse[up.owner])
    coplanar = where(is_shock, shocks.coplanarity_normal(b_up, b_alike))
    outwards = np.where(np.isnan(normal), (1, 0, 0), normal)
    coplanar *= np.where((coplanar * outwards).sum(axis=1) < 0, -1, 1)[:, None]

    vectors = {
        _NORMAL: normal,
        _COPLANARITY: where(gsm_up == 0, coplanar),
        _VELOCITY: velocity,
        _components("b{}_up_nt"): where(gsm_up == 0, b_up),
        _components("b{}_down_nt"): where(gsm_down == 0, b_down),
    }
    return {
        **{n: v for names, rows in vectors.items() for n, v in zip(names, rows.T, strict=True)},
        "theta_bn_deg": shocks.theta_bn(b_up, for_gse),
        "theta_bn_spread_deg": np.sqrt(up.mean(np.square(angles - up.mean(angles)[up.owner]))),
        "theta_bn_coplanarity_deg": shocks.theta_bn(b_up, coplanar),
        "mach_alfven": shocks.alfven_mach(velocity, shock_normal, strength_up, n_up),
        "pressure_npa": where(is_shock, shocks.dynamic_pressure(velocity, n_up)),
        "b_jump": shocks.ratio(strength_down, strength_up),
        "n_jump": shocks.ratio(n_down, n_up),
        "shear_deg": where(~is_shock, shocks.angle_between(b_up, b_alike)),
        "b_up_nt": strength_up,
        "n_up_cc": n_up,
        "t_up_ev": up.mean(quantities.ion_temperature(up.moments)),
        "b_down_nt": strength_down,
        "n_down_cc": n_down,
    }


def measured_transients(transients: Sequence[Transient], observed: Observed) -> list[Transient]:
    inside = _Inside.of([(each.start, each.stop) for each in transients], observed)
    columns = (
        inside.extreme(np.fmin, inside.field.strength_nt),
        inside.extreme(np.fmax, inside.field.strength_nt),
        inside.extreme(np.fmin, quantities.speed(inside.moments)),
    )
    rows = _rows(dict(zip(TRANSIENT_VALUES, columns, strict=True)))
    return [replace(each, values=row) for each, row in zip(transients, rows, strict=True)]


def _rows(columns: dict[str, Array]) -> list[dict[str, float]]:
    return [
        {name: value for name, value in zip(columns, row, strict=True) if math.isfinite(value)}
        for row in zip(*(values.tolist() for values in columns.values()), strict=True)
    ]
