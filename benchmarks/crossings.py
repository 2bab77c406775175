"""Crossings against Lalti's list and the duty scientists' selections, and the time of a search."""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks import common
from classifier.models.catalogue import choose
from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.archive.files import Archive, scan
from labeler.crossings.events import grouped
from labeler.crossings.records import Kind, Search

PUBLISHED = "2018-11-14"
"""It is searched in the published predictions, and has no data for finding transients."""
DAYS = ("2015-12-01", "2017-12-14", "2018-12-10", "2019-01-05")
"""Lalti's list ends in 2020, before the other passes."""
LOCATED = ("2017-12-14", "2018-12-10")
MISSED_BY_FIRST_RELEASE = ("2015-12-01 09:40:27", "2015-12-01 09:40:35")
"""The two shocks around a visit of 8 s. It found all the others."""
NEAR = 30 * utc.SECOND
NOTES = {
    Kind.BOW_SHOCK: re.compile(r"\bBS\b|\b(?<!fore)shock\b|\bHFA\b", re.IGNORECASE),
    Kind.MAGNETOPAUSE: re.compile(r"\bMP\b"),
}
"""The words by which a duty scientist's note names a boundary."""


def lalti_list(data: Path = common.REAL) -> pd.DataFrame:
    path = data / "lists" / "SDB_10-Mar-2022_V1.0.csv"
    header = next(
        line for line in path.read_text("utf-8").splitlines() if line.startswith("#time,")
    )
    table = pd.read_csv(path, comment="#", names=header[1:].split(","), na_values=[-1e30])
    return table.assign(time=utc.from_datetime64(pd.to_datetime(table["time"], unit="s")))


def selections() -> pd.DataFrame:
    table = pd.read_csv(common.REAL / "lists" / "sitl_selections.csv")
    return table.assign(**{edge: table[edge].map(utc.parse) for edge in ("start", "stop")})


def searched(table: pd.DataFrame, times: str, search: Search) -> pd.DataFrame:
    return table[[any(a <= t < b for _, a, b in search.searched) for t in table[times]]]


def paired(search: Search, listed: pd.DataFrame):
    """Our shocks, and (row of the list, index of ours), one to one and with the same direction."""
    ours = [each for each in search.crossings if each.kind is Kind.BOW_SHOCK]
    apart = np.abs(np.subtract.outer(listed["time"].to_numpy(), [c.time for c in ours]))
    alike = np.equal.outer(listed["direction"].to_numpy(), [c.direction for c in ours])
    cost = np.where(alike & (apart <= NEAR), apart / utc.SECOND, 1e6)
    pairs = zip(*linear_sum_assignment(cost), strict=True)
    return ours, [(row, index) for row, index in pairs if cost[row, index] < 1e6]


