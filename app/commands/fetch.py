import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.common import finish, progress_bar
from labeler.errors import LabelerError, Problem

if TYPE_CHECKING:
    from labeler.download.plan import DownloadPlan

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Download without asking first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would be downloaded.")]


def fetch(
    start: Annotated[str, typer.Argument(metavar="START", help="UTC, such as 2017-12-14.")],
    stop: Annotated[str, typer.Argument(metavar="STOP", help="The end, which is not included.")],
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="By default, pyspedas's data folder."),
    ] = None,
    probe: Annotated[
        list[int] | None,
        typer.Option(
            min=1, max=4, metavar="N", help="The spacecraft, by default 1; may be repeated."
        ),
    ] = None,
    products: Annotated[
        str, typer.Option(metavar="LIST", help="Any of dis-dist, dis-moms and fgm.")
    ] = "dis-dist,dis-moms,fgm",
    moments_only: Annotated[
        bool,
        typer.Option("--moments-only", help="Leave out dis-dist, which is most of the size."),
    ] = False,
    burst: Annotated[bool, typer.Option("--burst", help="Burst files, not survey ones.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Download MMS files from the Science Data Center, or SPDF. Run it again to resume.

    A file is skipped if you have a complete copy of the same or a newer version. An incomplete copy
    in the download folder is replaced. A new file gets its name only after its size and checksum
    are tested.

    It uses at most 3 connections. After an error it tries again in 1, 5, 20 and 60 s, and then asks
    SPDF. If a server asks it to wait, it does so, for up to an hour. A server's list may have up to
    100 MB, and a file up to 4 GB.

    To use a mirror, set MMS_LABELER_SDC_URL, MMS_LABELER_SPDF_URL or, for reproduce,
    MMS_LABELER_PAPER_URL. Or set sdc, spdf or paper under [addresses] in download.ini, in the
    settings folder. The value off turns a service off. HTTPS_PROXY and REQUESTS_CA_BUNDLE work too.
    """
    from labeler import utc
    from labeler.archive.files import DIST, default_roots
    from labeler.download.order import Order
    from labeler.download.plan import make_plan
    from labeler.download.services import usual_folder

    wanted = {*products.lower().replace(",", " ").split()} - ({DIST} if moments_only else set())
    order = Order(utc.parse(start), utc.parse(stop), probe or [1], wanted, burst)
    elsewhere = [] if folder else default_roots()
    with resumable():
        with progress_bar() as progress:
            plan = make_plan(
                order, folder or usual_folder(), elsewhere, progress=progress, notify=notify
            )
        typer.echo(plan)
        if not dry_run:
            finish(carry_out(plan, ask=not yes))


def notify(remark: str) -> None:
    typer.echo(remark, err=True)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        notify("Stopped. The same command goes on from here.")
        raise


def carry_out(plan: DownloadPlan, *, ask: bool) -> list[Problem]:
    """Download, once a person at the terminal has agreed. Returns the files that failed."""
    from labeler.download.transfer import download

    if not plan.missing:
        return []
    if ask and sys.stdin.isatty():
        typer.confirm("Download?", default=True, abort=True)
    with progress_bar() as progress:
        problems = download(plan, progress=progress, notify=notify)
    if len(problems) == len(plan.missing):
        raise LabelerError("\n  ".join(["nothing could be downloaded:", *map(str, problems)]))
    typer.echo(f"Downloaded {len(plan.missing) - len(problems):,} of {len(plan.missing):,} files.")
    return problems
