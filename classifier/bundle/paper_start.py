"""First weights for the paper's network, from a twin that learns far faster.

The paper's normalisation leaves foreshock ions as a few thousandths on a scale of one, and plain
training needs hours to find them. The twin is the same network with most weights tied together,
and with batch normalisation. Both of those are linear, so it unfolds exactly into the paper's
layers.
"""

from typing import Final

import numpy as np

from classifier.models import networks
from classifier.models.backend import keras
from classifier.models.files import EMBEDDING, LOGITS, Weights
from classifier.models.networks import layers
from classifier.training.examples import Examples
from labeler.arrays import Array, Floats, Indices
from labeler.classes import REGIONS

_BATCH: Final = 256
_LEARNING_RATE: Final = 8e-3
_GAINS: Final = (4.0, 6.0)
"""Of the two convolutions, undone after them: this evens out what a step of fine-tuning does."""


def first_weights(examples: Examples, rows: Indices, epochs: int, seed: int) -> Weights:
    """Train the twin on these `rows` of weighted examples, whose values are `views`."""
    assert examples.weights is not None
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    network, steps = twin(), len(rows) // _BATCH
    rate = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, steps * epochs)
    network.compile(
        keras.optimizers.Muon(rate, weight_decay=0.01, exclude_layers=["rings", LOGITS]),
        keras.losses.CategoricalCrossentropy(from_logits=True),
    )
    for _ in range(epochs):
        for batch in np.resize(rng.permutation(rows), (steps, _BATCH)):
            network.train_on_batch(
                examples.values[batch], examples.targets[batch], examples.weights[batch]
            )
    return unfolded(network)


def views(values: Array) -> Array:
    """Wherever the paper's two kernels can sit, the twin sees a smooth patch and its centre."""

    def smoothing(size: int, width: int, stride: int) -> Floats:
        first = stride * (np.arange(12)[:, None, None] + np.arange(3))
        offset = np.arange(size)[:, None] - first
        return np.asarray(((offset >= 0) & (offset < width)).mean(2) / width, np.float32)

    cells = values[:, :31, :, :, 0].astype(np.float32)
    patch = smoothing(16, 3, 1) @ (cells @ smoothing(32, 5, 2).T)
    return np.stack([patch, cells[:, :, 2:14, 4:28:2]], axis=-1, dtype=values.dtype)


def twin() -> networks.Network:
    x = values = keras.Input((31, 12, 12, 2))
    x = layers.Conv3D(32, (9, 1, 1), strides=(2, 1, 1), name="energies")(x)
    x = layers.Reshape((6, 36, 32))(layers.MaxPooling3D(2)(x))
    # The 6 x 6 places on the sky count only as three sums, at first rings around the Sun.
    rings = layers.EinsumDense("besf,sr->berf", (6, 3, 32), name="rings")
    x = layers.Flatten()(rings(x))
    away = np.abs(np.arange(6) - 2.5).astype(int)
    members = np.eye(3)[np.maximum.outer(away, away).ravel()]
    rings.set_weights([members / members.sum(axis=0)])
    x = layers.BatchNormalization(epsilon=1e-6, momentum=0.98, name="before")(x)
    x = layers.Dense(128, use_bias=False, name="hidden")(x)
    x = layers.BatchNormalization(epsilon=1e-6, momentum=0.98, name="after")(x)
    return keras.Model(values, layers.Dense(len(REGIONS), name=LOGITS)(layers.ReLU()(x)))


def unfolded(network: networks.Network) -> Weights:
    """The weights with which the paper's network gives what the twin gives."""
    tied = {layer.name: layer.get_weights() for layer in network.layers}

    def line(name: str) -> tuple[Array, Array]:
        gamma, beta, mean, variance = tied[name]
        slope = gamma / np.sqrt(variance + network.get_layer(name).epsilon)
        return slope, beta - slope * mean

    def shapes(*size: int) -> tuple[Array, Array]:
        centre = np.zeros(size)
        centre[size[0] // 2, size[1] // 2] = 1
        return np.full(size, 1 / centre.size), centre

    # Ten of the first layer's filters each pick one energy of one view. The rest stay random, and
    # unused until further training finds them work.
    first, first_bias = networks.build("paper").get_layer("conv1").get_weights()
    second = np.zeros((3, 3, 3, 32, 32))
    taps, second_bias = tied["energies"]
    for view, (inner, outer) in enumerate(zip(shapes(3, 5), shapes(3, 3), strict=True)):
        first[..., 0, 5 * view : 5 * view + 5] = _GAINS[0] * np.einsum(
            "ef,tp->etpf", np.eye(5), inner
        )
        for energy, tap in enumerate(taps[:, 0, 0, view]):
            step = min(energy // 2, 2)
            second[step, :, :, 5 * view + energy - 2 * step] = _GAINS[1] * outer[..., None] * tap

    (before, before_shift), (after, after_shift) = line("before"), line("after")
    (rings,), (hidden,) = tied["rings"], tied["hidden"]
    kernel = (before[:, None] * hidden * after).reshape(6, 3, 32, -1)
    kernel = np.einsum("sr,erfh->esfh", rings, kernel).reshape(-1, len(after))
    gain = _GAINS[0] * _GAINS[1]
    weights = {
        "conv1": [first, first_bias],
        "conv2": [second, gain * second_bias],
        EMBEDDING: [kernel, gain * (before_shift @ hidden * after + after_shift)],
        LOGITS: [tied[LOGITS][0] / gain, tied[LOGITS][1]],
    }
    return {
        name: [array.astype(np.float32) for array in arrays] for name, arrays in weights.items()
    }
