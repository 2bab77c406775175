"""The networks. Each ends in a layer named `embedding`, then one Dense layer named `logits`."""

from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any, Final

import numpy as np

from classifier.models import devices
from classifier.models.backend import keras
from classifier.models.files import CLASSES, EMBEDDING, LOGITS, Model
from classifier.models.inputs import RECIPES
from classifier.models.keras2 import KERAS2
from labeler.arrays import Floats
from labeler.errors import LabelerError

layers, ops = keras.layers, keras.ops
Tensor = Any
Network = Any
"""A `keras.Model` from a recipe's values to logits."""

_CPU_BATCH: Final = 2**22, 4096
"""The most input values and samples in a batch: 16 MB. Each call also costs about a millisecond."""
_GPU_BATCH: Final = 2**23, 2048
"""32 MB, or one two-hour file."""


def _paper(x: Tensor) -> Tensor:
    x = layers.Conv3D(32, (5, 3, 5), strides=(2, 1, 2), name="conv1")(x)
    x = layers.Conv3D(32, 3, name="conv2")(x)
    x = layers.Flatten()(layers.MaxPooling3D(2)(x))
    return layers.Dense(128, activation="relu", name=EMBEDDING)(x)


def _compact(x: Tensor) -> Tensor:
    """3D convolutions over the sky, beside 1D ones over its mean, which no odd angles can upset."""
    sky = layers.Conv3D(8, 2, strides=2, activation="relu", name="sky1")(x)
    sky = layers.Conv3D(16, (3, 2, 4), strides=(2, 1, 1), activation="relu", name="sky2")(sky)
    mean = layers.Reshape((-1, 2))(layers.AveragePooling3D((1, *x.shape[2:4]))(x))
    features = layers.Conv1D(32, 5, activation="relu", name="conv1")(mean)
    features = layers.Conv1D(32, 5, strides=2, activation="relu", name="conv2")(features)
    both = layers.Concatenate()([layers.Flatten()(sky), layers.Flatten()(features)])
    return _embedding(both, layers.AveragePooling1D(4)(mean))


def _spectrum(x: Tensor) -> Tensor:
    features = layers.Conv1D(32, 5, activation="relu", name="conv1")(x)
    features = layers.Conv1D(48, 5, strides=2, activation="relu", name="conv2")(features)
    return _embedding(layers.Flatten()(features), layers.AveragePooling1D(2)(x))


def _embedding(features: Tensor, bands: Tensor) -> Tensor:
    """16 learned numbers, and 16 of flux by energy band, which keep what the classes ignore."""
    hidden = layers.Dense(96, activation="relu", name="hidden")(features)
    learned = layers.Dense(16, name="learned")(hidden)
    # The factor gives both halves about the same spread.
    kept = layers.Rescaling(4)(layers.Flatten()(bands))
    return layers.Concatenate(name=EMBEDDING)([learned, kept])


# Weights are matched to layers by name, so every layer that has any needs a name.
_BODIES: Final[dict[str, Callable[[Tensor], Tensor]]] = {
    "paper": _paper,
    "compact": _compact,
    "spectrum": _spectrum,
}


def build(architecture: str, outputs: int = len(CLASSES)) -> Network:
    """A network of standard Keras layers, with fresh weights."""
    values = keras.Input(RECIPES[architecture].shape)
    logits = layers.Dense(outputs, name=LOGITS)(_BODIES[architecture](values))
    return keras.Model(values, logits, name=architecture)


def _published(model: Model) -> Network:
    """The chain of standard layers that `classifier.models.keras2` read and checked."""
    x = values = keras.Input(RECIPES[model.card.recipe].shape)
    for layer in model.card.details["layers"]:
        x = getattr(layers, layer["kind"])(**layer["settings"])(x)
    x = layers.Identity(name=EMBEDDING)(x)
    return keras.Model(values, layers.Dense(len(CLASSES), name=LOGITS)(x))


def load(model: Model) -> Network:
    """Our own network of the model's architecture, with the model's weights."""
    try:
        architecture, outputs = model.card.architecture, len(model.card.classes)
        network = _published(model) if architecture == KERAS2 else build(architecture, outputs)
        for layer in network.layers:
            if layer.weights:
                layer.set_weights(model.weights[layer.name])
    except (KeyError, TypeError, ValueError) as error:
        raise LabelerError(f"{model.path}: its weights do not fit its network: {error}") from error
    return network


