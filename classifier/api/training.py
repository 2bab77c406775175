"""Training a model on a project's labels."""

from collections.abc import Callable
from typing import Literal

import pandas as pd

from classifier.api.common import no_progress
from classifier.models.catalogue import keep, starting_point
from classifier.training.from_labels import check_model_output, project_labels, train_on_labels
from classifier.training.settings import EpochResult, TrainingRequest
from labeler.api.problems import warn_of
from labeler.archive.timeline import Progress
from labeler.project.project import Project
from labeler.selection.arguments import PathLike, Time, checked_probe, path_of, span


def train(
    project: PathLike,
    output: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    arch: Literal["compact", "spectrum", "paper"] | None = None,
    start_from: PathLike | None = None,
    paper_recipe: bool = False,
    epochs: int | None = None,
    samples: int = TrainingRequest.samples,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """As the `train` command. Returns each epoch's losses and accuracies.

    `attrs["model"]` is the name under which the project keeps the model.
    """
    path, history, plans = path_of(output), list[EpochResult](), list[object]()
    with Project(path_of(project)) as opened:
        parent = None if start_from is None else starting_point(str(start_from), opened)
        check_model_output(path, parent, overwrite)
        request = TrainingRequest(arch, parent, paper_recipe, epochs, samples, seed)
        labelled = project_labels(opened, checked_probe(probe), *span(start, stop), progress)
        problems = warn_of(p for timeline, _ in labelled for p in timeline.archive.problems)
        watch: dict[str, Callable[..., None]] = {
            "on_plan": plans.append,
            "on_epoch": history.append,
        }
        model = train_on_labels(path, labelled, request, opened.classes, progress=progress, **watch)
        name = keep(opened, model)
    table = pd.DataFrame(history).set_index("number").rename_axis("epoch")
    simulated = labelled[0][0].simulated
    table.attrs.update(model=name, plan=str(plans[0]), simulated=simulated, problems=problems)
    return table
