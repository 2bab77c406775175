"""Keeping what a model knows while it learns from labels that show only part of the world.

Fine-tuned on a day with no foreshock, a network soon stops saying foreshock at all. So simulated
samples of every region are mixed into each batch, with the parent's own answers as their targets.
"""

from collections.abc import Collection
from typing import Final

import numpy as np

from classifier.models.files import Model, ModelCard
from classifier.models.inference import Predictor
from classifier.models.inputs import Inputs, prepare
from classifier.simulator import draw_distributions, draw_spectra
from classifier.training.examples import Examples
from labeler.classes import REGIONS

_LACKING, _LABELLED = 600, 200
"""Samples of a region that the labels lack, and of one that they have."""
_DRAWN_TOGETHER: Final = 200


def rehearsal(parent: Model, card: ModelCard, labelled: Collection[str], seed: int) -> Examples:
    """Examples for `training.train`, given the tokens of the classes that have labels."""
    parents = dict(zip(card.classes, card.parents, strict=True))
    present = {parents[token] for token in labelled}
    counts = [_LABELLED if region in present else _LACKING for region in REGIONS]
    codes = np.repeat(np.array(REGIONS, np.int8), counts)
    draw = draw_distributions if parent.needs_distributions else draw_spectra
    inputs = Inputs.empty(card.recipe, len(codes))
    for first in range(0, len(codes), _DRAWN_TOGETHER):
        rows = slice(first, first + _DRAWN_TOGETHER)
        ions = draw(codes[rows], seed=seed + first)
        prepare(card.recipe, ions, Inputs(inputs.values[rows], inputs.valid[rows]))
    outputs = Predictor(parent).run(inputs)

    # Where the labels divide a region anew, the parent has a say only on the region as a whole.
    divided = {parents[token] for token in labelled if token not in parent.card.classes}
    targets = np.zeros((len(codes), len(card.classes) + len(REGIONS)), np.float32)
    for column, region in enumerate(parent.card.parents):
        targets[:, len(card.classes) + region if region in divided else column] += (
            outputs.probability[:, column]
        )
    return Examples(inputs.values[outputs.valid], targets[outputs.valid])
