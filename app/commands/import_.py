from pathlib import Path
from typing import Annotated, Final

import typer

from app.commands.common import ProjectPath

ImportProbe = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=4,
        metavar="N",
        help="The spacecraft. By default the one that the file names, or the project's only one.",
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")]
Label = Annotated[
    str,
    typer.Option(
        metavar="CLASS",
        help="The class of a list that has only times, or from-text to guess it from each note.",
    ),
]
Columns = Annotated[
    str,
    typer.Option(
        metavar="ROLES",
        help="The roles of a list's columns: in order (date,start,stop,other,label), or by number "
        "or heading (3=probe,Ende=stop). --dry-run shows them.",
    ),
]
TimeZone = Annotated[
    str,
    typer.Option(
        metavar="ZONE", help="The zone of a list's times, such as Europe/Berlin or +08:00."
    ),
]
_CELL_WIDTH: Final = 24


def show_columns(columns: list[list[str]]) -> None:
    """A line for each column, so that a wide list fits the terminal too."""
    table = [["Column", "Heading", "Role", "First rows", "", ""]]
    table += [[str(number), *cells, "", "", ""][:6] for number, cells in enumerate(columns, 1)]
    table = [
        [c if len(c) <= _CELL_WIDTH else c[: _CELL_WIDTH - 3] + "..." for c in row] for row in table
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        typer.echo("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


def import_labels(
    folder: ProjectPath,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A label file or list of any supported format.")
    ],
    reference: Annotated[
        bool, typer.Option("--reference", help="Keep it as a read-only track, beside the labels.")
    ] = False,
    keep_mine: Annotated[
        bool, typer.Option("--keep-mine", help="Leave the project's labels where they differ.")
    ] = False,
    label: Label = "",
    columns: Columns = "",
    time_zone: TimeZone = "",
    probe: ImportProbe = None,
    dry_run: DryRun = False,
) -> None:
    """Bring a file's labels into a project, as one step that the window can undo.

    The roles of columns are start, stop, date, clock, range, duration, label, probe, note, metadata
    and other. Cells may be separated by commas, semicolons, tabs, bars or spaces. Titles above the
    headings, empty rows and lines that begin with # or % are skipped. In a workbook, the sheet with
    the most times is read.

    Times may be ISO 8601, '5 Jan 2019 4:00 PM', 05.01.2019, 2019-005, 1930 beside a date, Unix time
    or TT2000. With one date for both, a stop may be up to 12 hours after its start, past midnight.
    05/01/2019 is refused, unless another row shows the order of day and month. Labelled rows that
    have one time each, under 5 s apart, are samples.

    Where the file agrees with your labels, yours stay, unless they were accepted in bulk or only
    the file's are checked. Classes that the file defines are added, and stay after an undo.

    A list may have 500 MB, 2,000,000 rows, 500 columns, 60,000,000 cells, and 600 lines above its
    headings. A cell may have 131,072 characters, and a note 10,000. A VOTable must be one TABLEDATA
    table. A CDF may have 20,000,000 records.
    """
    from labeler.exchange.formats.rows import Reading
    from labeler.exchange.importing import ImportPlan
    from labeler.project.project import Project

    with Project(folder, edit=not dry_run) as project:
        how = Reading(label, columns, time_zone, reference, show_columns if dry_run else None)
        plan = ImportPlan.read(project, file, probe, how)
        typer.echo("\n".join(plan.summary()))
        if dry_run:
            typer.echo("Nothing was changed.")
        elif plan.track:
            typer.echo(plan.keep_as_reference(project))
        else:
            typer.echo(plan.into_labels(project, overwrite=not keep_mine))


def tracks(
    folder: ProjectPath,
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Remove this track.")] = None,
) -> None:
    """List a project's reference tracks, or remove one."""
    from labeler.exchange.references import References
    from labeler.project.project import Project

    with Project(folder, edit=remove is not None) as project:
        references = References(project.history)
        if remove is not None:
            references.remove(remove)
            typer.echo(f"Removed '{remove}'.")
        else:
            lines = [f"{name}: {references.get(name).summary()}" for name in references.names()]
            typer.echo("\n".join(lines) or "There are no reference tracks.")
