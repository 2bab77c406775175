"""Whenever a GPU fails, the work ends as it would have on the CPU."""

import os
import subprocess
import sys

import numpy as np
import pytest

from classifier import simulator
from classifier.explanation.saliency import explain
from classifier.models import devices
from classifier.models.catalogue import open_model
from classifier.models.inference import Predictor
from classifier.models.inputs import prepare
from classifier.training import fitting
from classifier.training.examples import Examples
from classifier.training.settings import Settings
from tests import failing_gpu

CODES = simulator.balanced_codes(40)


def test_the_trial_passes_on_a_device_that_works():
    assert devices._trial() == ""


@pytest.mark.parametrize(
    ("trial", "cause"),
    [
        (
            "print('stack\\n{{node}} CUDA_ERROR_INVALID_PTX [Op:Cast]'); exit(1)",
            "CUDA_ERROR_INVALID_PTX.",
        ),
        ("import os; os.write(2, b'Could not load cuDNN'); os._exit(134)", "Could not load cuDNN."),
        ("import os; os._exit(139)", "it crashed."),
        ("import time; time.sleep(60)", "no answer in 1 s."),
    ],
)
def test_a_gpu_that_fails_its_trial_is_never_used(monkeypatch, caplog, trial, cause):
    if "sleep" in trial:
        monkeypatch.setattr(devices, "_TRIAL_SECONDS", 1)
    used = failing_gpu.plug_in(monkeypatch, trial=trial, works_for=100)
    assert Predictor(open_model("spectrum")).predict(simulator.draw_spectra(CODES)).valid.all()
    why = f"The GPU (Test 1000) is not used, because it failed a small test: {cause}"
    assert not used
    assert str(devices.device_in_use()) == f"CPU ({os.cpu_count()} cores). {why}"
    assert caplog.messages == [f"{why} The CPU does the work instead."]


@pytest.mark.parametrize("name", ["spectrum", "compact", "paper"])
def test_a_gpu_gets_one_large_shape_and_predicting_outlives_it(monkeypatch, caplog, name):
    model = open_model(name)
    ions = simulator.draw_distributions(CODES)
    ions = ions if model.needs_distributions else ions.spectra()
    expected = Predictor(model).predict(ions)
    shapes = failing_gpu.plug_in(monkeypatch, works_for=2)
    predictor, inputs = Predictor(model), prepare(model.card.recipe, ions)
    padded = predictor.run(inputs)
    predictor.run(type(inputs)(inputs.values[:1], inputs.valid[:1]))
    assert shapes[0] == shapes[1]
    assert shapes[0][0] >= 512
    assert padded.probability == pytest.approx(expected.probability, abs=1e-5)
    assert not caplog.messages

    for _ in range(2):
        assert np.array_equal(predictor.run(inputs).embedding, expected.embedding)
    (said,) = caplog.messages
    assert f"because it failed: {failing_gpu.CAUSE} The CPU" in said


def test_an_explanation_outlives_the_gpu(monkeypatch):
    model, ions = open_model("spectrum"), simulator.draw_spectra(CODES[:1])
    expected = explain(Predictor(model), ions)
    failing_gpu.plug_in(monkeypatch, works_for=2)
    found = explain(Predictor(model), ions)
    assert devices.device_in_use().failed
    assert (found.token, found.blocks) == (expected.token, expected.blocks)
    assert found.without == pytest.approx(expected.without, abs=1e-5)


def trained(path, **callbacks):
    card = open_model("spectrum").card
    values = prepare(card.recipe, simulator.draw_spectra(CODES)).values
    examples = Examples(values, np.eye(4, dtype=np.float32)[CODES])
    return fitting.train(path, card, examples, examples, Settings(2, 1e-3, 8), **callbacks)


def test_training_starts_again_and_gives_the_cpus_model(monkeypatch, tmp_path):
    expected, epochs = trained(tmp_path / "cpu.keras"), []
    failing_gpu.plug_in(monkeypatch, works_for=40)
    model = trained(tmp_path / "gpu.keras", on_epoch=lambda result: epochs.append(result.number))
    assert epochs == [1, 1, 2]
    for layer in ("conv1", "hidden", "logits"):
        np.testing.assert_equal(model.weights[layer], expected.weights[layer])


def test_an_error_that_is_not_the_gpus_is_not_blamed_on_it(monkeypatch, tmp_path):
    def stop(done, total):
        raise RuntimeError("enough")

    failing_gpu.plug_in(monkeypatch, works_for=100)
    with pytest.raises(RuntimeError, match="enough"):
        trained(tmp_path / "m.keras", on_step=stop)
    assert devices.device_in_use().gpu


def test_classify_and_then_doctor_say_why(run, monkeypatch, simulated_pass, tmp_path):
    program = (
        "import pytest, app.cli, tests.failing_gpu; "
        "tests.failing_gpu.plug_in(pytest.MonkeyPatch()); app.cli.main()"
    )
    command = [
        sys.executable,
        "-c",
        program,
        "classify",
        simulated_pass[0],
        "-o",
        tmp_path / "a.csv",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.count(failing_gpu.CAUSE) == 1
    assert len((tmp_path / "a.csv").read_text().splitlines()) > len(simulated_pass[1].epoch)
    monkeypatch.setattr("app.commands.doctor._ask", lambda program: "not asked")
    assert failing_gpu.CAUSE in run("doctor")[1]
