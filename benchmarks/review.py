"""The effort of labelling by pages, what a page can hide, what teaching does, and their speed.

Name the parts to run: `gestures`, `visits`, `teaching` and `speed`, which is the default set, or
`training`, which sets a short training of the network against teaching.
"""

import os
import statistics
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock

import classifier
from benchmarks import common, reviewers
from benchmarks.reviewers import agreement, good_enough, marks_of, recalls, with_hindsight
from classifier import bundle
from classifier.models.catalogue import choose
from classifier.simulator import UNFAMILIAR, USUAL, write_archive
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.archive.files import scan
from labeler.arrays import runs
from labeler.classes import IF, REGIONS, SW, TOKENS, UNLABELLED
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import covering, labels_at
from labeler.predictions.proposals import SHORTEST_VISIT
from labeler.project.project import Project
from labeler.review.assessment import Assessor, Basis
from labeler.review.pages import class_runs, cut_pages, visits_in
from labeler.review.spots import find_spots, sudden_changes, unfamiliar_above

CONDITIONS = {
    "usual": USUAL,
    "storm": UNFAMILIAR,
    "extreme": replace(UNFAMILIAR, solar_particles=1e6, background=1),
}
"""The last lies beyond what the models were trained on, so there is something to teach."""
SEEDS = range(2024, 2029)
REAL_DAYS = (
    *("2015-12-01", "2017-12-14", "2018-12-10", "2019-01-05"),
    *("2021-01-12", "2021-02-13", "2021-08-14", "2022-11-24"),
)
TRAINED_DAYS = ("2017-12-14", "2018-12-10")
"""Those on which a short training is measured too."""
CORRECTIONS = 5
VISITS_A_PAGE = 20


@dataclass
class Scenario:
    name: str
    folders: list[Path]
    span: tuple[int, int]
    labels: list[Path]

    def __post_init__(self) -> None:
        proposed = self.proposed_by(None)
        self.timeline, self.predictions = proposed.timeline, proposed.predictions
        self.samples, self.assessor = self.timeline.samples, Assessor(self.timeline)
        self.proposals = self.assessor.proposals(Basis(self.predictions))
        rows = np.concatenate([read_labels(path).of_probe(1) for path in self.labels])
        self.truth = labels_at(rows, self.samples.centre[:])[0]
        self.blank = np.full_like(self.truth, UNLABELLED)

    def proposed_by(self, model: Path | None):
        return propose_range(None, scan(self.folders), 1, self.span, choose(model))

    @cached_property
    def pages(self) -> list[slice]:
        visits = visits_in(class_runs(self.samples, self.proposals.codes, marks_of(self.blank)))
        return [slice(*pair) for pair in pairwise(cut_pages(self.samples, visits).tolist())]

    def spots(self, flux) -> np.ndarray:
        basis = self.samples, self.proposals, marks_of(self.blank), sudden_changes(flux)
        return find_spots(*basis, self.blank, unfamiliar_above(self.predictions.novelty))


def month(kind: str, seed: int) -> Scenario:
    """Moments files alone, so the model has no field."""
    folder = common.DATA / f"{kind}-month-{seed}"
    with FileLock(common.DATA / f".{folder.name}.lock"):
        if not any(folder.glob("*.csv")):  # The truth is written last.
            settings = {"seed": seed, "conditions": CONDITIONS[kind], "products": ("dis-moms",)}
            write_archive(folder, utc.parse("2019-11-01"), 720, **settings)
    span = utc.parse("2019-11-01"), utc.parse("2019-12-01")
    return Scenario(f"Simulated {kind} month, seed {seed}", [folder], span, [*folder.glob("*.csv")])


def real(*days: str) -> Scenario:
    folders = [common.REAL / "passes", common.REAL / "archive"]
    span = utc.parse(days[0]), utc.parse(days[-1]) + 36 * utc.HOUR
    truth = [Path(bundle.__file__).with_name("truth") / f"{day}.csv" for day in days]
    return Scenario(days[0] if len(days) == 1 else "Real days", folders, span, truth)


