import typer

from app.commands.common import (
    ModelName,
    Probe,
    ProjectPath,
    Start,
    Stop,
    finish,
    progress_bar,
    time_range,
)


def accept(
    folder: ProjectPath,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    model: ModelName = None,
) -> None:
    """Accept the model's confident proposals as labels, in bulk. They do not count as checked."""
    from classifier.workflows.accepting import accept_confident
    from labeler.project.project import Project

    span = time_range(start, stop)
    with Project(folder, edit=True) as project, progress_bar() as progress:
        done = accept_confident(project, *span, probe, model, progress)
    typer.echo(str(done))
    finish(done.problems)
