"""Training on each month and scoring on the other, in steps that outlast a stop."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from classifier.evaluation.evaluation import Evaluation, evaluate
from classifier.models.catalogue import choose
from classifier.models.files import ARCHITECTURES, LOGITS, Model, ModelCard, read_model
from classifier.models.inputs import RECIPES, prepare
from classifier.reproduce.datasets import Labels
from classifier.reproduce.published import PROBE, Month
from classifier.training.examples import Examples, one_hot
from classifier.training.sampling import VALIDATION_FRACTION
from classifier.training.settings import EpochResult, Settings
from labeler import utc
from labeler.archive.files import Archive
from labeler.archive.timeline import Timeline, load_timeline
from labeler.arrays import Codes, Indices
from labeler.classes import REGIONS, UNLABELLED
from labeler.errors import LabelerError, Problem, listed
from labeler.progress import Progress

_NETWORK = "paper"
_FEWEST_DRAWN = 10


@dataclass(frozen=True)
class TrainingSet:
    month: Month
    timeline: Timeline
    found: int
    """How many of the month's labelled samples have a distribution."""
    drawn: Indices
    codes: Codes


@dataclass(frozen=True)
class Outcome:
    """Each sequence has an item for each month."""

    folder: Path
    settings: Settings
    labels: Sequence[Labels]
    sets: Sequence[TrainingSet]
    crossed: Sequence[Evaluation]
    """The model that was trained on a month, on the other month."""
    bundled: dict[Model, Sequence[Evaluation]]

    @property
    def simulated(self) -> bool:
        return self.labels[0].simulated

    @property
    def problems(self) -> list[Problem]:
        read = [problem for each in self.sets for problem in each.timeline.archive.problems]
        return read + [problem for each in self.crossed for problem in each.problems]


def run_experiment(
    folder: Path,
    labels: Sequence[Labels],
    archive: Archive,
    settings: Settings,
    *,
    progress: Progress,
    on_epoch: Callable[[Month, EpochResult], None],
) -> Outcome:
    """Models go into a folder under `folder` that is named for these data and settings."""
    sets = [_training_set(each, archive, settings.seed, progress) for each in labels]
    digest = hashlib.sha256(repr(settings).encode())
    for each in sets:
        digest.update(repr([file.path.name for file in each.timeline.dist_files]).encode())
        digest.update(each.timeline.samples.epoch[each.drawn].tobytes() + each.codes.tobytes())
    folder /= f"{'simulated-' if labels[0].simulated else ''}run-{digest.hexdigest()[:8]}"
    paths = [folder / f"trained-on-{each.month.name}.keras" for each in sets]
    for each, path in zip(sets, paths, strict=True):
        if not path.exists():
            _train(path, each, settings, progress, on_epoch)

    def scored(model: str | Path, on: Labels) -> Evaluation:
        return evaluate(
            archive, on.intervals, choose(model), simulated=on.simulated, progress=progress
        )

    crossed = [scored(path, other) for path, other in zip(paths, labels[::-1], strict=True)]
    bundled: dict[Model, Sequence[Evaluation]] = {
        choose(name).for_distributions: [scored(name, each) for each in labels]
        for name in ARCHITECTURES
    }
    return Outcome(folder, settings, labels, sets, crossed, bundled)


def _training_set(labels: Labels, archive: Archive, seed: int, progress: Progress) -> TrainingSet:
    intervals, month = labels.intervals, labels.month
    files = intervals.ion_files(archive)
    timeline = load_timeline(files, PROBE, simulated=labels.simulated, progress=progress)
    codes, _ = intervals.at(PROBE, timeline.samples)
    labelled = np.flatnonzero(codes != UNLABELLED)
    if np.isin(codes, REGIONS).any():
        drawn = labelled[month.draw(codes[labelled], np.random.default_rng(seed))]
        if len(drawn) >= _FEWEST_DRAWN:
            return TrainingSet(month, timeline, len(labelled), drawn, codes[drawn])
    causes = listed(timeline.archive.problems)
    raise LabelerError(
        f"only {len(labelled):,} labelled samples of {month.name} have distributions here, "
        f"which is too few to train on{causes}"
    )


def _examples(chosen: TrainingSet, seed: int, progress: Progress) -> tuple[Examples, Examples]:
    """As in the paper, a random fifth is for validation. The test is the other month."""
    place = np.random.default_rng(seed).permutation(len(chosen.drawn))
    values = np.zeros((len(place), *RECIPES[_NETWORK].shape), np.float16)
    targets, weights = np.zeros((len(place), len(REGIONS)), np.float32), np.zeros(len(place), "f4")
    targets[place], done = one_hot(chosen.codes), 0
    for indices, ions in chosen.timeline.distributions(chosen.drawn):
        inputs, rows = prepare(_NETWORK, ions), place[done : (done := done + len(indices))]
        values[rows[inputs.valid]], weights[rows] = inputs.values[inputs.valid], inputs.valid
        progress(done / len(place), f"Reading the training set of {chosen.month.name}")
    held = round(VALIDATION_FRACTION * len(place))
    training, validation = (
        Examples(values[part], targets[part], weights[part])
        for part in (slice(held, None), slice(held))
    )
    return training, validation


def _train(
    path: Path,
    chosen: TrainingSet,
    settings: Settings,
    progress: Progress,
    on_epoch: Callable[[Month, EpochResult], None],
) -> None:
    """The best epoch so far is always on disk, and a stopped run goes on from it."""
    unfinished, month = path.with_suffix(".unfinished.keras"), chosen.month
    parent, done = _checkpoint(unfinished) if unfinished.exists() else (None, 0)
    if done < settings.epochs:
        examples = _examples(chosen, settings.seed, progress)
        progress(0, "Loading TensorFlow")
        from classifier.training.fitting import train

        train(
            unfinished,
            replace(_card(chosen), details={"epochs_before": done}),
            *examples,
            replace(settings, epochs=settings.epochs - done, seed=settings.seed + done),
            parent=parent,
            on_step=lambda step, steps: progress(step / steps, f"Training on {month.name}"),
            on_epoch=lambda result: on_epoch(month, replace(result, number=done + result.number)),
        )
    unfinished.replace(path)


def _checkpoint(path: Path) -> tuple[Model, int]:
    """The network as training left it, before it was calibrated, and its epoch."""
    model = read_model(path)
    record = model.card.details["training"]
    last = [array * record["temperature"] for array in model.last_layer]
    done = model.card.details["epochs_before"] + record["best_epoch"]["number"]
    return replace(model, weights=model.weights | {LOGITS: last}), done


def _card(chosen: TrainingSet) -> ModelCard:
    days = tuple(map(str, np.unique(utc.days(chosen.timeline.samples.epoch[chosen.drawn]))))
    simulated = chosen.timeline.simulated
    kind = "simulated samples" if simulated else "samples labelled by Olshevsky et al. (2021)"
    return ModelCard(
        _NETWORK,
        _NETWORK,
        days=() if simulated else days,
        simulated_days=days if simulated else (),
        simulated=simulated,
        description=f"The paper's network, trained from scratch on {kind}, of {chosen.month.name}.",
    )
