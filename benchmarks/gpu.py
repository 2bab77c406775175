"""Predicting and training on a GPU, beside the same backend on the same machine's CPU.

Choose the backend with KERAS_BACKEND. Without a GPU there is nothing to compare.
"""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context

import numpy as np

from benchmarks.common import fresh_home, report, seconds
from classifier import simulator
from classifier.models import devices
from classifier.models.catalogue import open_model
from classifier.models.files import ARCHITECTURES
from classifier.models.inputs import prepare
from classifier.training.examples import Examples, one_hot
from classifier.training.settings import FINE_TUNING
from labeler.arrays import Floats

_FILE_SAMPLES = 1600


@dataclass(frozen=True)
class Timing:
    predicting: float
    training: float
    """Samples a second, without start-up, compilation or reading."""
    probability: Floats


def time_networks(hide_gpu: bool) -> tuple[devices.Device, dict[str, Timing]]:
    if hide_gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    device = devices.device_in_use()
    if not (device.gpu or hide_gpu):
        return device, {}
    return device, {name: time_network(name) for name in ARCHITECTURES}


def time_network(name: str) -> Timing:
    from classifier.models.inference import Predictor
    from classifier.training.fitting import train

    model, codes = open_model(name), simulator.balanced_codes(_FILE_SAMPLES)
    inputs = prepare(model.card.recipe, simulator.draw_distributions(codes))
    predictor = Predictor(model)
    probability = predictor.run(inputs).probability
    predicting = len(codes) / seconds(lambda: predictor.run(inputs), 5)

    examples = Examples(inputs.values.astype(np.float16), one_hot(codes))
    settings, ticks = replace(FINE_TUNING[name], epochs=1), []
    with fresh_home() as home:
        given = home / "model.keras", model.card, examples, examples, settings
        train(*given, parent=model, on_step=lambda *_: ticks.append(time.perf_counter()))
    return Timing(predicting, settings.batch_size / float(np.median(np.diff(ticks))), probability)


def main() -> None:
    # A process for each device, as a backend chooses its device once.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        gpu, on_gpu = process.submit(time_networks, False).result()
        if not on_gpu:
            print(f"| No GPU is in use | {gpu} | |")
            return
        cpu, on_cpu = process.submit(time_networks, True).result()
    for name, fast in on_gpu.items():
        slow, what = on_cpu[name], f"`{name}` on the {gpu.name}"
        report(f"Predicting with {what}", fast.predicting, "samples/s", {cpu.name: slow.predicting})
        report(f"Training {what}", fast.training, "samples/s", {cpu.name: slow.training})
        difference = float(np.abs(fast.probability - slow.probability).max())
        report("Its largest difference from the CPU's probabilities", 1e6 * difference, "ppm")


if __name__ == "__main__":
    main()
