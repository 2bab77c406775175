"""The mms-labeler command."""

import inspect
import io
import os
import re
import sys
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from app.commands import (
    accept,
    author,
    cache,
    classes,
    classify,
    compare,
    crossings,
    desktop,
    doctor,
    evaluate,
    export,
    fetch,
    import_,
    info,
    merge,
    new,
    plot,
    reproduce,
    reserve,
    restore,
    simulate,
    train,
    window,
)
from labeler.errors import LabelerError, command_line

COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "demo": window.demo,
    "classify": classify.classify,
    "accept": accept.accept,
    "crossings": crossings.crossings,
    "train": train.train,
    "evaluate": evaluate.evaluate,
    "reserve": reserve.reserve,
    "fetch": fetch.fetch,
    "export": export.export,
    "import": import_.import_labels,
    "compare": compare.compare,
    "merge": merge.merge,
    "tracks": import_.tracks,
    "plot": plot.plot,
    "classes": classes.classes,
    "author": author.author,
    "info": info.info,
    "new": new.new,
    "folders": new.folders,
    "simulate": simulate.simulate,
    "reproduce": reproduce.reproduce,
    "restore": restore.restore,
    "cache": cache.cache,
    "doctor": doctor.doctor,
    "desktop": desktop.desktop,
}


class _Command(TyperCommand):
    """Help without the braces and Python types that Typer puts in it."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            own = (each for each in self.get_params(ctx) if each.param_type_name == kind)
            rows = list(filter(None, (each.get_help_record(ctx) for each in own)))
            if rows:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl([(_untyped(name), text) for name, text in rows])


def _untyped(name: str) -> str:
    if not name.startswith("-"):
        return name.partition(" <")[0]
    return re.sub("[<>]", "", re.sub("<(int|float)( range)?>", "N", name))


cli = typer.Typer(
    help="Label plasma regions in MMS data. With no command, PROJECT or DATA opens in the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    # Left to itself, Typer cuts a summary off at the end of the line.
    summary = inspect.cleandoc(command.__doc__ or "").partition("\n")[0].partition(". ")[0]
    cli.command(name, cls=_Command, short_help=summary.rstrip(".") + ".")(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        typer.echo(f"mms-labeler {metadata.version('mms-labeler')}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but with some input skipped."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # A path may not fit its encoding.
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        if arguments and arguments[0].isalpha() and not os.path.lexists(arguments[0]):
            _fail(_unknown(arguments[0]), 2)
        arguments = ["open", *arguments]
    try:
        with command_line():
            cli(arguments, prog_name="mms-labeler")
    except LabelerError as error:
        _fail(str(error))
    except OSError as error:
        if not error.filename:
            raise
        _fail(f"{error.filename}: {error.strerror}")


def _unknown(word: str) -> str:
    from difflib import get_close_matches

    similar = get_close_matches(word.lower(), COMMANDS, 1, 0.7)
    advice = f"Did you mean {similar[0]}?" if similar else "mms-labeler --help lists the commands."
    return f"there is no command, file or folder '{word}'. {advice}"


def _fail(message: str, status: int = 1) -> NoReturn:
    typer.echo(f"error: {message}", err=True)
    sys.exit(status)
