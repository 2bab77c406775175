from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import ProjectPath, finish

DataFolders = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="A folder of MMS files; may be repeated.")
]


def new(folder: ProjectPath, data: DataFolders = None) -> None:
    """Make a project: a folder that keeps labels, their history and trained models."""
    from labeler.project.project import Project
    from labeler.selection.arguments import existing, paths_of
    from labeler.words import counted

    with Project.create(folder, existing(paths_of(data or None))) as project:
        project.settle_kind_by(archive := project.archive())
        kind = "simulated data file" if project.simulated else "data file"
        typer.echo(f"Made {project.folder}, with {counted(len(archive.files), kind)}.")


def folders(folder: ProjectPath, data: DataFolders = None) -> None:
    """List a project's data folders, or replace them. Its labels stay as they are."""
    from labeler.archive.files import scan
    from labeler.project.project import Project
    from labeler.selection.arguments import existing, paths_of
    from labeler.words import counted

    with Project(folder, edit=bool(data)) as project:
        if data:
            project.set_roots(existing(paths_of(data)))
            project.settle_kind_by(project.archive())
        found = {root: scan([root]) for root in project.shown_roots}
    lines = [f"{root}: {counted(len(each.files), 'data file')}" for root, each in found.items()]
    typer.echo("\n".join(lines) or "It has no data folder; give it one with --data.")
    finish(problem for each in found.values() for problem in each.problems)
