"""A model at work on samples in memory."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from classifier.models import devices, networks
from classifier.models.files import Model
from classifier.models.inputs import Inputs, Ions, prepare
from labeler.arrays import Floats, Mask


@dataclass(frozen=True)
class Outputs:
    """What a model says of N samples. One that is not valid has even odds, and zeros otherwise."""

    probability: Floats
    """(N, K) for each of the card's classes."""
    embedding: Floats
    """(N, D)"""
    novelty: Floats
    """(N,) Above 1, a sample is further from the training data than 99.9% of those were."""
    valid: Mask


class Predictor:
    """A loaded network. It classifies each sample on its own."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._bodies: dict[str, networks.Network] = {}
        devices.run(self._body)

    def _body(self) -> networks.Network:
        """The network up to its embedding, loaded once for the device in use."""
        device = devices.device_in_use().name
        if device not in self._bodies:
            _, self._bodies[device] = networks.fastest(networks.load(self.model))
        return self._bodies[device]

    def predict(self, ions: Ions) -> Outputs:
        return self.run(prepare(self.model.card.recipe, ions))

    def run(self, inputs: Inputs) -> Outputs:
        """Like `predict`, for samples that already went through the model's recipe."""
        embedding = devices.run(lambda: networks.embed(self._body(), inputs.values))
        valid = inputs.valid & np.isfinite(embedding).all(axis=1)
        embedding[~valid] = 0
        kernel, bias = self.model.last_layer
        probability = softmax(np.einsum("nd,dc->nc", embedding, kernel) + bias, axis=1)
        probability[~valid] = 1 / len(bias)
        statistics = self.model.novelty
        novelty = statistics.score(embedding) if statistics else np.zeros(len(valid), np.float32)
        return Outputs(probability, embedding, novelty * valid, valid)
