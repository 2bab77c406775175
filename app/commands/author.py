from typing import Annotated

import typer


def author(
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="By default, your login name.")
    ] = None,
    affiliation: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Such as your institute.")
    ] = None,
) -> None:
    """Show or set the name and affiliation that your labels and exports carry."""
    from labeler import identity

    if name is not None or affiliation is not None:
        identity.set_author(name, affiliation)
    typer.echo(f"Name: {identity.author_name()}")
    typer.echo(f"Affiliation: {identity.affiliation() or 'not set'}")