def heading(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "-"


def against_lalti(searches: dict[str, Search], everything: pd.DataFrame) -> list[str]:
    """Returns the shocks that the first release found, and that are now lost."""
    heading("Day", "As shocks", "In transients", "Recall", "Precision", "Offset: median, worst")
    totals, lost = np.zeros(4, int), []
    for day, search in searches.items():
        listed = searched(everything, "time", search)
        ours, pairs = paired(search, listed)
        times = listed["time"].tolist()
        left = [time for row, time in enumerate(times) if row not in dict(pairs)]
        missed = [
            time
            for time in left
            if not any(t.start - NEAR <= time <= t.stop + NEAR for t in search.transients)
        ]
        offsets = [abs(times[row] - ours[index].time) / utc.SECOND for row, index in pairs]
        timing = f"{np.median(offsets):.0f} s, {max(offsets):.0f} s" if offsets else "-"
        counts = len(pairs), len(left) - len(missed), len(times), len(ours)
        print(lalti_row(day, *counts) + f" {timing} |")
        totals += counts
        lost += [t for t in map(utc.show, missed) if not t.startswith(MISSED_BY_FIRST_RELEASE)]
    print(lalti_row("All", *totals.tolist()) + " |")
    print(f"\nFound by the first release, and lost: {', '.join(lost) or 'none'}")
    return lost


def lalti_row(name: str, shocks: int, inside: int, listed: int, reported: int) -> str:
    recall, precision = share(shocks + inside, listed), share(shocks, reported)
    return f"| {name} | {shocks} | {inside} | {recall} | {precision} |"


def against_selections(searches: dict[str, Search]) -> None:
    """Touching windows that name a boundary are one selection."""
    heading("Day", "Kind", "Recall", "Of those, by a transient alone", "Precision")
    for kind, words in NOTES.items():
        totals = np.zeros(5, int)
        for day, search in searches.items():
            windows = searched(selections(), "start", search)
            if windows.empty:
                continue
            named = windows[[bool(words.search(note)) for note in windows["note"]]]
            runs = named.groupby((named["start"] != named["stop"].shift()).cumsum())
            spans = list(zip(runs["start"].min() - NEAR, runs["stop"].max() + NEAR, strict=True))
            ours = [each for each in search.crossings if each.kind is kind]
            transients = search.transients if kind is Kind.BOW_SHOCK else []
            holds, holds_transient = (
                np.array([[a <= i.time < b for i in items] for a, b in spans], bool).reshape(
                    len(spans), len(items)
                )
                for items in (ours, transients)
            )
            alone = (holds_transient.any(axis=1) & ~holds.any(axis=1)).sum()
            found, right = holds.any(axis=1).sum() + alone, holds.any(axis=0).sum()
            counts = found, len(spans), alone, right, len(ours)
            totals += counts
            if spans or ours:
                print(selection_row(day, kind, *counts))
        print(selection_row("All", kind, *totals.tolist()))


def selection_row(name: str, kind: Kind, found, spans, alone, right, reported) -> str:
    return f"| {name} | {kind} | {share(found, spans)} | {alone} | {share(right, reported)} |"


def local_values(searches: dict[str, Search], everything: pd.DataFrame) -> None:
    heading("Shock", "θBn", "Lalti's", "Field jump", "Lalti's")
    rows = []
    for day in LOCATED:
        listed = searched(everything, "time", searches[day])
        ours, pairs = paired(searches[day], listed)
        for row, index in pairs:
            theirs, values = listed.iloc[row], ours[index].values
            angle, spread, jump = (
                values.get(name, np.nan)
                for name in ("theta_bn_deg", "theta_bn_spread_deg", "b_jump")
            )
            rows.append((abs(angle - theirs["thBn"]), abs(jump / theirs["B_jump"] - 1) * 100))
            print(
                f"| {utc.show(ours[index].time)} | {angle:.0f} ± {spread:.0f} "
                f"| {theirs['thBn']:.0f} | {jump:.1f} | {theirs['B_jump']:.1f} |"
            )
    (angle, jump), (worst_angle, worst_jump) = np.nanmedian(rows, axis=0), np.nanmax(rows, axis=0)
    print(f"\nAngles differ by {angle:.0f} degrees in the median, and {worst_angle:.0f} at worst.")
    print(f"Field jumps differ by {jump:.0f}% in the median, and {worst_jump:.0f}% at worst.")


def real_searches(data: Path = common.REAL) -> dict[str, Search]:
    archive = scan(data / folder for folder in ("passes", "located", "archive"))
    published = [data / "lists" / "predictions_20181114160000.cdf"]
    searches = {PUBLISHED: Searcher().files(published, Archive())}
    for day in DAYS:
        searches[day] = Searcher(utc.parse(day), utc.parse(day) + 36 * utc.HOUR, 1).data(archive)
    return searches


def accuracy() -> None:
    searches = real_searches()
    trained = {day for model in choose().models for day in model.card.days}
    print(f"All data are real. Trained on: {', '.join(d for d in DAYS if d in trained) or 'none'}")
    against_lalti(searches, listed := lalti_list())
    against_selections(searches)
    local_values(searches, listed)
    ragged = searches["2018-12-10"]
    print(
        f"\n2018-12-10: {len(ragged.crossings)} crossings and {len(ragged.transients)} transients "
        f"take {len(ragged.events) + len(grouped(ragged.transients))} verdicts by event."
    )


def speed() -> None:
    """The baseline is `classify` from the same cache, which a search has to do first anyway."""
    for name in ("light-month", "twenty-months") if "--large" in sys.argv else ("light-month",):
        data = common.archive(name)
        with tempfile.TemporaryDirectory() as folder:
            first, _ = common.run("crossings", data, "-o", Path(folder, "first.csv"))
            again, memory = common.run("crossings", data, "-o", Path(folder, "again.csv"))
            classify, _ = common.run("classify", data, "-o", Path(folder, "samples.csv"))
            common.run("crossings", data, "--transients", "-o", found := Path(folder, "found.csv"))
            common.report(f"transients, {name}, which has none", len(pd.read_csv(found)), "found")
        common.report(f"crossings, {name}, nothing cached", first, "s")
        common.report(f"crossings, {name}, cached", again, "s", {"classify, cached": classify})
        common.report(f"crossings, {name}, peak memory", memory, "MB")


def main() -> None:
    """`--accuracy` leaves the timing out, and `--large` adds twenty months to it."""
    with common.fresh_home():
        if "--accuracy" not in sys.argv:
            speed()  # First, since a child's peak memory counts from its parent's.
        if common.REAL.is_dir():
            accuracy()


if __name__ == "__main__":
    main()
