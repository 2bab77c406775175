"""Training on a project's labels, for the window, the `train` command and Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from classifier.models.catalogue import keep_trained
from classifier.models.files import Model, read_model
from classifier.prediction.read_inputs import Labelled
from classifier.training.from_labels import (
    TrainingPlan,
    project_labels,
    starting_point,
    train_on_labels,
)
from classifier.training.settings import EpochResult, TrainingRequest
from labeler import utc
from labeler.errors import LabelerError, Problem
from labeler.output import check_output
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.project.reserved_days import reserved_days
from labeler.words import counted


@dataclass(frozen=True)
class TrainingResult:
    """A run that finished at least one epoch, and so has written a model file."""

    plan: TrainingPlan
    epochs: list[EpochResult]
    problems: list[Problem]
    interrupted: bool
    """Whether Ctrl+C ended it."""
    message: str
    """Where the model is now."""
    name: str | None = None
    """The model's name in the project, if the project keeps it."""


def train(
    folder: Path,
    output: Path,
    request: TrainingRequest,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    *,
    probe: int | None = None,
    overwrite: bool = False,
    keep: bool = True,
    shown_only: bool = False,
    progress: Progress = no_progress,
    on_plan: Callable[[TrainingPlan], None] = lambda plan: None,
    on_epoch: Callable[[EpochResult], None] = lambda result: None,
    on_problem: Callable[[Problem], None] = lambda problem: None,
) -> TrainingResult:
    """Train on the labels of [start, stop), write the model to `output`, and keep a copy.

    The project is locked only while it takes the copy, so people can label during a long run.
    The window holds that lock itself, so it passes `keep=False` and calls `keep_trained`.
    """
    with Project(folder, shown_only=shown_only) as project:
        request = replace(request, start_from=starting_point(request.start_from, project))
        _check_output(output, request.start_from, overwrite)
        labelled = project_labels(project, probe, start, stop, progress)
        classes, reserved = project.classes, len(reserved_days(project))
        from_model = any(_has_model_labels(project, each) for each in labelled)
    problems = [problem for timeline, _ in labelled for problem in timeline.archive.problems]
    for problem in problems:
        on_problem(problem)
    plans, epochs, interrupted = list[TrainingPlan](), list[EpochResult](), False

    def record_plan(plan: TrainingPlan) -> None:
        if reserved:
            plan.notes.append(
                f"It uses no label of the {counted(reserved, 'day')} reserved for testing."
            )
        if from_model:
            plan.notes.append(
                "Labels were accepted from a model, so the validation figure is agreement with "
                "that earlier model. It is no accuracy."
            )
            plan = replace(plan, measure="agreement with the earlier model")
        plans.append(plan)
        on_plan(plan)

    def record_epoch(result: EpochResult) -> None:
        epochs[result.number - 1 :] = [result]  # If a GPU fails, the run starts again.
        on_epoch(result)

    try:
        train_on_labels(
            output,
            labelled,
            request,
            classes,
            progress=progress,
            on_plan=record_plan,
            on_epoch=record_epoch,
        )
    except KeyboardInterrupt:
        if not epochs:
            raise
        interrupted = True
    model = read_model(output)
    message = f"Wrote epoch {model.card.details['training']['best_epoch']['number']} to {output}."
    result = TrainingResult(plans[0], epochs, problems, interrupted, message)
    return _kept(result, folder, model) if keep else result


def _has_model_labels(project: Project, labelled: Labelled) -> bool:
    timeline, codes = labelled
    _, numbers = project.labels.at(timeline.probe, timeline.samples.centre[:])
    return any(project.labels.provenance[n].from_a_model for n in np.unique(numbers[codes >= 0]))


def _kept(result: TrainingResult, folder: Path, model: Model) -> TrainingResult:
    try:
        with Project(folder, edit=True) as project:
            name, renamed = keep_trained(project, model)
    except LabelerError as error:
        advice = (
            f"The project does not keep a copy: {error}.\n"
            "To use the model, give its file as the model, or choose "
            "Model > Add a model file in the window."
        )
        return replace(result, message=f"{result.message} {advice}")
    message = f"{result.message} The project keeps it as '{name}'."
    if renamed:
        message += f" The earlier model of that name is now '{renamed}'."
    return replace(result, message=message, name=name)


def _check_output(path: Path, parent: Model | str | None, overwrite: bool) -> None:
    if path.suffix.lower() != ".keras":
        raise LabelerError(f"{path}: the name of a model file ends in .keras")
    check_output(path, overwrite)
    if isinstance(parent, Model) and path.exists() and path.samefile(parent.path):
        raise LabelerError(f"{path} is the model to start from; choose another name")
