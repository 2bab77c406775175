from typing import Annotated

import typer

from app.commands.common import ProjectPath


def reserve(
    folder: ProjectPath,
    days: Annotated[
        list[str] | None, typer.Argument(metavar="DAY", help="UTC days, such as 2017-12-14.")
    ] = None,
    release: Annotated[
        bool, typer.Option("--release", help="Allow training on these days again.")
    ] = False,
) -> None:
    """List the days that are kept for testing, or add to them. No training uses them."""
    from labeler.api.reserving import reserve_days

    reserved = reserve_days(folder, days or (), release=release)
    typer.echo(
        f"Reserved for testing: {', '.join(reserved)}" if reserved else "No day is reserved."
    )
