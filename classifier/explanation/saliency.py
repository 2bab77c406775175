"""Which ions drove a prediction, found by taking them away and asking the model again.

It works on the measurement, not on the network's input, so it serves every recipe and backend.
"""

from dataclasses import asdict, dataclass
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from classifier.models.inputs import RECIPES, Inputs, Ions, prepare
from labeler.arrays import Array, Floats
from labeler.ions import CHANNELS, SHAPE, Distributions, Spectra

if TYPE_CHECKING:
    from classifier.models.inference import Predictor

Block = tuple[int, int, int, int, int, int]
"""First and past-the-end energy channel, polar bin and azimuth bin. Azimuths may be negative."""

# The solar wind's beam, at polar bins 7 and 8 and azimuth bins 31 and 0, lies inside one patch.
_BANDS: Final = tuple(pairwise((*range(0, CHANNELS - 2, 3), CHANNELS)))
_POLAR: Final = tuple(pairwise((0, 6, 10, 16)))
_AZIMUTH: Final = tuple(pairwise(range(-14, 19, 4)))
SKY_BLOCKS: Final[tuple[Block, ...]] = tuple(
    (*band, *polar, *azimuth) for band, polar, azimuth in product(_BANDS, _POLAR, _AZIMUTH)
)
SPECTRUM_BLOCKS: Final[tuple[Block, ...]] = tuple(
    (first, first + 2, 0, SHAPE[1], -16, 16) for first in range(0, CHANNELS, 2)
)
_LEAST_WEIGHT: Final = 0.25
"""A round takes the blocks that matter at least this much, as a fraction of what its first does."""
_ROUNDS: Final = 5
_CONTROLS: Final = 8
_AT_ONCE: Final = 64


@dataclass(frozen=True)
class Explanation:
    token: str
    """The likeliest class."""
    probability: float
    blocks: list[Block]
    """Those that speak for it, the most important first."""
    without: float
    """The probability with all those blocks emptied."""
    without_others: float
    """The same with as many other blocks emptied: the mean of several random draws."""
    instead: str
    """The likeliest class without the blocks."""


def explain(predictor: Predictor, ions: Ions) -> Explanation | None:
    """For one sample; None if it has no valid data."""
    if isinstance(ions, Distributions) and not predictor.model.needs_distributions:
        ions = ions.spectra()
    if not prepare(predictor.model.card.recipe, ions).valid[0]:
        return None
    whole = logits_without(predictor, ions, [[]])
    predicted, classes = int(whole.argmax()), predictor.model.card.classes
    named = _most_important(predictor, ions, predicted)
    rest, random = [b for b in blocks_with_ions(ions) if b not in named], np.random.default_rng(0)
    others = (random.permutation(len(rest))[: len(named)] for _ in range(_CONTROLS))
    logits = logits_without(predictor, ions, [named, *([rest[i] for i in o] for o in others)])
    chance = 1 / (1 + np.exp(-log_odds(np.vstack([whole, logits]), predicted).clip(-50, 50)))
    return Explanation(
        classes[predicted],
        float(chance[0]),
        named,
        float(chance[1]),
        float(chance[2:].mean()),
        classes[int(logits[0].argmax())],
    )


def _most_important(predictor: Predictor, ions: Ions, predicted: int) -> list[Block]:
    """Remove blocks in rounds until the prediction changes, as some matter only once others go.

    At most a third go, so that the control has a choice.
    """
    rest = blocks_with_ions(ions)
    named: list[Block] = []
    most = max(len(rest) // 3, 1)
    for _ in range(_ROUNDS):
        left = emptied(ions, [named])
        odds = log_odds(logits_without(predictor, left, [[], *([b] for b in rest)]), predicted)
        weights = odds[0] - odds[1:]
        important = int((weights > _LEAST_WEIGHT * weights.max(initial=0)).sum())
        named += [rest[i] for i in np.argsort(-weights)[: min(important, most - len(named))]]
        rest = [block for block in rest if block not in named]
        fallen = logits_without(predictor, ions, [named])
        if not important or len(named) == most or fallen.argmax() != predicted:
            break
    return named


def cells_of(ions: Ions) -> Floats:
    """(N, energy, theta, phi), a view; a spectrum has one direction."""
    return ions.psd if isinstance(ions, Distributions) else ions.flux[:, :, None, None]


def _index(block: Block, cells: Floats) -> tuple[slice, slice, Array]:
    return slice(*block[:2]), slice(*block[2:4]), np.arange(*block[4:]) % cells.shape[-1]


def blocks_with_ions(ions: Ions) -> list[Block]:
    cells, blocks = cells_of(ions)[0], SPECTRUM_BLOCKS if isinstance(ions, Spectra) else SKY_BLOCKS
    return [block for block in blocks if (cells[_index(block, cells)] > 0).any()]


def emptied(ions: Ions, trials: list[list[Block]]) -> Ions:
    """A copy of one sample for each trial, without the ions in that trial's blocks."""
    fields: dict[str, Any] = {
        name: values if name == "theta_deg" else np.nan_to_num(values).repeat(len(trials), 0)
        for name, values in asdict(ions).items()
    }
    copies = type(ions)(**fields)
    for cells, blocks in zip(cells_of(copies), trials, strict=True):
        for block in blocks:
            cells[_index(block, cells)] = 0
    return copies


def logits_without(predictor: Predictor, ions: Ions, trials: list[list[Block]]) -> Array:
    """(trials, classes) logits of the `emptied` sample."""
    kernel, bias = predictor.model.last_layer
    logits = []
    for first in range(0, len(trials), _AT_ONCE):
        # `prepare` would turn away a spectrum full of holes, as no instrument makes one.
        transform = RECIPES[predictor.model.card.recipe].transform
        values = transform(emptied(ions, trials[first : first + _AT_ONCE]))
        outputs = predictor.run(Inputs(values, np.ones(len(values), bool)))
        logits.append(outputs.embedding @ kernel + bias)
    return np.concatenate(logits)


def log_odds(logits: Array, predicted: int) -> Array:
    """Unlike a probability, they still move when the model is sure."""
    others = np.logaddexp.reduce(np.delete(logits, predicted, axis=1), axis=1)
    return np.asarray(logits[:, predicted] - others)
