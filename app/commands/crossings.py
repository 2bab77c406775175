from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import (
    ModelName,
    Overwrite,
    Probe,
    Start,
    Stop,
    finish,
    progress_bar,
    time_range,
)
from labeler.errors import LabelerError


def crossings(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE",
            help="A project, MMS files and folders, or files or a folder of predictions.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .csv, .txt (AMDA), .xml (VOTable) or .json (SciQLop) file.",
        ),
    ],
    model: ModelName = None,
    start: Start = None,
    stop: Stop = None,
    probe: Probe = None,
    events: Annotated[
        bool, typer.Option("--events", help="A row for each event, with its count of crossings.")
    ] = False,
    transients: Annotated[
        bool, typer.Option("--transients", help="List foreshock transients, not crossings.")
    ] = False,
    shortest_visit: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", help="Leave out shorter visits, with both their crossings."
        ),
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """List bow-shock and magnetopause crossings with their plasma values. Predicts if needed."""
    from classifier.workflows.crossings import Searcher, visit_length
    from labeler.crossings.records import Kind
    from labeler.crossings.tables import Rows, companions
    from labeler.exchange.formats.lists import write_crossings
    from labeler.exchange.output_formats import LISTS, Format, choose_format
    from labeler.output import check_output
    from labeler.words import counted

    rows = Rows.chosen(events=events, transients=transients)
    beside = companions(output) if choose_format(output, None, LISTS) is Format.CSV else ()
    for path in (output, *beside):
        if path.exists() and any(each.exists() and path.samefile(each) for each in sources):
            raise LabelerError(f"{path} is one of the inputs; choose another name")
        check_output(path, overwrite)
    with progress_bar() as progress:
        searcher = Searcher(
            *time_range(start, stop), probe, model, progress, visit_length(shortest_visit)
        )
        search = searcher.sources(sources)
    write_crossings(output, search, rows=rows, overwrite=overwrite)

    shocks = sum(each.kind is Kind.BOW_SHOCK for each in search.crossings)
    crossings = (
        f"{counted(shocks, 'bow-shock crossing')} and "
        f"{counted(len(search.crossings) - shocks, 'magnetopause crossing')}"
    )
    found = counted(len(search.transients), "foreshock transient")
    written = found if transients else counted(len(search.events), "event") if events else crossings
    typer.echo(f"Wrote {written}{' of SIMULATED data' if search.simulated else ''} to {output}.")
    if search.transients and not transients:
        typer.echo(f"Left out: {found}. List them with --transients.")
    if beside:
        mixed = counted(len(search.mixed), "mixed region")
        typer.echo(f"Beside it: {mixed} in {beside[0].name}, and the rules in {beside[1].name}.")
    finish(searcher.problems)
