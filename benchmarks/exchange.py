"""Exports, imports, merges and comparisons: from the command line, Python and the window."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

import labeler
from benchmarks.common import START, archive, fresh_home, report, run, seconds
from benchmarks.frames import Desk
from benchmarks.screen import screen
from labeler import utc
from labeler.exchange.contents import Contents
from labeler.exchange.formats.lists import write_intervals
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin, Provenance, intervals
from labeler.project.project import Project

LONG_LIST = 50_000
MONTH = "--stop", utc.iso(START + 30 * utc.DAY)


def strokes(count: int, seed: int = 0) -> Contents:
    """Intervals over two months, each with a provenance of its own, as if painted one by one."""
    random = np.random.default_rng(seed)
    edges = START + np.unique(random.integers(0, 61 * utc.DAY, count + 1))
    rows = intervals(edges[:-1], edges[1:], random.integers(0, 4, count), np.arange(count))
    provenance = [
        Provenance(Origin.PAINTED, "", "benchmark", at) for at in utc.iso_array(edges, 0).tolist()
    ]
    return Contents("", {1: rows}, provenance, simulated=True)


def labelled(folder: Path, name: str) -> Path:
    data = archive(name)
    run("new", folder, "--data", data)
    run("import", folder, next(data.glob("*truth*.csv")))
    return folder


def label_files(home: Path) -> None:
    project = labelled(home / "months", "two-months")
    run("classify", project, "-o", home / "predicted.cdf")
    run("export", project, "-o", home / "warm.csv")
    for what, name, options in (
        ("ISTP label CDF", "month.cdf", ()),
        ("the paper's label CDF", "paper.cdf", ("--format", "paper")),
        ("interval CSV", "month.csv", ()),
    ):
        taken, _ = run("export", project, "-o", home / name, *options, *MONTH)
        report(f"`export` a month as {what}", taken, "s")
        report(f"`import` that {what}", run("import", project, home / name, "--dry-run")[0], "s")
    report("`compare` two months with the model", run("compare", project, "model")[0], "s")


def plain_dataset(data: Path, out: Path) -> int:
    """Each file's distributions through cdflib as it comes, with its default compression."""
    import cdflib

    count = 0
    for path in sorted(data.rglob("*dis-dist*.cdf"))[:2]:
        values = cdflib.CDF(path).varget("mms1_dis_dist_fast")
        spec = {"Variable": "dist", "Data_Type": 21, "Num_Elements": 1, "Rec_Vary": True}
        with cdflib.cdfwrite.CDF(out, delete=True) as cdf:
            cdf.write_var(spec | {"Dim_Sizes": list(values.shape[1:])}, {}, values)
        count += len(values)
    return count


def datasets(home: Path) -> None:
    project = labelled(home / "day", "heavy-day")
    run("export", project, "-o", home / "day.cdf")
    count = len(read_labels(home / "day.cdf").samples[1].epoch)
    plain = []
    taken = seconds(lambda: plain.append(plain_dataset(archive("heavy-day"), home / "plain.cdf")))
    ours, peak = run("export", project, "-o", home / "set.cdf", "--format", "dataset")
    report("`export` a day as a dataset", count / ours, "samples/s", {"cdflib": plain[0] / taken})
    report("Its peak memory", peak, "MB")


def lists(home: Path, count: int = LONG_LIST) -> None:
    import pandas as pd
    import tscat
    from astropy.io import votable
    from tscat.import_export import import_json_file

    def with_tscat(path: Path) -> None:
        tscat.base._backend = tscat.orm_sqlalchemy.Backend(testing=True)
        import_json_file(str(path))

    peers = {
        "csv": ("pandas, parsing only", lambda p: pd.read_csv(p, parse_dates=["start", "stop"])),
        "xml": ("astropy, parsing only", votable.parse),
        "json": ("tscat", with_tscat),
    }
    contents = strokes(count)
    for suffix in ("csv", "txt", "xml", "json"):
        path = home / f"long.{suffix}"
        taken = seconds(lambda path=path: write_intervals(path, contents, overwrite=True))
        report(f"Write {count:,} intervals as .{suffix}", taken, "s")
        name, peer = peers.get(suffix, (None, None))
        beside = {name: seconds(lambda path=path, peer=peer: peer(path))} if peer else None
        report(
            f"Read {count:,} intervals from .{suffix}",
            seconds(lambda path=path: read_labels(path)),
            "s",
            beside,
        )


def write_strokes(home: Path, count: int, seed: int) -> Path:
    write_intervals(path := home / f"strokes-{count}-{seed}.csv", strokes(count, seed))
    return path


def time_paint(project: Path) -> float:
    return seconds(partial(labeler.paint, project, START, START + utc.HOUR, "SW"), 5)


def long_imports(home: Path) -> None:
    # A child's peak memory is at least its parent's, so this process must stay small.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as apart:
        for count in (LONG_LIST, 10 * LONG_LIST):
            Project.create(project := home / f"list-{count}").close()
            for seed, command in enumerate(("import", "merge")):
                path = apart.submit(write_strokes, home, count, seed).result()
                taken, peak = run(command, project, path)
                report(f"`{command}` {count:,} intervals", taken, "s")
                report("Its peak memory", peak, "MB")
                painting = apart.submit(time_paint, project).result()
                report("`paint` from Python after it", painting, "s")


def window(home: Path) -> None:
    from app.window.exchange.exporting import ExportDialog
    from app.window.exchange.importing import ImportDialog

    write_intervals(path := home / "window.csv", strokes(LONG_LIST, 3), overwrite=True)
    with screen(), closing(Desk(home / "months")) as desk:
        for mode, what in ((2, "as a reference track"), (0, "into the labels")):
            desk.window.menus.find("Import…").trigger()
            dialog = [d for d in desk.window.findChildren(ImportDialog) if d.isVisible()][-1]
            dialog.mode.setCurrentIndex(mode)
            dialog.path.edit.setText(str(path))
            dialog.button.click()
            desk.session.jobs.named("import")[0].ended.connect(dialog.button.click)
            stall = desk.longest_stall()
            report(f"Longest stall in importing {LONG_LIST:,} intervals {what}", stall, "ms")
        desk.window.menus.find("Export…").trigger()
        dialog = desk.window.findChild(ExportDialog)
        dialog.path.edit.setText(str(home / "window.cdf"))
        dialog.button.click()
        report("Longest stall in exporting them", desk.longest_stall(), "ms")
        desk.window.menus.find("Compare tracks…").trigger()
        report("Longest stall in comparing them", desk.longest_stall(), "ms")


def main() -> None:
    with fresh_home() as home:
        for part in (long_imports, label_files, datasets, lists, window):
            part(home)


if __name__ == "__main__":
    main()
