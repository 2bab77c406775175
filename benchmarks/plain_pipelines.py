"""The baselines of `classify` and `train`, as a physicist would write them, on default settings.

Each runs in a process of its own, and uses nothing of this project but a model file.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cdflib
import numpy as np

_BURST_RECORDS = 30
# Taken before this project's settings for TensorFlow can get into it.
_ENVIRONMENT = dict(os.environ)


def measure(*arguments, script=__file__, **environment):
    """Run one of the functions below, by name, or another script that writes its figures as JSON.

    Returns the figures, and the seconds of the whole process.
    """
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        command = [sys.executable, "-P", script, result, *map(str, arguments)]
        began = time.perf_counter()
        done = subprocess.run(command, env=_ENVIRONMENT | environment, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return json.loads(result.read_text()), time.perf_counter() - began


def _read(path):
    """(N, phi, theta, energy), with burst records averaged into 4.5 s samples."""
    rate = "brst" if "_brst_" in path else "fast"
    psd = cdflib.CDF(path).varget(f"mms1_dis_dist_{rate}")
    if rate == "fast":
        return psd
    groups = np.split(psd, range(_BURST_RECORDS, len(psd), _BURST_RECORDS))
    return np.stack([group.mean(axis=0) for group in groups])


def _timed(classify, warm_up, paths):
    classify(warm_up)
    began = time.perf_counter()
    probability = np.concatenate([classify(path) for path in paths] or [np.empty((0, 4))])
    return {"seconds": time.perf_counter() - began, "probability": probability.tolist()}


def keras_classify(model, warm_up, *paths):
    import keras

    network = keras.models.load_model(model, compile=False)

    def classify(path):
        psd, cells = _read(path).transpose(0, 3, 2, 1), {"axis": (1, 2, 3), "keepdims": True}
        least = np.where(psd > 0, psd, np.inf).min(**cells)
        level = np.log10(np.where(psd > 0, psd, least))
        level = (level - level.min(**cells)) / np.ptp(level, **cells)
        logits = network.predict(np.roll(level, 16, axis=3)[..., None], verbose=0)
        return keras.ops.softmax(logits).numpy()

    return _timed(classify, warm_up, paths)


def torch_classify(warm_up, *paths):
    """SpacePhyML's normalisation and the sizes of its reduced network, with random weights."""
    import torch
    from torch import nn

    network = nn.Sequential(
        nn.Conv3d(1, 1, (5, 3, 5), stride=(2, 1, 2)),
        nn.MaxPool3d(2),
        nn.Flatten(),
        nn.Linear(343, 128),
        nn.ReLU(),
        nn.Linear(128, 4),
        nn.Softmax(dim=1),
    ).eval()

    def classify(path):
        level = (np.log10(np.clip(_read(path), 1e-28, 1e-17)) + 28) / 11
        values = torch.from_numpy(np.roll(level, 16, axis=1)[:, None])
        with torch.inference_mode():
            return torch.cat([network(batch) for batch in values.split(32)]).numpy()

    return _timed(classify, warm_up, paths)


def keras_fit(model, count):
    import keras

    network = keras.models.load_model(model, compile=False)
    network.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    values = np.random.default_rng(0).random((int(count), *network.input_shape[1:]), np.float32)
    labels = np.arange(len(values)) % 4
    network.fit(values[:64], labels[:64], verbose=0)
    began = time.perf_counter()
    network.fit(values, labels, verbose=0)
    return {"rate": len(values) / (time.perf_counter() - began)}


if __name__ == "__main__":
    _, output, function, *given = sys.argv
    Path(output).write_text(json.dumps(globals()[function](*given)))
