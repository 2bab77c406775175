from typing import Annotated

import typer

from app.commands.common import ProjectPath


def _option(metavar: str, text: str) -> object:
    return typer.Option(metavar=metavar, help=text)


def classes(
    folder: ProjectPath,
    add: Annotated[str | None, _option("NAME", "Add a class with this name.")] = None,
    parent: Annotated[
        str | None, _option("REGION", "With --add: what it counts as, SW, IF, MSH or MSP.")
    ] = None,
    token: Annotated[
        str | None, _option("TEXT", "With --add: what files call it. By default, its initials.")
    ] = None,
    change: Annotated[str | None, _option("CLASS", "Give this class --name or --colour.")] = None,
    name: Annotated[str | None, _option("TEXT", "With --change: its new name.")] = None,
    colour: Annotated[str | None, _option("#RRGGBB", "With --add or --change.")] = None,
    remove: Annotated[str | None, _option("CLASS", "Remove a class that was never used.")] = None,
) -> None:
    """List a project's classes, or add, rename, recolour or remove one."""
    from labeler.classes import TOKENS
    from labeler.project import class_table
    from labeler.project.project import Project

    options = {"add": add, "parent": parent, "token": token, "change": change, "name": name}
    given = {
        key
        for key, value in (options | {"colour": colour, "remove": remove}).items()
        if value is not None
    }
    if not (
        given in (set(), {"remove"})
        or {"add", "parent"} <= given <= {"add", "parent", "token", "colour"}
        or {"change"} < given <= {"change", "name", "colour"}
    ):
        raise typer.BadParameter(
            "give --add with --parent, or --change with --name or --colour, or --remove alone"
        )
    with Project(folder, edit=bool(given)) as project:
        if add is not None and parent is not None:
            region = class_table.find(project.classes, parent).code
            class_table.add(project, add, region, token=token or "", colour=colour or "")
        elif change is not None:
            class_table.change(
                project, class_table.find(project.classes, change), name=name, colour=colour
            )
        elif remove is not None:
            class_table.remove(project, class_table.find(project.classes, remove))
        rows = [
            (c.code, c.token, c.key, TOKENS[c.parent], c.colour, c.name) for c in project.classes
        ]
    width = max(len(row[1]) for row in rows) + 2
    for code, word, key, region_token, shade, title in [
        ("Code", "Token", "Key", "Part of", "Colour", "Name"),
        *rows,
    ]:
        typer.echo(f"{code:>4}  {word:{max(width, 7)}}{key:5}{region_token:9}{shade:9}{title}")
