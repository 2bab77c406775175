"""The effort of labelling with the queue and without, what refitting mends, and how long it takes.

The scenarios are fixed: tune the review on other seeds and days.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from benchmarks import common, reviewers
from benchmarks.reviewers import Effort, agreement, recalls
from classifier import bundle
from classifier.models.catalogue import choose
from classifier.prediction.files import predict_files
from classifier.simulator import UNFAMILIAR, USUAL, write_archive
from labeler import utc
from labeler.archive.files import Archive, scan
from labeler.archive.samples import Samples
from labeler.archive.timeline import load_timeline
from labeler.arrays import runs
from labeler.classes import REGIONS, TOKENS, UNK, UNLABELLED
from labeler.crossings.finding import find_crossings
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import INTERVAL, labels_at
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import propose
from labeler.project.review_store import Marks
from labeler.review.assessment import Assessor

SIMULATED = {
    "storm-month": {"hours": 720, "conditions": UNFAMILIAR, "products": ("dis-moms",)},
    "usual-month": {"hours": 720, "conditions": USUAL, "products": ("dis-moms",)},
    "storm-orbit-3d": {"hours": 68, "conditions": UNFAMILIAR, "products": ("dis-dist",)},
}
TEST_DAYS = ("2015-12-01", "2017-12-14", "2018-12-10")
CORRECTIONS = 5


@dataclass
class Scenario:
    name: str
    samples: Samples
    predictions: Predictions
    truth: np.ndarray

    @classmethod
    def of(cls, name: str, archive: Archive, labels: Path) -> "Scenario":
        parts = []
        predict_files(archive.ion_slots, choose(), on_file=parts.append)
        samples = load_timeline(archive, 1).samples
        truth, _ = labels_at(read_labels(labels).of_probe(1), samples.centre)
        return cls(name, samples, Predictions.on(samples, parts), truth)


def scenarios() -> list[Scenario]:
    found = []
    common.DATA.mkdir(parents=True, exist_ok=True)
    for name, settings in SIMULATED.items():
        folder = common.DATA / name
        with FileLock(common.DATA / f".{name}.lock"):
            if not any(folder.glob("*.csv")):  # The truth is written last.
                write_archive(folder, utc.parse("2019-11-01"), seed=2024, **settings)
        found.append(Scenario.of(f"{name} (simulated)", scan([folder]), next(folder.glob("*.csv"))))
    for day in TEST_DAYS if common.REAL.is_dir() else ():
        archive = scan([common.REAL / "passes", common.REAL / "archive"])
        archive = archive.select(1, utc.parse(day) + utc.HOUR, utc.parse(day) + 36 * utc.HOUR)
        truth = Path(bundle.__file__).with_name("truth") / f"{day}.csv"
        found.append(Scenario.of(f"{day} (real)", archive, truth))
    return found


def boundary_error(codes, truth) -> float:
    """The mean seconds from each true change of region, UNK included, to such a change in `codes`.

    One that is missed, or more than a minute off, counts as a minute.
    """

    def changes(values):
        known = np.flatnonzero(values >= 0)
        at = np.flatnonzero(np.diff(values[known]))
        return known[at] + 1, known[at + 1], 4 * values[known[at]] + values[known[at + 1]]

    first, last, pair = (each[:, None] for each in changes(truth))
    begin, end, other = changes(codes)
    middle = (begin + end) / 2
    apart = np.where(pair == other, np.maximum(first - middle, middle - last).clip(0) * 4.5, 60)
    return float(apart.min(axis=1, initial=60).mean())


def effort(scenario: Scenario) -> None:
    samples, predictions, truth = scenario.samples, scenario.predictions, scenario.truth
    proposed = propose(samples, predictions).codes
    ways: dict[str, Effort] = {
        "queue": reviewers.by_queue(Assessor(samples, predictions), truth),
        "accept all, then brush": reviewers.mend_by_brush(proposed, truth),
        "accept all, then brush, a sample a pixel": reviewers.mend_by_brush(proposed, truth, [1]),
        "brush": reviewers.brush_alone(truth),
        "brush, a sample a pixel": reviewers.brush_alone(truth, [1]),
    }
    print(f"\n{scenario.name}: {len(truth):,} samples, {agreement(proposed, truth):.1%} right")
    print("| Way | Gestures | Of which | Agreement | Worst region | UNK found | Boundary error |")
    for name, way in ways.items():
        shares = recalls(way.codes, truth)
        unknown = shares.pop(UNK, np.nan)
        kinds = ", ".join(f"{count} {kind}" for kind, count in way.gestures.items() if count)
        print(
            f"| {name} | {way.total}{'' if way.reached else ', not reached'} | {kinds} "
            f"| {agreement(way.codes, truth):.1%} | {min(shares.values()):.1%} | {unknown:.0%} "
            f"| {boundary_error(way.codes, truth):.0f} s |",
            flush=True,
        )


def corrected(scenario: Scenario) -> Marks:
    """The longest errors of the commonest kind, each painted for 15 minutes at most."""
    truth, proposed = scenario.truth, propose(scenario.samples, scenario.predictions).codes
    wrong = (proposed != truth) & (truth >= 0) & (proposed >= 0)
    pair = np.where(wrong, 4 * truth + proposed, -1)
    first, stop = runs(pair)
    commonest = np.flatnonzero(pair[first] == np.bincount(pair[wrong], minlength=1).argmax())
    codes, nowhere = np.full_like(truth, UNLABELLED), np.zeros(len(truth), bool)
    for run in commonest[np.argsort((first - stop)[commonest])[:CORRECTIONS]]:
        part = slice(first[run], min(stop[run], first[run] + 200))
        codes[part] = truth[part]
    return Marks(codes, codes != UNLABELLED, nowhere, nowhere, nowhere)


def learning(scenario: Scenario) -> None:
    """Measured on the samples that were not painted."""
    marks, assessor = corrected(scenario), Assessor(scenario.samples, scenario.predictions)
    rest, truth = ~marks.checked, scenario.truth[~marks.checked]
    before, after = (
        recalls(assessor.proposals(layers).codes[rest], truth)
        for layers in ({}, assessor.learn(marks))
    )
    painted = " ".join(TOKENS[code] for code in np.unique(marks.codes[marks.checked]))
    cells = (f"{before[c]:.1%} to {after[c]:.1%}" if c in before else "-" for c in REGIONS)
    print(f"| {scenario.name} | {marks.checked.sum()} {painted} | {' | '.join(cells)} |")


def speed(month: Scenario) -> None:
    """All that the window works out after a correction, on a month laid end to end."""
    marks = corrected(month)
    for months in (1, 2, 20) if "--large" in sys.argv else (1, 2):
        count = 278_000 * months
        rows = np.arange(count) % len(month.truth)
        laps = np.arange(count) // len(month.truth) * 31 * utc.DAY
        samples = Samples(month.samples.epoch[rows] + laps)
        taken = {
            name: getattr(month.predictions, name)[rows]
            for name in ("model", "probability", "valid", "novelty", "embedding")
        }
        assessor = Assessor(samples, Predictions(month.predictions.models, **taken))
        tiled = Marks(
            *(
                values[rows] & (laps == 0) if values.dtype == bool else values[rows]
                for values in vars(marks).values()
            )
        )
        for step, learns in (
            ("first proposals, queue and crossings", False),
            ("refit and refresh", True),
        ):
            began = time.perf_counter()
            proposals = assessor.proposals(assessor.learn(tiled) if learns else {})
            assessor.queue(proposals, tiled, np.empty(0, INTERVAL))
            find_crossings(1, samples, proposals, tiled.codes)
            common.report(f"{step}, {count:,} samples", time.perf_counter() - began, "s")


def main() -> None:
    """`--speed` leaves out the effort, which takes minutes; `--large` adds twenty months."""
    with common.fresh_home():
        every = scenarios()
    if "--speed" not in sys.argv:
        for scenario in every:
            effort(scenario)
    print(f"\n| {CORRECTIONS} corrections | Samples painted | SW | IF | MSH | MSP |")
    for scenario in every:
        learning(scenario)
    speed(every[0])


if __name__ == "__main__":
    main()
