"""First weights for the paper's network, from a twin that learns far faster.

The paper's normalisation leaves foreshock ions as a few thousandths on a scale of one, and plain
training needs hours to find them. The twin is the same network with most weights tied together,
and with batch normalisation. Both of those are linear, so it unfolds exactly into the paper's
layers. Its front, up to the pooling, is slow, and learns first. Its head can then learn from
many more examples.
"""

from functools import cache
from itertools import product
from typing import Final

import numpy as np

from classifier.models import networks
from classifier.models.backend import keras
from classifier.models.files import EMBEDDING, LOGITS, Weights
from classifier.models.networks import layers
from classifier.training.examples import Examples
from labeler.arrays import Array, Floats
from labeler.classes import REGIONS
from labeler.ions import SHAPE

_FRONT_BATCH: Final = 256
_HEAD_BATCH: Final = 1024
_LEARNING_RATE: Final = 8e-3
_RINGS: Final = 3
_GAINS: Final = (4.0, 6.0)
"""Of the two convolutions, undone after them: this evens out what a step of fine-tuning does."""

_ONE, _THREE, _FIVE = np.array([0.0, 1, 0]), np.ones(3) / 3, np.ones(5) / 5
_VIEWS: Final = (
    (np.outer(_THREE, _FIVE), np.outer(_THREE, _THREE)),
    (np.outer(_THREE, _FIVE), np.outer(_ONE, _ONE)),
    (np.outer(_ONE, [0, 0, 0.5, 0.5, 0]), np.outer(_ONE, _ONE)),
    (np.outer(_ONE, [0, 0, 1, 0, 0]), np.outer(_ONE, _ONE)),
)
"""What the two kernels may look like on the sky: from a wide, smooth patch to a single cell."""
_ENERGIES: Final = 31
"""The strides never reach the highest channel."""
_PLACES: Final = 12
"""Where the two kernels can sit, along each angle."""


def trained_front(examples: Examples, epochs: int, seed: int) -> networks.Network:
    """From weighted examples whose values are `views`."""
    keras.utils.set_random_seed(seed)
    front = new_front()
    _fit(keras.Sequential([front, new_head()]), examples, epochs, _FRONT_BATCH, seed)
    return front


def trained_head(examples: Examples, epochs: int, seed: int) -> networks.Network:
    """From weighted examples whose values are `features`."""
    keras.utils.set_random_seed(seed)
    head = new_head()
    _fit(head, examples, epochs, _HEAD_BATCH, seed)
    return head


def _fit(network: networks.Network, examples: Examples, epochs: int, size: int, seed: int) -> None:
    assert examples.weights is not None
    rng, steps = np.random.default_rng(seed), len(examples) // size
    rate = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, steps * epochs)
    network.compile(
        keras.optimizers.Muon(rate, weight_decay=0.01, exclude_layers=["rings", LOGITS]),
        keras.losses.CategoricalCrossentropy(from_logits=True),
    )
    for _ in range(epochs):
        for batch in np.resize(rng.permutation(len(examples)), (steps, size)):
            network.train_on_batch(
                examples.values[batch], examples.targets[batch], examples.weights[batch]
            )


def views(values: Array) -> Array:
    """What the twin sees of the recipe's values: (N, energies, places, views)."""
    cells = values[:, :_ENERGIES].astype(np.float32).reshape(-1, len(_viewing()))
    return np.reshape(cells @ _viewing(), (len(values), _ENERGIES, -1, len(_VIEWS)))


def features(front: networks.Network, values: Array) -> Array:
    return np.asarray(front.predict_on_batch(views(values)))


@cache
def _viewing() -> Floats:
    """(cells, places and views): the weight of each cell of the sky in each view at each place."""
    weights = np.zeros((*SHAPE[1:], _PLACES, _PLACES, len(_VIEWS)), np.float32)
    for view, (inner, outer) in enumerate(_VIEWS):
        for theta, phi, i, j in product(range(_PLACES), range(_PLACES), range(3), range(3)):
            cells = np.s_[theta + i : theta + i + 3, 2 * (phi + j) : 2 * (phi + j) + 5]
            weights[*cells, theta, phi, view] += outer[i, j] * inner
    # The four places that are pooled together become neighbours.
    pooled = weights.reshape(-1, _PLACES // 2, 2, _PLACES // 2, 2, len(_VIEWS)).swapaxes(2, 3)
    return pooled.reshape(len(pooled), -1)


def new_front() -> networks.Network:
    values = keras.Input((_ENERGIES, _PLACES**2, len(_VIEWS)))
    x = layers.Conv2D(32, (9, 1), strides=(2, 1), name="energies")(values)
    x = layers.MaxPooling2D((2, 4))(x)
    # The 6 x 6 places on the sky count only as a few sums, at first rings around the Sun.
    rings = layers.EinsumDense("besf,sr->berf", (6, _RINGS, 32), name="rings")
    x = layers.Flatten()(rings(x))
    away = np.abs(np.arange(6) - 2.5).astype(int)
    members = np.eye(_RINGS)[np.maximum.outer(away, away).ravel()]
    rings.set_weights([members / members.sum(axis=0)])
    return keras.Model(values, x)


def new_head() -> networks.Network:
    values = keras.Input((6 * _RINGS * 32,))
    x = layers.BatchNormalization(epsilon=1e-6, momentum=0.98, name="before")(values)
    x = layers.Dense(128, use_bias=False, name="hidden")(x)
    x = layers.BatchNormalization(epsilon=1e-6, momentum=0.98, name="after")(x)
    return keras.Model(values, layers.Dense(len(REGIONS), name=LOGITS)(layers.ReLU()(x)))


def unfolded(front: networks.Network, head: networks.Network) -> Weights:
    """The weights with which the paper's network gives what the twin gives."""
    tied = {layer.name: layer.get_weights() for layer in [*front.layers, *head.layers]}

    def line(name: str) -> tuple[Array, Array]:
        gamma, beta, mean, variance = tied[name]
        slope = gamma / np.sqrt(variance + head.get_layer(name).epsilon)
        return slope, beta - slope * mean

    # For each view, five of the first layer's filters each pick one energy. The rest stay random,
    # and unused until further training finds them work.
    first, first_bias = networks.build("paper").get_layer("conv1").get_weights()
    second = np.zeros((3, 3, 3, 32, 32))
    taps, second_bias = tied["energies"]
    for view, (inner, outer) in enumerate(_VIEWS):
        first[..., 0, 5 * view : 5 * view + 5] = _GAINS[0] * np.einsum(
            "ef,tp->etpf", np.eye(5), inner
        )
        for energy, tap in enumerate(taps[:, 0, view]):
            step = min(energy // 2, 2)
            second[step, :, :, 5 * view + energy - 2 * step] = _GAINS[1] * outer[..., None] * tap

    (before, before_shift), (after, after_shift) = line("before"), line("after")
    (rings,), (hidden,) = tied["rings"], tied["hidden"]
    kernel = (before[:, None] * hidden * after).reshape(6, _RINGS, 32, -1)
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
