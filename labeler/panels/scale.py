"""A panel's vertical axis: its limits, and round values to mark on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from labeler.archive.field import Field
from labeler.arrays import Array, Mask
from labeler.panels.catalogue import Limits, Panel
from labeler.panels.columns import Columns
from labeler.panels.curves import Envelope

_PERIGEE_RE, _PERIGEE_NT = 7, 200
"""Nearer than this is perigee or, where the position is not known, a field stronger than this."""
_LEAST_ON_LOG_SCALE: Final = 1e-4
_SUPERSCRIPTS: Final = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Ticks = list[tuple[float, str]]
"""Each is a fraction of the height from the bottom, and its text."""


@dataclass(frozen=True)
class Scale:
    """With `log` and `signed`, it is logarithmic on both sides of zero and linear near it."""

    bottom: float
    top: float
    log: bool = False
    signed: bool = False
    is_angle: bool = False

    def fractions(self, values: ArrayLike) -> Array:
        """Where values lie: 0 at the bottom and 1 at the top."""
        bottom, top = self._stretched(np.array([self.bottom, self.top])).tolist()
        return np.asarray((self._stretched(np.asarray(values)) - bottom) / (top - bottom))

    def _stretched(self, values: Array) -> Array:
        if not self.log:
            return values
        if self.signed:
            return np.asarray(np.arcsinh(values))
        return np.asarray(np.log10(np.maximum(values, self.bottom / 10)))

    def ticks(self, lines: float) -> Ticks:
        """As many as read well in a height of so many lines of text, and two at least."""
        return _ticks(self, round(lines, 1))

    def round_values(self) -> Iterator[Array]:
        """Ever denser sets of values, which may reach past the limits."""
        if self.log:
            most = max(abs(self.bottom), abs(self.top))
            first = 0 if self.signed else np.floor(np.log10(self.bottom))
            powers = np.arange(first, np.log10(most) + 1)
            sets = [10 ** powers[powers % step == (step > 1 and self.signed)] for step in (3, 2, 1)]
            if self.signed or len(powers) < 5:
                sets += [np.outer(10**powers, each).ravel() for each in ((1, 3), (1, 2, 5))]
            if self.signed:  # 1 and 2 lie close to zero, so only the densest set has them.
                sets = [*(each[each > 2] for each in sets[:-1]), sets[-1]]
                sets = [np.r_[-each[::-1], 0, each] for each in sets]
            yield from sets
            if self.signed or self.top > 10 * self.bottom:
                yield np.array([self.bottom, self.top])
                return
        span = self.top - self.bottom
        steps = 10 ** np.floor(np.log10(span)) * np.array([5, 2, 1, 0.5, 0.2, 0.1])
        for step in (180, 90, 45, 15) if self.is_angle and span >= 45 else steps:
            yield np.arange(np.floor(self.bottom / step), self.top / step + 1) * step + 0


@lru_cache(256)
def _ticks(scale: Scale, lines: float) -> Ticks:
    # A short panel needs its few ticks more than it needs air between them.
    spacing = min(max(lines / 6, 1.25), 2.2)
    chosen = np.empty(0)
    for values in scale.round_values():
        values = values[np.abs(scale.fractions(values) - 0.5) < 0.5 + 1e-6]
        if len(chosen) > 1 and np.diff(scale.fractions(values)).min(initial=1) * lines < spacing:
            break
        if len(values) >= len(chosen):
            chosen = values
    texts = [short_number(value).replace("-", "−") for value in chosen]
    if scale.log and not scale.signed and not 0.01 <= chosen[0] <= chosen[-1] <= 1000:
        powers = np.log10(chosen)
        if np.allclose(powers, powers.round()):
            texts = [power_of_ten(round(power)) for power in powers]
    return list(zip(scale.fractions(chosen).tolist(), texts, strict=True))


def short_number(value: float) -> str:
    """Such as 0.5, 30000 or 2e7."""
    if abs(value) < 1e5:
        return f"{value:g}"
    return np.format_float_scientific(float(f"{value:g}"), trim="-", exp_digits=1).replace("+", "")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def scale_of(panel: Panel, limits: Limits) -> Scale:
    return Scale(*limits, panel.log, panel.signed, panel.is_angle)


def curve_scale(panel: Panel, envelope: Envelope, columns: Columns, field: Field) -> Scale:
    """The panel's own limits, or else round ones that hold its values. There must be some."""
    if panel.limits:
        return scale_of(panel, panel.limits)
    low, high = envelope
    known = np.isfinite(low) & np.isfinite(high)
    if panel.values is None:
        known &= _away_from_perigee(low[:, 3], columns, field)[:, None]
    ends = np.r_[low[known], high[known], panel.spans]
    if panel.log and not panel.signed:
        powers = np.log10(
            ends[ends >= _LEAST_ON_LOG_SCALE] if ends.max() >= _LEAST_ON_LOG_SCALE else [1]
        )
        bottom, top = np.floor(powers.min() * 4 - 0.2) / 4, np.ceil(powers.max() * 4 + 0.2) / 4
        spare = max(1 - (top - bottom), 0) / 2
        return scale_of(panel, (float(10 ** (bottom - spare)), float(10 ** (top + spare))))
    # The limits move in steps, so that they hold still while the view is moved.
    least, most = float(ends.min()), float(ends.max())
    rough = max(most - least, abs(most) / 100, 1e-3) / 16
    decade = 10 ** np.floor(np.log10(rough))
    step = float(next(decade * each for each in (1, 2, 5, 10) if decade * each >= rough))
    bottom, top = np.floor(least / step - 0.2) * step, np.ceil(most / step + 0.2) * step
    return scale_of(panel, (float(bottom if panel.signed else max(bottom, 0)), float(top)))


def _away_from_perigee(strength_nt: Array, columns: Columns, field: Field) -> Mask:
    """The columns that set the field's limits. Perigee would flatten all that can be labelled.

    They are those with ion data, away from the Earth. Where those are few, the person is looking
    at perigee, and it counts.
    """
    known = np.isfinite(strength_nt)
    if (known & columns.filled).any():
        known = known & columns.filled
    distance = np.linalg.norm(field.position_re(columns.middles), axis=1)
    near = np.where(np.isnan(distance), strength_nt > _PERIGEE_NT, distance < _PERIGEE_RE)
    away = known & ~near
    return np.asarray(away if 3 * away.sum() >= known.sum() else known)
