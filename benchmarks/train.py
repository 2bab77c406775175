"""Training: `compact` from a project's labels to convergence, and `paper` beside plain Keras."""

import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import limits
from benchmarks.common import START, archive, fresh_home, report, run
from benchmarks.plain_pipelines import measure
from classifier.evaluation.evaluation import evaluate
from classifier.models.catalogue import choose, open_model
from classifier.models.files import ModelCard
from classifier.models.inputs import RECIPES
from classifier.simulator import balanced_codes
from classifier.training.examples import Examples, one_hot
from classifier.training.label_set import LabelSet
from classifier.training.settings import DEFAULTS
from labeler import utc
from labeler.project.project import Project

SEEDS = range(3)


def convergence(name: str = "month", days: int = 25) -> None:
    """The whole command: reading the samples, loading TensorFlow and every epoch. Medians."""
    data, split = archive(name), START + days * utc.DAY
    with fresh_home() as home:
        Project.create(folder := home / "project", [data]).close()
        run("import", folder, next(data.glob("*.csv")))

        def accuracy(model: Path | str) -> float:
            with Project(folder) as project:
                later = evaluate(project.archive(), LabelSet.of(project), choose(model), split)
            return 100 * later.scores.accuracy

        for start in ("scratch", "bundled"):
            models = [home / f"{start}-{seed}.keras" for seed in SEEDS]
            options = "--from", start, "--stop", utc.iso(split)
            runs = [run("train", folder, "-o", models[n], "--seed", n, *options) for n in SEEDS]
            samples = sum(open_model(models[0]).card.details["training"]["samples"])
            taken, peak = map(statistics.median, zip(*runs, strict=True))
            report(f"`train`, `compact` from {start}, {samples:,} simulated samples", taken, "s")
            report("Its peak memory", peak, "MB")
            right = list(map(accuracy, models))
            others = {"the worst seed": min(right), "the bundled model": accuracy("compact")}
            report("Its accuracy on later simulated days", statistics.median(right), "%", others)


def paper_rate() -> None:
    """Steps alone, on both sides: no start-up, compilation or validation."""
    from classifier.training.fitting import train

    path = open_model("paper").path
    baselines = {
        "plain Keras `fit`": measure("keras_fit", path, 4096)[0]["rate"],
        # TensorFlow turns oneDNN on by itself only on some processors.
        "the same without oneDNN": measure("keras_fit", path, 512, TF_ENABLE_ONEDNN_OPTS="0")[0][
            "rate"
        ],
        "limit of arithmetic": limits.multiply_adds()
        / (2 * limits.FOLDED_CONVOLUTION + 3 * limits.DENSE),
    }
    values = np.random.default_rng(0).random((12_800, *RECIPES["paper"].shape), np.float32)
    examples = Examples(values.astype(np.float16), one_hot(balanced_codes(len(values))))
    validation = Examples(examples.values[:64], examples.targets[:64])
    settings, ticks = replace(DEFAULTS["paper"], epochs=1), []
    with fresh_home() as home:
        given = home / "m.keras", ModelCard("paper", "paper"), examples, validation, settings
        train(*given, on_step=lambda *_: ticks.append(time.perf_counter()))
    rate = settings.batch_size * (len(ticks) - 1) / (ticks[-1] - ticks[0])
    report("Training `paper`", rate, "samples/s", baselines)


def main() -> None:
    convergence()
    paper_rate()


if __name__ == "__main__":
    main()