def gestures(scenario: Scenario) -> dict[str, float]:
    """Each way's gestures with hindsight and, in brackets, for a careful reviewer."""
    truth, proposed = scenario.truth, scenario.proposals.codes
    commonest = np.full_like(truth, np.bincount(truth[truth >= 0]).argmax())
    ways = {
        "pages": reviewers.by_pages(scenario.assessor, scenario.predictions, truth),
        "accept all, then brush": reviewers.by_brush(proposed, truth),
        "brush alone": reviewers.by_brush(commonest, truth),
    }
    spots = len(scenario.spots(scenario.timeline.flux))
    cells = [f"{agreement(proposed, truth):.1%} right, {len(scenario.pages)} pages, {spots} spots"]
    totals = {}
    for name, reviewer in ways.items():
        least, careful = with_hindsight(reviewer, truth), reviewer(reviewers.CAREFUL, np.ones(4))
        totals[name], totals[f"{name}, careful"] = least.total, careful.total
        short = "" if good_enough(least.codes, truth) else ", NOT ENOUGH"
        cells.append(
            f"{name} {least.total} to {agreement(least.codes, truth):.1%}{short} "
            f"({careful.total} to {agreement(careful.codes, truth):.1%})"
        )
    print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)
    return totals | {"pages in % of brush alone": 100 * totals["pages"] / totals["brush alone"]}


def missed_visits(scenario: Scenario) -> None:
    """Put four samples of another region into each page, and leave the predictions as they are."""
    random, truth, samples = np.random.default_rng(0), scenario.truth, scenario.samples
    pure = np.flatnonzero((truth >= 0) & (truth == np.roll(truth, 1 - SHORTEST_VISIT)))
    pure = pure[pure < len(truth) - SHORTEST_VISIT]
    if len(np.unique(truth[pure])) < 2:
        return
    donors = {code: pure[truth[pure] != code] for code in REGIONS}
    right = pure[scenario.proposals.codes[pure] == truth[pure]]
    found: dict[str, list[bool]] = {"across a boundary": [], "between SW and IF": []}
    for _ in range(VISITS_A_PAGE):
        flux, placed = np.array(scenario.timeline.flux), []
        for page in scenario.pages:
            if len(hosts := right[slice(*np.searchsorted(right, [page.start, page.stop]))]):
                host = random.choice(hosts)
                donor = random.choice(donors[truth[host]])
                flux[host : host + SHORTEST_VISIT] = scenario.timeline.flux[
                    donor : donor + SHORTEST_VISIT
                ]
                placed.append((page, host, {truth[host], truth[donor]} == {SW, IF}))
        spots = scenario.spots(flux)
        for page, host, upstream in placed:
            start, stop = samples.span(slice(host, host + SHORTEST_VISIT))
            pixels = SHORTEST_VISIT / reviewers.samples_per_pixel(samples, page)
            marked = ((spots["start"] <= stop) & (spots["stop"] >= start)).any()
            [*found.values()][upstream].append(marked or pixels >= reviewers.SEEN_FROM_PIXELS)
    cells = (f"{kind} {sum(each)} of {len(each)}" for kind, each in found.items())
    print(f"| {scenario.name} | visible or marked: {' | '.join(cells)} |", flush=True)


