import typer

from app.commands.common import (
    DataPaths,
    Probe,
    Start,
    Stop,
    finish,
    progress_bar,
)


def info(
    paths: DataPaths = None, start: Start = None, stop: Stop = None, probe: Probe = None
) -> None:
    """Print what the data cover, how much is labelled, and which files are not used."""
    from labeler.archive.timeline import load_timeline
    from labeler.errors import listed
    from labeler.selection.coverage import describe_coverage, describe_labels
    from labeler.selection.selection import selected

    with selected(paths or None, start, stop, probe) as chosen:
        span, problems, found = (chosen.start, chosen.stop), list(chosen.archive.problems), False
        for each in chosen.archive.probes:
            with progress_bar() as progress:
                timeline = load_timeline(
                    chosen.archive, each, simulated=chosen.simulated, progress=progress
                )
            problems += timeline.archive.problems
            part = timeline.samples.within(*span)
            found |= part.stop > part.start or bool(timeline.field.frames(*span))
            typer.echo(describe_coverage(timeline, *span))
            if chosen.project:
                typer.echo(describe_labels(chosen.project, timeline, *span))
    if chosen.archive.unused:
        typer.echo("Not used:" + listed(chosen.archive.unused))
    if not found and not problems:
        raise chosen.empty(problems)
    finish(problems)
