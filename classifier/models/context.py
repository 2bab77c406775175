"""The second stage of `auto`: four logistic regressions on the ion network's output in context.

Is a sample in the magnetosphere? If not, is it upstream? If so, is it foreshock? And is it mixed?
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Final

import numpy as np

from classifier.models.evidence import Evidence, Features
from labeler.archive.samples import Samples
from labeler.arrays import Floats, Indices, Mask, runs
from labeler.predictions.predictions import INPUT_NAMES
from labeler.predictions.proposals import SHORTEST_VISIT

BIAS: Final = "bias"

_MUCH_WIND: Final = 0.3
"""An upstream fraction of the minutes on one side that no passing error of the network gives."""
_STRONG_FIELD_NT: Final = 20
"""A magnetosphere within minutes of the wind is compressed, and has far more than this."""
_UNCLEAR: Final = 0.25
"""Where the side changes, a probability this near to a half is UNK, lest a drift make crossings."""
_SHORT_VISIT: Final = 12
_MIXED_SHARE: Final = 0.485
"""What each of the two sides gets of a mixed sample: under a half, so that it is UNK."""

Weights = dict[str, dict[str, float]]
"""By question, and then by feature."""


@dataclass(frozen=True)
class ContextStage:
    """The fitted weights. There is a set for each combination of inputs."""

    weights: dict[str, Weights] = field(compare=False)
    """By the name of the inputs, as in `INPUT_NAMES`."""
    days: tuple[str, ...] = ()
    """The UTC days of real data that it was fitted on."""

    @classmethod
    def read(cls, path: Path) -> ContextStage:
        stored = json.loads(path.read_text("utf-8"))
        return cls(stored["weights"], tuple(stored["days"]))

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    @cached_property
    def short_hash(self) -> str:
        return hashlib.sha256(self.as_json().encode()).hexdigest()[:12]

    def probability(self, evidence: Evidence) -> Floats:
        """(N, 4) probabilities of the regions. They have no meaning where there are no ions."""
        features = evidence.features()
        inside, upstream, foreshock, mixed = (
            self._answer(question, features[question], evidence)
            for question in ("magnetosphere", "upstream", "foreshock", "mixed")
        )
        wind, sheath = (1 - inside) * upstream, (1 - inside) * (1 - upstream)
        unclear = (np.abs(inside - 0.5) < _UNCLEAR) & evidence.changes_nearby(inside > 0.5)
        unclear |= (inside > 0.5) & evidence.amid_similar(sheath > 0.5 + _UNCLEAR)
        hot_core = _among_wind(evidence, wind) & (inside > 0.5 - _UNCLEAR)
        inside[hot_core], unclear[hot_core] = 0, False
        sides = np.stack([(1 - inside) * upstream, (1 - inside) * (1 - upstream), inside])
        visits = runs(sides.argmax(axis=0), Samples(evidence.epoch).after_gap)
        unknown = _sparing_visits((mixed > 0.5) | evidence.boundary_layer, *visits)
        unknown |= unclear | hot_core
        at_shock = evidence.nearer_wind & ~unclear | hot_core
        sides[:, unknown] = _as_mixture(sides[:, unknown], at_shock[unknown])
        return np.column_stack([sides[0] * (1 - foreshock), sides[0] * foreshock, *sides[1:]])

    def _answer(self, question: str, features: Features, evidence: Evidence) -> Floats:
        """The probability of yes. A feature that is missing counts as its usual value, zero."""
        log_odds = np.zeros(len(evidence.epoch), np.float32)
        for inputs, name in INPUT_NAMES.items():
            if (rows := evidence.inputs == inputs).any():
                weights = self.weights[name][question]
                total = np.full(len(rows), weights[BIAS], np.float32)
                for feature, values in features.items():
                    if feature in weights:
                        total += weights[feature] * np.where(np.isnan(values), 0, values)
                np.copyto(log_odds, total, where=rows)
        return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def _among_wind(evidence: Evidence, wind: Floats) -> Mask:
    """Where there can be no magnetosphere: in a weak field beside the wind, or else amid wind."""
    both_sides, one_side = (fraction > _MUCH_WIND for fraction in evidence.around(wind))
    strength = evidence.field.strength_nt
    return np.where(np.isnan(strength), both_sides, one_side & (strength < _STRONG_FIELD_NT))


def _sparing_visits(mixed: Mask, first: Indices, stop: Indices) -> Mask:
    """The mixed samples, except in a short visit that would be left with too few clear ones."""
    length, clear = stop - first, np.add.reduceat(~mixed, first, dtype=np.intp)
    spared = (length >= SHORTEST_VISIT) & (length <= _SHORT_VISIT) & (clear <= SHORTEST_VISIT)
    return np.asarray(mixed & ~np.repeat(spared, length))


def _as_mixture(sides: Floats, at_shock: Mask) -> Floats:
    """Nearly even odds for the sheath and its neighbour, still leaning the way that they did."""
    upstream, sheath, inside = sides
    lean = np.where(at_shock, upstream, inside) - sheath
    sheath, other = _MIXED_SHARE - 0.01 * lean, _MIXED_SHARE + 0.01 * lean
    rest = 1 - 2 * _MIXED_SHARE
    return np.stack([np.where(at_shock, other, rest), sheath, np.where(at_shock, rest, other)])
