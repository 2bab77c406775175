"""Classifying from CDF files with an empty cache, beside plain Keras and PyTorch pipelines."""

import sys
from importlib.util import find_spec

import numpy as np

from benchmarks import limits
from benchmarks.common import REAL, START, archive, fresh_home, report, run, seconds
from benchmarks.plain_pipelines import measure
from classifier.models.catalogue import choose, open_model
from classifier.prediction.batch import Batch
from classifier.prediction.results import write_results
from labeler import utc
from labeler.archive.files import Archive, scan

MODELS = ("compact", "paper")


def classified(data: Archive, model: str) -> tuple[float, np.ndarray]:
    """From the files to a CSV in this process: the seconds, and the probabilities."""
    batch = Batch.plan(data, choose(model))
    with fresh_home() as home:
        taken = seconds(lambda: write_results(batch, home / "out.csv"))
        return taken, np.loadtxt(home / "out.csv", delimiter=",", skiprows=1, usecols=range(4, 8))


def throughput(what: str, files: list, with_limits: bool) -> None:
    """Start-up is left out on every side: each first classifies the smallest file, untimed."""
    paths = [str(file.path) for file in files]
    smallest = min(files, key=lambda file: file.path.stat().st_size)
    plain, _ = measure("keras_classify", open_model("paper").path, smallest.path, *paths)
    count = len(plain["probability"])
    baselines = {"plain Keras pipeline": count / plain["seconds"]}
    # TensorFlow turns oneDNN on by itself only on some processors.
    arguments = "keras_classify", open_model("paper").path, smallest.path, *paths[:3]
    slow, _ = measure(*arguments, TF_ENABLE_ONEDNN_OPTS="0")
    baselines["the same without oneDNN"] = len(slow["probability"]) / slow["seconds"]
    if find_spec("torch"):
        torch, _ = measure("torch_classify", smallest.path, *paths)
        baselines["PyTorch, reduced network"] = count / torch["seconds"]
    ceilings = {model: {} for model in MODELS}
    if with_limits:
        work = limits.FOLDED_CONVOLUTION + limits.DENSE
        ceilings["compact"]["limit of inflation"] = limits.inflations(paths)
        ceilings["paper"]["limit of arithmetic"] = limits.multiply_adds() / work
    for model in MODELS:
        classified(Archive((smallest,)), model)
        trials = [classified(Archive(tuple(files)), model) for _ in range(3)]
        rate = count / np.median([taken for taken, _ in trials])
        report(f"`{model}` on {what}", rate, "samples/s", baselines | ceilings[model])
    difference = np.abs(trials[0][1] - plain["probability"]).max()
    report("`paper`: largest difference from the plain network's probabilities", difference, "")


def start_up(file) -> None:
    _, plain = measure("keras_classify", open_model("paper").path, file.path)
    with fresh_home() as home:
        for state in ("empty cache", "cached"):
            taken, _ = run("classify", file.path, "-o", home / "out.csv", "--overwrite")
            report(f"The whole command on one file, {state}", taken, "s", {"plain Keras": plain})


def context_cost(name: str, network: str) -> None:
    """With an empty cache: `auto`, which also reads the field, beside its network alone."""
    taken = {"auto": [], network: []}
    for _ in range(3):
        for model, times in taken.items():
            with fresh_home() as home:
                times.append(
                    run("classify", archive(name), "--model", model, "-o", home / "o.csv")[0]
                )
    auto, alone = map(np.median, taken.values())
    report(f"The whole command, `auto`, {name}", auto, "s", {f"`{network}` alone": alone})


def scaling(name: str, model: str, days: int) -> None:
    for length in (days // 10, days):
        stop = utc.iso(START + length * utc.DAY)
        with fresh_home() as home:
            options = "--model", model, "--stop", stop, "-o", home / "months"
            taken, peak = run("classify", archive(name), *options)
        what = f"The whole command, `{model}`, {length} simulated day{'s' * (length > 1)}"
        report(what, taken, "s")
        report("Its peak memory", peak, "MB")


def main() -> None:
    """`--context` measures only what the second stage costs."""
    context_cost("heavy-day", "compact")
    context_cost("light-month", "spectrum")
    if "--context" in sys.argv:
        return
    heavy = [slot.dist for slot in scan([archive("heavy-day")]).ion_slots]
    burst = [slot.dist for slot in scan([REAL / "archive"]).ion_slots if slot.dist]
    # A child's peak memory is at least its parent's, so these come before TensorFlow loads here.
    scaling("month", "auto", 30)
    scaling("month", "paper", 10)
    scaling("twenty-months", "spectrum", 610)
    start_up((burst or heavy)[0])
    throughput("a simulated day of fast files with `disterr`", heavy, with_limits=True)
    if burst:
        throughput("the real burst file (30 records a sample)", burst, with_limits=False)


if __name__ == "__main__":
    main()
