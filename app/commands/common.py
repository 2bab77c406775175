"""Options and terminal output that the subcommands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Final

import typer

from labeler.errors import Problem
from labeler.progress import Progress, no_progress

SKIPPED_STATUS: Final = 3

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="A project's folder.")]
DataPaths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="PROJECT|DATA",
        help="A project, or MMS files and folders. By default, pyspedas's data folder.",
        show_default=False,
    ),
]
ModelName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="auto, compact, paper, spectrum, one of the project's models, or a .keras or .h5 "
        "file. By default the project's choice, or auto.",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
Start = Annotated[str | None, typer.Option(metavar="UTC", help="Such as '2017-12-14 18:30'.")]
Stop = Annotated[str | None, typer.Option(metavar="UTC", help="The end, which is not included.")]
Probe = Annotated[
    int | None, typer.Option(min=1, max=4, metavar="N", help="The spacecraft, 1 to 4.")
]


def time_range(start: str | None, stop: str | None) -> tuple[int, int]:
    from labeler.selection.arguments import span

    return span(start, stop)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields a progress callback. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as ProgressBar

    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with ProgressBar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, text: bar.update(task, completed=fraction, description=text)


def finish(problems: Iterable[Problem]) -> None:
    """Name each file that was not used in full, and say so in the exit status."""
    named = dict.fromkeys(problems)
    for problem in named:
        typer.echo(f"problem: {problem}", err=True)
    if named:
        raise typer.Exit(SKIPPED_STATUS)