class _FoldedConvolutions(keras.Layer):  # type: ignore[misc]
    """Two 3D convolutions with no activation between them, as the one that they amount to.

    For the paper's network that is a 9x5x9 kernel on one channel, and under half the arithmetic.
    The kernel is derived from the two layers' weights on every call, so they train as usual.
    """

    def __init__(self, first: Any, second: Any) -> None:
        super().__init__()
        self.first, self.second = first, second
        inner = np.array(list(product(*map(range, first.kernel_size))))
        outer = np.array(list(product(*map(range, second.kernel_size)))) * first.strides
        offsets = (outer[:, None] + inner).reshape(-1, 3)
        self.size = tuple(int(last) + 1 for last in offsets.max(axis=0))
        self.taps = np.ravel_multi_index(tuple(offsets.T), self.size).astype(np.int32)
        self.built = True

    def call(self, x: Tensor) -> Tensor:
        middle, filters = self.first.filters, self.second.filters
        inner = ops.reshape(self.first.kernel, (-1, middle))
        outer = ops.reshape(self.second.kernel, (-1, middle, filters))
        products = ops.reshape(ops.einsum("im,omf->oif", inner, outer), (-1, filters))
        kernel = ops.segment_sum(products, self.taps, int(np.prod(self.size)))
        bias = ops.einsum("m,omf->f", self.first.bias, outer) + self.second.bias
        kernel = ops.reshape(kernel, (*self.size, 1, filters))
        return self.second.activation(ops.conv(x, kernel, self.first.strides) + bias)


def _foldable(first: Any, second: Any) -> bool:
    return (
        all(
            isinstance(layer, layers.Conv3D) and layer.padding == "valid"
            for layer in (first, second)
        )
        and first.activation is keras.activations.linear
        and first.kernel.shape[3] == 1
        and second.strides == (1, 1, 1)
    )


class _AlongEnergy(keras.Layer):  # type: ignore[misc]
    """A 3D convolution or mean over a small sky, as a 1D one with the sky's cells for channels.

    That is more arithmetic, but a CPU does it in half the time. The kernel is derived as above.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer, self.shape = layer, layer.output.shape[1:]
        size = layer.kernel_size if isinstance(layer, layers.Conv3D) else layer.pool_size
        cells = layer.input.shape[2:4]
        # For each angle: (output cell, tap, input cell), 1 where the tap meets the input cell.
        self.meets = [
            np.eye(count, dtype=np.float32)[np.arange(out)[:, None] * stride + np.arange(taps)]
            for count, out, taps, stride in zip(
                cells, self.shape[1:3], size[1:], layer.strides[1:], strict=True
            )
        ]
        self.built = True

    def call(self, x: Tensor) -> Tensor:
        layer, channels = self.layer, x.shape[-1]
        if is_convolution := isinstance(layer, layers.Conv3D):
            kernel = layer.kernel
        else:
            kernel = ops.ones((*layer.pool_size, 1, 1)) * ops.eye(channels) / prod(layer.pool_size)
        kernel = ops.einsum("eabcf,Tat->etbcTf", kernel, self.meets[0])
        kernel = ops.einsum("etbcTf,Pbp->etpcTPf", kernel, self.meets[1])
        x = ops.reshape(x, (-1, x.shape[1], prod(x.shape[2:])))
        kernel = ops.reshape(kernel, (-1, x.shape[2], prod(self.shape[1:])))
        x = ops.conv(x, kernel, layer.strides[0])
        if is_convolution:
            x = layer.activation(x + ops.tile(layer.bias, prod(self.shape[1:3])))
        return ops.reshape(x, (-1, *self.shape))


def _call_quickly(layer: Any, *inputs: Tensor) -> Tensor:
    over_sky = isinstance(layer, layers.Conv3D | layers.AveragePooling3D)
    return (_AlongEnergy(layer) if over_sky else layer)(*inputs)


def fastest(network: Network) -> tuple[Network, Network]:
    """The network whole and up to its embedding, on the same weights, folded where it can be."""
    _, first, second, *rest, last = network.layers
    if _foldable(first, second):
        values = keras.Input(network.input_shape[1:])
        embedding = _FoldedConvolutions(first, second)(values)
        for layer in rest:
            embedding = layer(embedding)
    else:
        body = keras.Model(network.input, network.get_layer(EMBEDDING).output)
        if network.name == "compact":
            body = keras.models.clone_model(body, None, lambda layer: layer, _call_quickly)
        values, embedding = body.input, body.output
    whole, body = keras.Model(values, last(embedding)), keras.Model(values, embedding)
    if devices.needs_xla_off():
        whole.jit_compile = body.jit_compile = False
    return whole, body


def embed(body: Network, values: Floats) -> Floats:
    """(N, D) embeddings. A GPU compiles again for each shape, so its batches are padded to one."""
    on_gpu, shape = devices.device_in_use().gpu, values.shape[1:]
    most_values, most_samples = _GPU_BATCH if on_gpu else _CPU_BATCH
    step = min(most_values // int(np.prod(shape)), most_samples)
    embedding = np.empty((len(values), body.output_shape[1]), np.float32)
    for first in range(0, len(values), step):
        batch = values[first : first + step]
        count = len(batch)
        if on_gpu and count < step:
            batch = np.concatenate([batch, np.zeros((step - count, *shape), batch.dtype)])
        embedding[first : first + step] = body.predict_on_batch(batch)[:count]
    return embedding
