"""What the second stage knows of each sample and of the minutes around it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np

from classifier.models.neighbours import ALIKE_REACH, WIDEST, Alike, Neighbours
from labeler import utc
from labeler.archive.field_means import FieldMeans
from labeler.arrays import Array, Epochs, Floats, Mask
from labeler.classes import IF, MSH, MSP, SW
from labeler.ions import Spectra
from labeler.physics import quantities
from labeler.predictions.predictions import FIELD, IONS, SPEED

REACH: Final = ALIKE_REACH + 7 * utc.MINUTE
"""Nothing further from a sample than this can change the result for it."""

_FLOOR: Final = 1e-3
"""Added to probabilities, so that no sample counts for more than odds of 1,000."""
_LOWEST_EV: Final = 50
"""Below this, background would outweigh thin plasma."""
_DENSITY_PER_FLUX: Final = 2.3e-6
"""Ions per cm^3 for a flux of one in a channel at 1 eV, in the usual energy table."""
_MAGNETOPAUSE_STEP: Final = 5
_LEAST_STEP: Final = 2
"""In the entropy, ln(mean energy / density), across a full magnetopause and into a short visit."""
_LAYER: Final = (0.27, 0.55)
"""The fractions of the full step between which plasma is boundary layer."""

Features = dict[str, Floats]


def ion_traits(spectra: Spectra, moments: Floats) -> Floats:
    """(N, 3): the logarithms of a rough density (cm^-3) and mean energy (keV), and the speed.

    The speed is in km/s, negative within 60 degrees of sunward, and NaN where it is not known.
    """
    with np.errstate(all="ignore"):
        energy = spectra.energy_ev
        ions = np.where(
            (energy > _LOWEST_EV) & (spectra.flux > 0), spectra.flux / np.sqrt(energy), 0
        )
        density = (_DENSITY_PER_FLUX * ions.sum(axis=1)).clip(1e-4, 1e4)
        mean_kev = ((ions * energy).sum(axis=1) / ions.sum(axis=1) / 1000).clip(0.01, 100)
        speed = quantities.speed(moments)
        speed[quantities.velocity(moments)[:, 0] > speed / 2] *= -1
        return np.column_stack([np.log(density), np.log(mean_kev), speed])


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
        has_field, has_speed = np.isfinite(self._fluctuation), np.isfinite(self._speed)
        return np.where(self._valid, IONS + FIELD * has_field + SPEED * has_speed, 0).astype("i1")

    def features(self) -> dict[str, Features]:
        """The features of each of the stage's four questions, by name.

        A number in a name is how many samples on either side a mean takes. The density counts only
        by how it changes, so brightness decides nothing here.
        """
        return {
            "magnetosphere": self._of_magnetosphere(),
            "upstream": self._of_upstream(),
            "foreshock": self._of_foreshock(),
            "mixed": self._of_mixture(),
        }

    def around(self, values: Floats) -> tuple[Floats, Floats]:
        """The lesser and the greater of the means over the minutes before and after."""
        before, after = self._near.before_and_after(values, WIDEST)
        return np.fmin(before, after), np.fmax(before, after)

    def changes_nearby(self, answer: Mask) -> Mask:
        """Whether the minutes around hold both yes and no."""
        fraction = self._near.mean(answer.astype(np.float32), WIDEST)
        return np.asarray((fraction > 0) & (fraction < 1))

    @cached_property
    def nearer_wind(self) -> Mask:
        """Whether the minutes around hold more upstream plasma than magnetosphere."""
        return self._near.mean(self._sides[0] - self._sides[2], WIDEST) > 0

    @cached_property
    def boundary_layer(self) -> Mask:
        """Plasma that lies partway between the sheath and the magnetosphere of the half hour."""
        upstream, sheath, _ = self._sides
        outer = self._alike.lowest(sheath > 0.5)
        step = self._inner_entropy - outer
        depth = (self._entropy - outer) / step.clip(_MAGNETOPAUSE_STEP)
        between = (depth > _LAYER[0]) & (depth < _LAYER[1]) & (step > _MAGNETOPAUSE_STEP)
        between &= upstream < 0.5
        return np.asarray(between & (self._near.mean(between.astype(np.float32), 2) > 0.5))

    def amid_similar(self, sheath: Mask) -> Mask:
        """Whether `sheath` lies in the minutes on both sides, with hardly less entropy."""
        entropy = np.where(sheath, self._entropy, np.float32("nan"))
        around = np.minimum(*self._near.before_and_after(entropy, WIDEST))
        return np.asarray(self._entropy - around < _LEAST_STEP)

    def _of_magnetosphere(self) -> Features:
        """The flow and the field speak only where they are beyond what both sides often have."""
        upstream, sheath, inside = self._sides
        alike = self._alike
        # No wind lies amid the magnetosphere. What looks like it there is a cold beam in the lobes.
        beam = upstream * (np.minimum(*self._near.before_and_after(inside, WIDEST)) > 0.5)
        odds = _log_odds(inside + beam, upstream - beam + sheath)
        tailward = self.traits[:, 2].clip(-400, 400)
        fluctuation = alike.mean(np.log(self._fluctuation.clip(0.02, 1)))
        return {
            "odds": odds,
            "odds alike": alike.mean(odds),
            "cold and dense": _ramp(self._inner_entropy - self._entropy, 3.5, 5.5),
            "fast tailward": _ramp(alike.mean(tailward), 150, 250),
            "stagnant": _ramp(alike.mean(np.abs(tailward)), 80, 30),
            "field restless": _ramp(fluctuation, np.log(0.2), np.log(0.6)),
            "field steady": _ramp(fluctuation, np.log(0.1), np.log(0.03)),
        }

    def _of_upstream(self) -> Features:
        """No mean here is wide enough to outvote a short visit to the other side of the shock."""
        upstream, sheath, inside = self._sides
        return self._odds(upstream, sheath, (2,)) | {
            "field strong": _ramp(self.field.strength_nt, 8, 25),
            "magnetosphere near": np.sqrt(self._near.mean(inside, WIDEST)),
        }

    def _of_foreshock(self) -> Features:
        weight = self._sides[0] + _FLOOR
        cone: Floats = np.asarray(np.cos(np.radians(quantities.cone_angle(self.field))) - 0.6)
        return self._odds(self._regions[IF], self._regions[SW], (8, 24)) | {
            "density change 6": self._near.mean(self._unrest(self._log_density, 0.05), 6, weight),
            "energy change 6": self._near.mean(self._unrest(self.traits[:, 1], 0.03), 6, weight),
            "speed change 6": self._near.mean(self._unrest(self._log_speed, 0.01), 6, weight),
            "field fluctuation": np.log(self._fluctuation.clip(0.02, 1) / 0.2),
            "field along flow 4": self._near.mean(cone, 4, weight),
        }

    def _of_mixture(self) -> Features:
        near, (upstream, sheath, _) = self._near, self._sides

        def ramp(values: Floats, radius: int) -> Floats:
            """1 halfway up the step from one side of a boundary to the other, and 0 off it."""
            before, after = (each - values for each in near.before_and_after(values, radius))
            depth = _ramp(-4 * before * after / (np.square(before - after) + 0.1), 0.25, 1)
            return np.asarray(depth * np.abs(np.subtract(*near.before_and_after(sheath, radius))))

        return {
            "ragged shock": np.sqrt(near.mean(near.change(upstream), WIDEST)),
            **{f"density ramp {n}": ramp(self._log_density, n) for n in (4, 16, 48)},
            "odds ramp 16": ramp(_log_odds(sheath, 1 - sheath), 16),
            "speed ramp 8": ramp(self._log_speed, 8),
            "density change 2": near.mean(self._unrest(self._log_density, 0.05), 2),
        }

    def _odds(self, one: Floats, other: Floats, radii: tuple[int, ...]) -> Features:
        """Samples that are of neither class have no say in the means."""
        odds = _log_odds(one, other)
        means = self._near.means(odds, [(-n, n) for n in radii], one + other + _FLOOR)
        return {"odds": odds} | {f"odds {n}": mean for n, mean in zip(radii, means, strict=True)}

    def _unrest(self, values: Floats, usual: float) -> Floats:
        return np.asarray(np.log(self._near.change(values) / usual + 0.2))

    @cached_property
    def _regions(self) -> Floats:
        return np.ascontiguousarray(self.probability.T)

    @cached_property
    def _sides(self) -> Floats:
        regions = self._regions
        return np.stack([regions[SW] + regions[IF], regions[MSH], regions[MSP]]).clip(0, 1)

    @cached_property
    def _valid(self) -> Mask:
        return np.asarray(np.isfinite(self._regions[0]))

    @cached_property
    def _near(self) -> Neighbours:
        return Neighbours(self.epoch, self._valid)

    @cached_property
    def _alike(self) -> Alike:
        return Alike(self.epoch, self._entropy, self._valid)

    @cached_property
    def _entropy(self) -> Floats:
        return np.asarray(self.traits[:, 1] - self._log_density)

    @cached_property
    def _inner_entropy(self) -> Floats:
        """That of the thinnest and hottest magnetosphere within half an hour."""
        return self._alike.highest(self._sides[2] > 0.5)

    @cached_property
    def _log_density(self) -> Floats:
        return np.ascontiguousarray(self.traits[:, 0])

    @cached_property
    def _speed(self) -> Floats:
        return np.abs(self.traits[:, 2])

    @cached_property
    def _log_speed(self) -> Floats:
        return np.asarray(np.log(self._speed.clip(50, 3000)))

    @cached_property
    def _fluctuation(self) -> Floats:
        return quantities.fluctuation(self.epoch, self.field)


def _log_odds(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.log((one + _FLOOR) / (other + _FLOOR)))


def _ramp(values: Floats, zero: float, one: float) -> Floats:
    return np.asarray(((values - float(zero)) / float(one - zero)).clip(0, 1))
