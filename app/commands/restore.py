from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import ProjectPath
from labeler.errors import LabelerError


def restore(
    project: ProjectPath,
    backup: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="One from the project's backups folder. By default, the newest good one.",
        ),
    ] = None,
) -> None:
    """Replace a damaged project file with a backup. The damaged file is kept."""
    from labeler.project import backups
    from labeler.project.database import DamagedProject
    from labeler.project.project import Project, file_of

    file = file_of(project)
    if not backup:
        try:
            Project(project, edit=True).close()
        except DamagedProject:
            backup = backups.newest_sound(file)
        else:
            raise LabelerError(
                f"{file} is not damaged. To go back anyway, name a file in "
                f"{file.parent / 'backups'} with --backup"
            )
    if not backup:
        raise LabelerError(f"{file.parent} has no undamaged backup")
    aside = backups.restore(file, backup)
    typer.echo(f"Restored {backup}." + (f" The file that it replaced is {aside}." if aside else ""))