def corrections(scenario: Scenario) -> dict[str, np.ndarray]:
    """Labels from two ways of working: a few strokes, and the first pages checked."""
    truth, proposed = scenario.truth, scenario.proposals.codes
    wrong = (proposed != truth) & (truth >= 0) & (proposed >= 0)
    pair = np.where(wrong, 4 * truth + proposed, -1)
    first, stop = runs(pair)
    commonest = np.flatnonzero(pair[first] == np.bincount(pair[wrong], minlength=1).argmax())
    strokes, pages = scenario.blank.copy(), scenario.blank.copy()
    for run in commonest[np.argsort((first - stop)[commonest])[:CORRECTIONS]]:
        part = slice(first[run], min(stop[run], first[run] + 200))
        strokes[part] = truth[part]
    part = slice(0, scenario.pages[min(len(scenario.pages) // 2, 8)].start)
    pages[part] = np.where(truth >= 0, truth, proposed)[part]
    return {f"{CORRECTIONS} strokes": strokes, "first pages": pages}


def trained(scenario: Scenario, labels: np.ndarray) -> np.ndarray:
    """The proposals after three epochs of the Train command."""
    with tempfile.TemporaryDirectory() as folder:
        with Project.create(Path(folder, "project"), scenario.folders) as project:
            rows = covering(scenario.samples, slice(None), labels, only=labels != UNLABELLED)
            project.labels.paint(1, rows, "Corrections")
        classifier.train(Path(folder, "project"), model := Path(folder, "short.keras"), epochs=3)
        return scenario.proposed_by(model).proposals.codes


def teaching(scenario: Scenario, name: str, labels: np.ndarray, train: bool = False) -> None:
    """Each region's share of right proposals before and after, on the samples with no label."""
    rest, basis = labels == UNLABELLED, Basis(scenario.predictions)
    if rest.all():
        return
    lesson = scenario.assessor.learn(basis, marks_of(labels), np.zeros_like(rest))
    tracks = [lesson.before, lesson.after, *([trained(scenario, labels)] if train else [])]
    shares = [recalls(codes[rest], scenario.truth[rest]) for codes in tracks]
    cells = [f"{TOKENS[c]} {' to '.join(f'{s[c]:.1%}' for s in shares)}" for c in shares[0]]
    said = " | ".join(cells) if lesson.layers or train else "too few corrections to learn from"
    print(f"| {scenario.name}, {name} | {said} |", flush=True)


def teaching_across_days(train: bool) -> None:
    """Every real day but one is checked, and the one is measured."""
    every = real(*REAL_DAYS)
    checked = np.where(every.truth >= 0, every.truth, every.proposals.codes)
    for day in TRAINED_DAYS if train else REAL_DAYS:
        labels = checked.copy()
        labels[every.samples.within(utc.parse(day), utc.parse(day) + 36 * utc.HOUR)] = UNLABELLED
        teaching(every, f"all but {day}", labels, train)


def speed() -> None:
    """In a real window, on a simulated month with its field."""
    from benchmarks.frames import Desk
    from benchmarks.screen import screen

    with common.fresh_home(), screen():
        desk = Desk(common.archive("light-month"))
        find, review = desk.window.menus.find, desk.window.review
        find("Predict").trigger()
        desk.settle()
        for name, turn in (("Space", review.controller.next), ("Return", review.controller.check)):
            times = []
            for _ in range(20):
                times.append(desk.on_screen(turn))
                desk.settle()
            common.report(f"a page turn with {name}, median", statistics.median(times), "ms")
            common.report(f"a page turn with {name}, worst of 20", max(times), "ms")
        common.report("the month sheet", desk.on_screen(find("Month sheet").trigger), "ms")
        desk.session.editor.paint(slice(-5000, None), IF, "A correction")
        desk.settle()
        seconds = common.seconds(lambda: (review.teaching.learn(), desk.settle()))
        common.report("teaching, until its preview", seconds, "s")
        desk.close()


def main() -> None:
    parts = sys.argv[1:] or ["gestures", "visits", "teaching", "speed"]
    common.DATA.mkdir(parents=True, exist_ok=True)
    os.environ["MMS_LABELER_HOME"] = str(common.DATA / "review-cache")
    for kind in ("usual", "storm") if "gestures" in parts else ():
        rows = [gestures(month(kind, seed)) for seed in SEEDS]
        for way in rows[0]:
            low, *_, high = values = sorted(row[way] for row in rows)
            print(f"| {kind}: {way} | {statistics.median(values):.0f} | {low:.0f} to {high:.0f} |")
    has_real = common.REAL.is_dir() and set(parts) != {"speed"}
    days = [real(day) for day in REAL_DAYS] if has_real else []
    for day in days if "gestures" in parts else ():
        gestures(day)
    if {"visits", "teaching"} & set(parts):
        for scenario in (*(month(kind, SEEDS[0]) for kind in CONDITIONS), *days):
            if "visits" in parts:
                missed_visits(scenario)
            for name, labels in corrections(scenario).items() if "teaching" in parts else ():
                teaching(scenario, name, labels)
    if "training" in parts:
        extreme = month("extreme", SEEDS[0])
        teaching(extreme, "first pages", corrections(extreme)["first pages"], train=True)
    if has_real and {"teaching", "training"} & set(parts):
        teaching_across_days("training" in parts)
    if "speed" in parts:
        speed()


if __name__ == "__main__":
    main()
