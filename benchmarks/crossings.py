"""Crossings against the bow-shock list of Lalti et al., and the time that a search takes."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import common
from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.archive.files import Archive, scan
from labeler.crossings.records import Kind, Search
from labeler.exchange.reading import read_labels

TRAINING_DAYS = ("2019-01-05",)
"""The list ends in 2020, before the other passes."""
TEST_DAYS = ("2015-12-01", "2017-12-14", "2018-12-10")


def against_list(name: str, search: Search, listed, seconds: int) -> None:
    """Listed and found shocks are paired one to one, and only with the same direction."""
    listed = [m for m in listed if any(a <= m.time < b for _, a, b in search.searched)]
    found = [each for each in search.crossings if each.kind is Kind.BOW_SHOCK]
    apart = np.array(
        [
            [(f.time - m.time) / utc.SECOND if f.direction == m.direction else 1e6 for f in found]
            for m in listed
        ]
    ).reshape(len(listed), len(found))
    rows, columns = linear_sum_assignment(np.where(np.abs(apart) <= seconds, np.abs(apart), 1e6))
    near = np.abs(apart[rows, columns]) <= seconds
    offsets = np.abs(apart[rows, columns][near])
    timing = f"{np.median(offsets):.1f} s | {offsets.max():.1f} s" if near.any() else "- | -"
    print(f"| {name} | {len(listed)} | {near.sum()} in {seconds} s | {len(found)} | {timing} |")
    if "--list" in sys.argv:
        for what, events, paired in (("missed", listed, rows), ("extra", found, columns)):
            for index in sorted({*range(len(events))} - {*paired[near]}):
                print(f"    {what} {utc.show(events[index].time)} {events[index].direction:+}")


def accuracy() -> None:
    lists = common.REAL / "lists"
    listed = read_labels(lists / "SDB_10-Mar-2022_V1.0.csv").markers
    print("| Real data | Listed | Found | Reported | Median offset | Largest |")
    search = Searcher().files([lists / "predictions_20181114160000.cdf"], Archive())
    against_list("2018-11-14, the paper's model", search, listed, 60)
    archive = scan([common.REAL / "passes", common.REAL / "archive"])
    for day in (*TEST_DAYS, *TRAINING_DAYS):
        search = Searcher(utc.parse(day), utc.parse(day) + 36 * utc.HOUR, probe=1).data(archive)
        against_list(day + " (trained on)" * (day in TRAINING_DAYS), search, listed, 30)


def speed() -> None:
    """The baseline is `classify` from the same cache, which a search has to do first anyway."""
    for name in ("light-month", "twenty-months") if "--large" in sys.argv else ("light-month",):
        data = common.archive(name)
        with tempfile.TemporaryDirectory() as folder:
            first, _ = common.run("crossings", data, "-o", Path(folder, "first.csv"))
            again, memory = common.run("crossings", data, "-o", Path(folder, "again.csv"))
            classify, _ = common.run("classify", data, "-o", Path(folder, "samples.csv"))
        common.report(f"crossings, {name}, nothing cached", first, "s")
        common.report(f"crossings, {name}, cached", again, "s", {"classify, cached": classify})
        common.report(f"crossings, {name}, peak memory", memory, "MB")


def main() -> None:
    """`--list` names each missed and extra shock, and `--large` adds twenty months."""
    with common.fresh_home():
        speed()  # First, since a child's peak memory counts from its parent's.
        if common.REAL.is_dir():
            accuracy()


if __name__ == "__main__":
    main()
