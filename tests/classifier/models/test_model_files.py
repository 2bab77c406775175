"""Our own model files, the paper's Keras 2 files, and the networks that they become."""

import json
import zipfile

import cdflib
import h5py
import numpy as np
import pytest
from scipy.special import softmax

from classifier.models import files as models
from classifier.models import networks
from classifier.models.backend import keras
from classifier.models.catalogue import choose, open_model
from classifier.models.inference import Predictor
from classifier.models.inputs import prepare
from classifier.prediction.files import predict_files
from classifier.simulator import balanced_codes, draw_distributions, write_pass
from labeler.archive.files import scan
from labeler.errors import LabelerError


def test_the_folded_paper_network_equals_the_plain_one():
    model, ions = open_model("paper"), draw_distributions(balanced_codes(24))
    plain = networks.load(model)
    assert plain.count_params() == 915_492
    expected = softmax(np.asarray(plain(prepare("paper", ions).values)), axis=1)
    assert Predictor(model).predict(ions).probability == pytest.approx(expected, abs=1e-4)


def write_keras2(path, extra_layer=None):
    """The layout of `model.save` in Keras 2. Returns the same network in today's Keras."""
    keras.utils.set_random_seed(1)
    layers = [
        keras.layers.Conv3D(4, (5, 3, 5), strides=(2, 1, 2), name="conv3d"),
        keras.layers.Conv3D(4, 3, name="conv3d_1"),
        keras.layers.MaxPooling3D(2, name="max_pooling3d"),
        keras.layers.Flatten(name="flatten"),
        keras.layers.Dense(8, activation="relu", name="dense"),
        keras.layers.Dropout(0.5, name="dropout"),
        keras.layers.Dense(4, activation="softmax", name="dense_1"),
    ]
    network = keras.Sequential([keras.Input((32, 16, 32, 1)), *layers])
    described = [
        {"class_name": type(layer).__name__, "config": layer.get_config() | {"dtype": "float32"}}
        for layer in layers
    ]
    config = {"name": "sequential", "layers": [*filter(None, [extra_layer]), *described]}
    with h5py.File(path, "w") as file:
        file.attrs["keras_version"] = np.bytes_("2.2.4-tf")
        file.attrs["model_config"] = np.bytes_(
            json.dumps({"class_name": "Sequential", "config": config})
        )
        for layer in layers:
            group = file.create_group(f"model_weights/{layer.name}")
            names = [f"{layer.name}/{weight.name}:0" for weight in layer.weights]
            group.attrs["weight_names"] = np.array(names, "S")
            for name, array in zip(names, layer.get_weights(), strict=True):
                group[name] = array
    return network


def test_a_keras2_model_gets_its_authors_normalisation(tmp_path):
    network = write_keras2(path := tmp_path / "cnn_dis_201711_verify.h5")
    write_pass(tmp_path / "data", minutes=6, products=["dis-dist"])
    [slot], parts = scan([tmp_path / "data"]).ion_slots, []
    predict_files([slot], choose(path), on_file=parts.append)

    # As the reader returns them, with one scale for the whole file and no roll.
    psd = cdflib.CDF(slot.dist.path).varget("mms1_dis_dist_fast").astype(float)
    level = np.log10(np.maximum(psd, psd[psd > 1e-30].min()))
    level = (level - level.min()) / np.ptp(level)
    expected = np.asarray(network(level[..., None]))
    assert np.ptp(expected, axis=0).max() > 0.02
    assert parts[0][2].probability == pytest.approx(expected, abs=1e-4)
    days = open_model(path).card.days
    assert (days[0], days[-1]) == ("2017-11-01", "2017-11-30")


def test_a_keras2_file_with_code_in_it_is_refused(tmp_path):
    write_keras2(tmp_path / "m.h5", {"class_name": "Lambda", "config": {"function": ["AAAA"]}})
    with pytest.raises(LabelerError, match="Lambda layer"):
        open_model(tmp_path / "m.h5")


def altered(path, **members):
    """A copy of a bundled model with some members replaced, or dropped for None."""
    with zipfile.ZipFile(open_model("spectrum").path) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = members.get(name.split(".")[0], old.read(name))
            if content is not None:
                new.writestr(name, content)
    return path


def test_the_network_in_a_keras_file_is_never_read(tmp_path):
    Predictor(open_model(altered(tmp_path / "m.keras", config="not even JSON")))


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"card": None}, "no card"),
        ({"card": '{"architecture": "x", "recipe": "x"}'}, "unknown architecture"),
        ({"card": '{"architecture": "paper", "recipe": "paper", "days": ["soon"]}'}, "soon"),
        ({"card": '{"architecture": "paper", "recipe": "paper"}'}, "do not fit"),
        ({"model": "junk"}, "not a model file"),
    ],
)
def test_damaged_model_files_are_named(tmp_path, members, cause):
    with pytest.raises(LabelerError, match=f"m.keras: .*{cause}"):
        Predictor(open_model(altered(tmp_path / "m.keras", **members)))


def test_files_that_are_no_models_or_too_large(tmp_path, monkeypatch):
    for name in ("empty.keras", "empty.h5"):
        (tmp_path / name).touch()
        with pytest.raises(LabelerError, match=name):
            open_model(tmp_path / name)
    monkeypatch.setattr(models, "MAX_BYTES", 1000)
    with pytest.raises(LabelerError, match="over the limit"):
        open_model("spectrum")
