"""Training a model on a project's labels."""

import warnings
from typing import Literal

import pandas as pd

from classifier.api.common import model_name
from classifier.training.settings import TrainingRequest
from classifier.workflows import training
from labeler.api.problems import warn_of
from labeler.progress import Progress, no_progress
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
    """Train a model on a project's labels, as the `train` command does.

    Parameters
    ----------
    project : path
        The project whose labels are learned. It keeps a copy of the model under the file's name.
    output : path
        The ``.keras`` file to write. It holds the best epoch so far.
    start, stop : str or datetime, optional
        The range in UTC, without `stop` itself. By default, all times.
    probe : int, optional
        The spacecraft, 1 to 4. By default, all of them.
    arch : {"compact", "spectrum", "paper"}, optional
        The network. By default "compact", or "spectrum" where most samples lack distributions.
    start_from : str or path, optional
        ``"bundled"`` (the default), ``"scratch"``, or a model's name or file.
    paper_recipe : bool
        Train the paper's network from scratch, with Adam at 1e-6 for 500 epochs.
    epochs : int, optional
        The most passes over the samples. The default depends on the network.
    samples : int
        About how many samples to draw at most, from 200 to 200,000.
    seed : int
        On one machine's CPU, the same labels and seed give the same weights.
    overwrite : bool
        Replace `output` if it exists.
    progress : callable, optional
        Called with the fraction that is done (0 to 1) and the name of the current step.

    Returns
    -------
    pandas.DataFrame
        A row for each epoch: ``loss``, ``accuracy`` (0 to 1), ``validation_loss``,
        ``validation_accuracy`` and ``best``. ``attrs`` has ``plan``, ``simulated``, ``problems``
        and ``model``, which other functions take as `model`. That is its name in the project, or
        its file, with a warning, if the project is read-only or is being edited elsewhere.
    """
    path = path_of(output)
    request = TrainingRequest(arch, model_name(start_from), paper_recipe, epochs, samples, seed)
    result = training.train(
        path_of(project),
        path,
        request,
        *span(start, stop),
        probe=checked_probe(probe),
        overwrite=overwrite,
        progress=progress,
    )
    if not result.name:
        warnings.warn(result.message, stacklevel=2)
    if result.interrupted:
        raise KeyboardInterrupt
    table = pd.DataFrame(result.epochs).set_index("number").rename_axis("epoch")
    table.attrs.update(
        model=result.name or str(path.absolute()),
        plan=str(result.plan),
        simulated=result.plan.simulated,
        problems=warn_of(result.problems),
    )
    return table
