"""Accepting proposals from a script."""

from classifier.api.common import model_name
from classifier.workflows.accepting import Accepted, accept_confident
from labeler.api.problems import warn_of
from labeler.progress import Progress, no_progress
from labeler.project.project import Project
from labeler.selection.arguments import PathLike, Time, checked_probe, path_of, span


def accept(
    project: PathLike,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    model: PathLike | None = None,
    progress: Progress = no_progress,
) -> Accepted:
    """Accept the model's confident proposals as labels, as the `accept` command does.

    It predicts as needed. Painted, imported and checked labels stay, and the new ones are not
    checked. Each spacecraft is one undoable step.

    Parameters
    ----------
    project : path
        The project's folder. Its window must be closed.
    start, stop : time, optional
        The range in UTC; the stop is exclusive. By default, all the data.
    probe : int, optional
        The spacecraft, 1 to 4. By default, all.
    model : str or path, optional
        A model's name or file. By default the project's choice, or `auto`.
    progress : callable, optional
        Called with the fraction done, from 0 to 1, and a text.

    Returns
    -------
    Accepted
        With the numbers of samples that were `accepted`, and that are still `unlabelled`.
    """
    times = span(start, stop)
    with Project(path_of(project), edit=True) as opened:
        done = accept_confident(opened, *times, checked_probe(probe), model_name(model), progress)
    warn_of(done.problems)
    return done
