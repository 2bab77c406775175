from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import Probe, Start, Stop, time_range


def open_window(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PROJECT|DATA",
            help="A project, or MMS files and folders. By default, what was open last.",
            show_default=False,
        ),
    ] = None,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
) -> None:
    """Open the window. This is what runs when no command is named."""
    _open(paths or [], probe, time_range(start, stop) if start or stop else None)


def demo() -> None:
    """Open a simulated pass through all four regions, with predictions. Needs no network."""
    _open([], demo=True)


def _open(
    paths: list[Path],
    probe: int | None = None,
    view: tuple[int, int] | None = None,
    demo: bool = False,
) -> None:
    from app import diagnosis

    diagnosis.require_screen()

    from app.opening import OpenRequest
    from app.window.launch import launch

    launch(OpenRequest(paths, probe, view, demo))
