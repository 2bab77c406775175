"""What the second stage knows of each sample and of the minutes around it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.field_means import FieldMeans
from labeler.arrays import Array, Epochs, Floats, Mask
from labeler.classes import IF, MSH, MSP, SW
from labeler.ions import SAMPLE_NS, Spectra
from labeler.physics import quantities
from labeler.predictions.predictions import FIELD, IONS, SPEED

WIDEST: Final = 64
"""The samples on either side that count as the minutes around: nearly five minutes."""
REACH: Final = 8 * utc.MINUTE
"""Nothing further from a sample than this can change the result for it."""

_FLOOR: Final = np.float32(1e-3)
"""Added to probabilities, so that no sample counts for more than odds of 1,000."""
_STEPS: Final = 2.0**20
"""Values are rounded to this many steps a unit, so sums are exact wherever they start."""

Features = dict[str, Floats]


def ion_traits(spectra: Spectra, speed: Floats) -> Floats:
    """(N, 2): the logarithm of the flux in all channels, and the bulk speed in km/s or NaN."""
    with np.errstate(all="ignore"):
        return np.column_stack([np.log(np.nansum(spectra.flux, axis=1)), speed])


@dataclass(frozen=True)
class Evidence:
    """The inputs of the second stage, with a row for each sample. What is missing is NaN."""

    epoch: Epochs
    probability: Floats
    """(N, 4) from the ion network."""
    traits: Floats
    """As `ion_traits` gives them."""
    field: FieldMeans

    @cached_property
    def inputs(self) -> Array:
        """The sum of `IONS`, `FIELD` and `SPEED` for what each sample has; 0 without ions."""
        has_field = np.isfinite(self._fluctuation)
        has_speed = np.isfinite(self.traits[:, 1])
        return np.where(self._valid, IONS + FIELD * has_field + SPEED * has_speed, 0).astype("i1")

    def features(self) -> dict[str, Features]:
        """The features of each of the stage's four questions, by name.

        A number in a name is how many samples on either side a mean takes. Every mean is centred,
        so it moves no boundary. Brightness and speed upstream count only by how they change.
        """
        mean, (upstream, sheath, inside) = self._mean, self._sides
        wind, foreshock = self._columns[SW], self._columns[IF]
        flux, speed = self.traits.T
        flux_change = self._change(flux)
        speed_change = self._change(np.log(np.maximum(speed, 50)))
        strength = np.log(np.clip(self.field.strength_nt, 1, 100))
        strength_change = self._change(strength)
        fluctuation = np.log(np.clip(self._fluctuation, 0.02, 1) / np.float32(0.2))
        flow = np.clip(speed, 50, 300) / 100 - 2
        cone = np.cos(np.radians(quantities.cone_angle(self.field))) - np.float32(0.6)

        def odds(one: Floats, other: Floats, radii: tuple[int, ...]) -> Features:
            own, weight = np.log((one + _FLOOR) / (other + _FLOOR)), one + other + _FLOOR
            return {"odds": own, **{f"odds {n}": mean(own, n, weight) for n in radii}}

        def unrest(change: Floats, radius: int, usual: float, weight: Floats | None) -> Floats:
            return mean(np.log(change / np.float32(usual) + np.float32(0.2)), radius, weight)

        def blend(one: Floats, other: Floats, radius: int) -> Floats:
            return np.asarray(np.sqrt(mean(one, radius) * mean(other, radius)))

        near_wind = upstream + _FLOOR
        return {
            "magnetosphere": odds(inside, upstream + sheath, (1, 8, WIDEST))
            | {
                "field strength": np.clip(strength, np.log(3), np.log(30)) - np.log(10),
                "field fluctuation": fluctuation,
                "speed 2": mean(flow, 2),
                f"speed {WIDEST}": mean(flow, WIDEST),
            },
            "upstream": odds(upstream, sheath, (1, 8, WIDEST))
            | {
                "magnetosphere around": mean(inside, WIDEST),
                "field strength": np.clip(strength, np.log(5), np.log(30)) - np.log(10),
            },
            "foreshock": odds(foreshock, wind, (2, 8, 24))
            | {
                "flux change 6": unrest(flux_change, 6, 0.05, near_wind),
                "field fluctuation": fluctuation,
                "field cone 4": mean(cone, 4, near_wind),
                "speed change 6": unrest(speed_change, 6, 0.01, near_wind),
            },
            "mixed": {
                "doubt": np.log(1 - np.maximum.reduce(self._sides) + _FLOOR) / 3 + 2,
                **{f"shock {n}": blend(upstream, sheath, n) for n in (2, 8)},
                **{f"magnetopause {n}": blend(inside, sheath + upstream, n) for n in (2, 8, 32)},
                "flux change 2": unrest(flux_change, 2, 0.05, None),
                "field change 2": unrest(strength_change, 2, 0.1, None),
                "speed change 2": unrest(speed_change, 2, 0.03, None),
            },
        }

    @cached_property
    def wind_around(self) -> tuple[Floats, Floats]:
        """The lesser and the greater of the upstream fractions of the minutes before and after."""
        total, count = self._totals(self._sides[0], None)
        with np.errstate(invalid="ignore"):
            before, after = (
                (self._sum(total, *span) / self._sum(count, *span)).astype(np.float32)
                for span in ((-WIDEST, -1), (1, WIDEST))
            )
        return np.fmin(before, after), np.fmax(before, after)

    @cached_property
    def nearer_wind(self) -> Mask:
        """Whether the minutes around hold more upstream plasma than magnetosphere."""
        return self._mean(self._sides[0] - self._sides[2], WIDEST) > 0

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.probability.T)

    @cached_property
    def _sides(self) -> Floats:
        columns = self._columns
        return np.stack([columns[SW] + columns[IF], columns[MSH], columns[MSP]])

    @cached_property
    def _valid(self) -> Mask:
        return np.asarray(np.isfinite(self._columns[0]))

    @cached_property
    def _fluctuation(self) -> Floats:
        return quantities.fluctuation(self.epoch, self.field)

    @cached_property
    def _steps(self) -> Array:
        """How many samples' time lies between each sample and the one before."""
        steps = np.rint(np.diff(self.epoch, prepend=0) / SAMPLE_NS)
        return np.asarray(steps.clip(1, WIDEST + 1).astype(np.intp))

    @cached_property
    def _place(self) -> Array:
        """Each sample's place on an even grid, with room for the gaps."""
        return np.cumsum(self._steps)

    def _change(self, values: Floats) -> Floats:
        """The mean size of the steps to the two neighbours, or to the one that there is."""
        with np.errstate(invalid="ignore"):
            step = np.abs(np.diff(np.where(self._valid, values, np.float32("nan"))))
        step[self._steps[1:] > 1] = np.nan
        step = np.pad(step, 1, constant_values=np.nan)
        return np.asarray((np.fmin(step[1:], step[:-1]) + np.fmax(step[1:], step[:-1])) / 2)

    def _totals(self, values: Floats, weight: Floats | None) -> tuple[Array, Array]:
        """Running sums along the grid of the weighted values, and of their weights."""
        known = np.isfinite(values) & self._valid
        scaled = np.float32(_STEPS) if weight is None else weight * np.float32(_STEPS)
        totals = np.zeros((2, self._place[-1] + WIDEST + 1))
        for row, terms in zip(totals, (values * scaled, scaled), strict=True):
            row[self._place] = np.where(known, np.rint(terms), 0)
            np.cumsum(row, out=row)
        return totals[0], totals[1]

    def _sum(self, total: Array, first: int, last: int) -> Array:
        return np.asarray(total[self._place + last] - total[self._place + (first - 1)])

    def _mean(self, values: Floats, radius: int, weight: Floats | None = None) -> Floats:
        total, count = (self._sum(each, -radius, radius) for each in self._totals(values, weight))
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(total / count, np.float32)
