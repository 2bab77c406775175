from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from app.commands.common import SKIPPED_STATUS, ProjectPath
from app.commands.import_ import Columns, DryRun, ImportProbe, Label, TimeZone, show_columns

_LISTED_CONFLICTS: Final = 40


class Side(StrEnum):
    MINE = "mine"
    THEIRS = "theirs"


def merge(
    folder: ProjectPath,
    other: Annotated[
        Path, typer.Argument(metavar="OTHER", help="Another project, or an export of one.")
    ],
    prefer: Annotated[
        Side | None,
        typer.Option(
            help="Whose label wins every conflict. By default they are kept for review. Your "
            "verdicts always stay."
        ),
    ] = None,
    label: Label = "",
    columns: Columns = "",
    time_zone: TimeZone = "",
    probe: ImportProbe = None,
    dry_run: DryRun = False,
) -> None:
    """Add a colleague's labels and notes, with their authors, and show the conflicts."""
    from labeler.exchange.formats.rows import Reading
    from labeler.exchange.importing import ImportPlan
    from labeler.project.project import Project

    with Project(folder, edit=not dry_run) as project:
        how = Reading(label, columns, time_zone, preview=show_columns if dry_run else None)
        plan = ImportPlan.read(project, other, probe, how).as_merge()
        typer.echo("\n".join(plan.summary()))
        for whose, start, stop, mine, theirs in plan.conflict_rows(_LISTED_CONFLICTS):
            typer.echo(f"conflict: {whose} {start} to {stop}: mine {mine}, theirs {theirs}")
        if plan.conflict_count > _LISTED_CONFLICTS:
            typer.echo(f"and {plan.conflict_count - _LISTED_CONFLICTS:,} more")
        if dry_run:
            typer.echo("Nothing was changed.")
        elif prefer:
            typer.echo(plan.into_labels(project, overwrite=prefer is Side.THEIRS))
        else:
            typer.echo(plan.merge(project))
    if (plan.conflict_count or plan.extras.disputed) and not prefer:
        raise typer.Exit(SKIPPED_STATUS)
