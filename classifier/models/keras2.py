"""The paper's published models: Keras 2 HDF5 files, read as data and never as code."""

import hashlib
import io
import json
import re
from pathlib import Path
from typing import Any, Final

import h5py
import numpy as np

from classifier.models.files import (
    CLASSES,
    LOGITS,
    Model,
    ModelCard,
    Weights,
    check_size,
    read_arrays,
)
from labeler import utc
from labeler.errors import LabelerError

KERAS2: Final = "keras2"
"""The architecture of such a model. Its card's details hold the layers."""

_WINDOW = ("strides", "padding")
_SETTINGS: Final = {
    "Conv3D": ("filters", "kernel_size", "activation", *_WINDOW),
    "MaxPooling3D": ("pool_size", *_WINDOW),
    "AveragePooling3D": ("pool_size", *_WINDOW),
    "BatchNormalization": ("epsilon", "center", "scale"),
    "Dense": ("units", "activation"),
    "Activation": ("activation",),
    "LeakyReLU": ("negative_slope",),
    "Reshape": ("target_shape",),
    "Flatten": (),
}
"""The layers that may be built, and the settings that are passed on to them."""
_ASSUMED: Final = {
    "data_format": ("channels_last",),
    "dilation_rate": ([1, 1, 1],),
    "groups": (1,),
    "use_bias": (True,),
    "axis": (-1, [-1], [4]),
    "activation": ("linear", "relu", "elu", "selu", "tanh", "sigmoid", "softmax"),
}
"""Settings that change the result, and the values that are supported."""
_INERT: Final = ("InputLayer", "Dropout", "SpatialDropout3D", "GaussianNoise")


def read_keras2(path: Path) -> Model:
    """Read a chain of standard layers that ends in the four regions. Keras is not imported."""
    try:
        check_size(path.stat().st_size)
        content = path.read_bytes()
        with h5py.File(io.BytesIO(content)) as file:
            if "model_config" not in file.attrs:
                raise ValueError("it does not describe a network; weights alone are not enough")
            layers = _layers(json.loads(file.attrs["model_config"])["config"])
            groups = file["model_weights"].items()
            weights = read_arrays(
                {name: [group[n] for n in group.attrs["weight_names"]] for name, group in groups}
            )
        weights[LOGITS] = _pop_last_layer(layers, weights)
    except Exception as error:  # Damaged bytes lead h5py and json to errors of every kind.
        raise LabelerError(f"{path}: not a Keras 2 model that can be run: {error}") from error
    card = ModelCard(KERAS2, "published", days=_days_in(path.name), details={"layers": layers})
    return Model(path.stem, path, hashlib.sha256(content).hexdigest(), card, weights)


def _layers(network: Any) -> list[dict[str, Any]]:
    # Before Keras 2.2.3 a Sequential model was stored as the bare list.
    if isinstance(network, list):
        network = {"layers": network}
    if len(network.get("output_layers", ())) > 1:
        raise ValueError("it has several outputs")
    layers = []
    for layer in network["layers"]:
        kind, config = layer["class_name"], dict(layer["config"])
        if kind in _INERT:
            continue
        if kind not in _SETTINGS:
            raise ValueError(f"it has a {kind} layer, and only standard layers are ever run")
        for key, supported in _ASSUMED.items():
            if key in config and config[key] not in supported:
                raise ValueError(f"a {kind} layer has {key} = {config[key]}")
        config.setdefault("negative_slope", config.get("alpha"))
        settings = {key: config[key] for key in ("name", *_SETTINGS[kind]) if key in config}
        layers.append({"kind": kind, "settings": settings})
    return layers


def _pop_last_layer(layers: list[dict[str, Any]], weights: Weights) -> list[Any]:
    """Take the Dense layer of logits and its softmax off the list, and return its weights."""
    last = layers.pop()
    if last["kind"] == "Activation" and last["settings"]["activation"] == "softmax":
        last = layers.pop()
    settings = last["settings"]
    if settings.get("units") != len(CLASSES) or settings["activation"] not in ("softmax", "linear"):
        raise ValueError(f"it does not end in a softmax over {', '.join(CLASSES)}")
    return weights[settings["name"]]


def _days_in(name: str) -> tuple[str, ...]:
    """The authors name a model after its training month: cnn_dis_201711_verify.h5."""
    found = re.search(r"(?<!\d)(20\d\d)(0[1-9]|1[0-2])(?!\d)", name)
    if not found:
        return ()
    month = np.datetime64(f"{found[1]}-{found[2]}")
    return tuple(map(str, np.arange(month, month + utc.CALENDAR_MONTH, dtype="M8[D]")))
