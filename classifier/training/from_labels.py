"""Training on people's labels: from a timeline's codes, or from a whole project, to a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from classifier.models.catalogue import open_model
from classifier.models.devices import Device, device_in_use
from classifier.models.files import ARCHITECTURES, Model, ModelCard
from classifier.models.inputs import NEWEST_RECIPE, RECIPES
from classifier.prediction.read_inputs import Labelled, closed_up, read_inputs
from classifier.training.examples import Examples
from classifier.training.label_set import LabelSet
from classifier.training.sampling import balanced, held_out
from classifier.training.settings import BUNDLED, SCRATCH, EpochResult, Settings, TrainingRequest
from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import load_timeline
from labeler.arrays import Codes, Epochs
from labeler.classes import (
    DEFAULT_CLASSES,
    REGIONS,
    TOKENS,
    UNLABELLED,
    RegionClass,
    classes_by_code,
    tokens_by_code,
)
from labeler.errors import LabelerError
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.project.reserved_days import is_reserved, reserved_days
from labeler.selection.coverage import nothing_found

FEWEST_PER_CLASS: Final = 20
"""A class with fewer samples, a minute and a half, cannot be both learned and validated."""
_MAX_WEIGHT: Final = 10
"""A rare class's samples count for more in the loss, up to this many common ones."""


@dataclass(frozen=True)
class TrainingPlan:
    """What a run is about to do."""

    architecture: str
    parent: str | None
    settings: Settings
    counts: dict[str, int]
    """Samples by class, those for validation included."""
    validation: int
    stretches: str
    """How the samples for validation were held back."""
    simulated: bool
    device: Device
    notes: list[str]
    measure: str = "agreement with the labels"
    """What the validation figure is. It is never an accuracy, as it steers the training."""

    def __str__(self) -> str:
        counts = ", ".join(f"{token} {count:,}" for token, count in self.counts.items())
        kind = "simulated" if self.simulated else "real"
        lines = [
            f"Training {self.architecture} from "
            + (f"the model '{self.parent}'" if self.parent else "scratch")
            + f" on {sum(self.counts.values()):,} {kind} samples ({counts}).",
            f"{self.validation:,} of them are held back for validation, in {self.stretches}.",
        ]
        return "\n".join([*lines, *self.notes])


def starting_point(start: Model | str | None, project: Project | None = None) -> Model | str | None:
    """Open the model that a name stands for. `SCRATCH` and `BUNDLED` stay as they are."""
    if not isinstance(start, str):
        return start
    return start.lower() if start.lower() in (BUNDLED, SCRATCH) else open_model(start, project)


def project_labels(
    project: Project,
    probe: int | None = None,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    progress: Progress = no_progress,
) -> list[Labelled]:
    """A project's labels in a range, for one spacecraft or all, except on its reserved days."""
    labels = LabelSet.of(project).on_days(reserved_days(project), keep=False)
    archive = labels.ion_files(project.archive().select(probe), start, stop)
    if archive.problems and not archive.files:
        raise nothing_found(archive)
    labelled = []
    for each in archive.probes:
        timeline = load_timeline(archive, each, simulated=project.simulated, progress=progress)
        codes = np.full(len(timeline.samples), UNLABELLED, np.int8)
        part = timeline.samples.within(start, stop)
        codes[part] = labels.at(each, timeline.samples)[0][part]
        codes[is_reserved(project, timeline.samples.epoch)] = UNLABELLED
        labelled.append((timeline, codes))
    return labelled


def train_on_labels(
    path: Path,
    labelled: Sequence[Labelled],
    request: TrainingRequest,
    classes: Sequence[RegionClass] = DEFAULT_CLASSES,
    *,
    progress: Progress = no_progress,
    on_plan: Callable[[TrainingPlan], None] = lambda plan: None,
    on_epoch: Callable[[EpochResult], None] = lambda result: None,
) -> Model:
    """Draw a balanced set from the labels, hold a fifth of it back, and train.

    `path`, a `.keras` file, holds the best model so far from the first epoch on. Raise from a
    callback to stop. Keras loads only once the labels have proved enough.
    """
    architecture, parent = _network_for(request, labelled)
    random = np.random.default_rng(request.seed)
    usable, notes = _usable(labelled, architecture, tokens_by_code(classes))
    epoch = np.concatenate([timeline.samples.epoch for timeline, _ in labelled])
    drawn = balanced(Samples(epoch), usable, request.samples, random)
    held, stretches = held_out(epoch[drawn], usable[drawn], random)
    # With the held samples last, both sets are views of one array.
    order = np.argsort(held, kind="stable")
    recipe = NEWEST_RECIPE[architecture]
    values, valid = read_inputs(labelled, drawn, np.argsort(order), recipe, progress)
    drawn, held = drawn[order][valid], held[order][valid]
    if not valid.all():
        notes.append(f"{np.count_nonzero(~valid):,} empty or damaged samples are left out.")
        values = closed_up(values, valid)
    codes, split = usable[drawn], int(np.count_nonzero(~held))
    if len(np.unique(codes[:split])) < 2 or split == len(codes):
        raise LabelerError("Nearly all of the labelled samples are empty or damaged.")

    present, member, counts = np.unique(codes, return_inverse=True, return_counts=True)
    learned = [classes_by_code(classes)[code] for code in present]
    simulated = labelled[0][0].simulated
    card = _card(architecture, parent, learned, epoch[drawn], simulated)
    columns = np.array([card.classes.index(each.token) for each in learned])
    targets = np.eye(len(card.classes), dtype=np.float32)[columns[member]]
    weights = np.minimum(counts.max() / counts, _MAX_WEIGHT).astype(np.float32)[member]
    notes += _notes_on_unlabelled_regions(learned, parent)
    settings = request.settings(architecture, fine_tuning=parent is not None)

    progress(0, "Loading TensorFlow")
    from classifier.training.fitting import train
    from classifier.training.rehearsal import rehearsal

    by_token = {each.token: int(count) for each, count in zip(learned, counts, strict=True)}
    plan = (by_token, len(codes) - split, stretches, simulated, device_in_use(), notes)
    on_plan(TrainingPlan(architecture, parent.name if parent else None, settings, *plan))
    return train(
        path,
        replace(card, details={"labels": by_token, "validated_on": stretches}),
        Examples(values[:split], targets[:split], weights[:split]),
        Examples(values[split:], targets[split:], weights[split:]),
        settings,
        parent=parent,
        rehearsal=rehearsal(parent, card, by_token, request.seed) if parent else None,
        on_step=lambda done, total: progress(done / total, "Training"),
        on_epoch=on_epoch,
    )


