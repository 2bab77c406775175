"""Classifying from CDF files with an empty cache, beside plain Keras and PyTorch pipelines."""

import argparse
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks import limits
from benchmarks.common import REAL, START, archive, fresh_home, report, run
from benchmarks.plain_pipelines import measure
from classifier.models.catalogue import open_model
from labeler import utc
from labeler.archive.files import scan

HERE = Path(__file__).parents[1]
ROUNDS = 3


def rate(figures: dict) -> float:
    return len(figures["probability"]) / figures["seconds"]


def medians(rounds: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.median([each[name] for each in rounds])) for name in rounds[0]}


def command(model: str, paths: list[Path], repeats: int, version: Path = HERE) -> dict:
    """From the files to a CSV, with start-up left out."""
    script = HERE / "benchmarks" / "warm_command.py"
    return measure(repeats, model, *paths, script=script, PYTHONPATH=str(version))[0]


def plain_rates(paths: list[Path]) -> tuple[dict[str, float], dict]:
    """With the paper's network. Each first classifies the smallest file, untimed."""
    smallest = min(paths, key=lambda path: path.stat().st_size)
    arguments = "keras_classify", open_model("paper").path, smallest, *paths
    # TensorFlow turns oneDNN on by itself only on some processors.
    plain, slow = (measure(*arguments, TF_ENABLE_ONEDNN_OPTS=on)[0] for on in "10")
    return {"plain Keras with oneDNN": rate(plain), "without oneDNN": rate(slow)}, plain


def day(against: Path | None) -> None:
    """The paper's network is slow, so it gets two of the day's files, on every side."""
    paths = [slot.dist.path for slot in scan([archive("heavy-day")]).ion_slots]
    some = paths[2:4]

    versions = {"this": HERE, **({"the other version": against} if against else {})}
    # The sides take turns, because a shared machine changes its speed from minute to minute.
    compact_rounds, paper_rounds = [], []
    for _ in range(3 * ROUNDS):
        compact_rounds.append(
            {n: rate(command("compact", paths, 5, v)) for n, v in versions.items()}
        )
    for _ in range(ROUNDS):
        ours, (rates, plain) = command("paper", some, 3), plain_rates(some)
        paper_rounds.append({"this": rate(ours)} | rates)
    other_compact, baselines = medians(compact_rounds), medians(paper_rounds)
    compact, paper = other_compact.pop("this"), baselines.pop("this")
    inflation, network = limits.inflations(list(map(str, paths))), limits.network("compact")
    ceilings = {
        "inflation alone": inflation,
        "the network alone": network,
        "limit of those two": 1 / (1 / inflation + 1 / network),
    }
    what = "`compact`, a simulated day of fast distributions"
    report(what, compact, "samples/s", other_compact | ceilings)
    what = "The same, beside the paper's larger network on two of its files"
    report(what, compact, "samples/s", baselines)
    if find_spec("torch"):
        torch = {"plain PyTorch": rate(measure("torch_classify", some[0], *paths)[0])}
        report("The same, beside SpacePhyML's reduced network", compact, "samples/s", torch)
    work = limits.FOLDED_CONVOLUTION + limits.DENSE
    ceiling = {"limit of arithmetic": limits.multiply_adds() / work}
    what = "`paper`, two files of that day, with the same network on every side"
    report(what, paper, "samples/s", baselines | ceiling)
    difference = np.abs(np.subtract(ours["probability"], plain["probability"])).max()
    report("Its largest difference from plain Keras's probabilities", difference, "")


def burst(paths: list[Path]) -> None:
    baselines, _ = plain_rates(paths)
    what = "`paper`, the real burst file (30 records a sample)"
    report(what, rate(command("paper", paths, 5)), "samples/s", baselines)


def start_up(path: Path) -> None:
    _, plain = measure("keras_classify", open_model("paper").path, path)
    with fresh_home() as home:
        for state in ("empty cache", "cached"):
            taken, _ = run("classify", path, "-o", home / "out.csv", "--overwrite")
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
    parser = argparse.ArgumentParser(description=__doc__)
    parts = "day", "context", "long", "burst"
    parser.add_argument("part", nargs="?", choices=parts, help="All of them, if none is named.")
    parser.add_argument("--against", type=Path, help="A clone of another version, for `day`.")
    asked = parser.parse_args()
    chosen = [asked.part] if asked.part else parts
    # A child's peak memory is at least its parent's, so these come before TensorFlow loads here.
    if "long" in chosen:
        scaling("month", "auto", 30)
        scaling("month", "paper", 10)
        scaling("twenty-months", "spectrum", 610)
    if "context" in chosen:
        context_cost("heavy-day", "compact")
        context_cost("light-month", "spectrum")
    real = [slot.dist.path for slot in scan([REAL / "archive"]).ion_slots if slot.dist]
    if "burst" in chosen and real:
        start_up(real[0])
        burst(real)
    if "day" in chosen:
        day(asked.against)


if __name__ == "__main__":
    main()
