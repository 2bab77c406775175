"""Training: `compact` from a project's labels to convergence, and `paper` beside plain Keras."""

import time
from dataclasses import replace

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


def convergence(name: str = "month", days: int = 25) -> None:
    """The whole command, cold: reading the samples, loading TensorFlow and every epoch."""
    data, split = archive(name), START + days * utc.DAY
    with fresh_home() as home:
        Project.create(folder := home / "project", [data]).close()
        run("import", folder, next(data.glob("*.csv")))
        for start in ("scratch", "bundled"):
            model = home / f"from-{start}.keras"
            taken, peak = run(
                "train", folder, "-o", model, "--from", start, "--stop", utc.iso(split)
            )
            record = open_model(model).card.details["training"]
            what = f"`train`, `compact` from {start}, {sum(record['samples']):,} simulated samples"
            report(what, taken, "s")
            report("Its peak memory", peak, "MB")
        with Project(folder) as project:
            for model in sorted(home.glob("*.keras")):
                later = evaluate(project.archive(), LabelSet.of(project), choose(model), split)
                what = f"Accuracy of {model.stem} on later simulated days"
                report(what, 100 * later.scores.accuracy, "%")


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