def _network_for(
    request: TrainingRequest, labelled: Sequence[Labelled]
) -> tuple[str, Model | None]:
    start = starting_point(request.start_from) or (SCRATCH if request.paper_recipe else BUNDLED)
    if isinstance(start, Model):
        architecture = start.card.architecture
        if architecture not in ARCHITECTURES:
            raise LabelerError(f"{start.path}: a Keras 2 model can be run, but not trained further")
        if request.architecture not in (None, architecture):
            raise LabelerError(
                f"'{start.name}' is a {architecture} network, and cannot become "
                f"a {request.architecture} one."
            )
        return architecture, start
    dist_files = [timeline.dist_file[codes >= 0] for timeline, codes in labelled]
    in_3d = 2 * sum(np.count_nonzero(each >= 0) for each in dist_files) > sum(map(len, dist_files))
    usual = "paper" if request.paper_recipe else "compact" if in_3d else "spectrum"
    architecture = request.architecture or usual
    return architecture, open_model(architecture) if start == BUNDLED else None


def _usable(
    labelled: Sequence[Labelled], architecture: str, tokens: dict[int, str]
) -> tuple[Codes, list[str]]:
    """All the codes end to end, unlabelled where they cannot be learned from, and why."""
    codes = np.concatenate([np.empty(0, np.int8), *(codes for _, codes in labelled)])
    if not (codes >= 0).any():
        raise LabelerError(
            "There is nothing to learn from: no sample in this range is labelled, other than UNK "
            "and on days reserved for testing."
        )
    notes = []
    if RECIPES[architecture].needs_distributions:
        moments_only = (codes >= 0) & np.concatenate(
            [timeline.dist_file < 0 for timeline, _ in labelled]
        )
        codes[moments_only] = UNLABELLED
        if moments_only.any():
            notes.append(
                f"{moments_only.sum():,} labelled samples have no distribution (dis-dist), "
                f"which '{architecture}' needs; 'spectrum' can learn from them."
            )
    counts = dict(zip(*np.unique(codes[codes >= 0], return_counts=True), strict=True))
    scarce = [code for code, count in counts.items() if count < FEWEST_PER_CLASS]
    if len(counts) - len(scarce) < 2:
        have = ", ".join(f"{tokens[code]} {count:,}" for code, count in counts.items()) or "none"
        need = (
            f"Training needs two classes or more, each with at least {FEWEST_PER_CLASS} labelled "
            f"samples; UNK does not count. The {'other ' if notes else ''}labels have: {have}."
        )
        raise LabelerError(" ".join([*notes, need]))
    codes[np.isin(codes, scarce)] = UNLABELLED
    notes += [
        f"{tokens[code]} is left out: it has {counts[code]} samples, and needs {FEWEST_PER_CLASS}."
        for code in scarce
    ]
    return codes, notes


def _card(
    architecture: str,
    parent: Model | None,
    learned: list[RegionClass],
    epoch: Epochs,
    simulated: bool,
) -> ModelCard:
    base = parent.card if parent else ModelCard(architecture, architecture)
    outputs = dict(zip(base.classes, base.parents, strict=True))
    outputs |= {each.token: each.parent for each in learned}
    days = tuple(map(str, np.unique(utc.days(epoch))))
    return ModelCard(
        architecture,
        NEWEST_RECIPE[architecture],
        tuple(outputs),
        tuple(outputs.values()),
        days=() if simulated else days,
        simulated_days=days if simulated else (),
        simulated=simulated or parent is not None,
        description=f"Trained on {'simulated' if simulated else 'real'} samples "
        f"from {days[0]} to {days[-1]}.",
    )


def _notes_on_unlabelled_regions(learned: list[RegionClass], parent: Model | None) -> list[str]:
    """What becomes of each region that has no labels of its own."""
    notes = []
    for region in sorted({*REGIONS} - {each.code for each in learned}):
        if own := " or ".join(each.token for each in learned if each.parent == region):
            effect = f"the model will call all of that region {own}"
        elif parent:
            effect = f"the model keeps what '{parent.name}' knows of it"
        else:
            effect = "a model trained from scratch will never predict it"
        notes.append(f"It trains on no {TOKENS[region]} sample, so {effect}.")
    return notes
