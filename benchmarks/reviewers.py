"""Scripted reviewers who know the truth, but act only on what is in view.

Every key, drag, pan and zoom counts as one gesture, and so does looking at each page or item.
Each reviewer is stopped at the moment at which the labels are good enough.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from labeler.review.queue import framed, outside

from labeler.classes import REGIONS, UNK, UNLABELLED
from labeler.labels.intervals import INTERVAL
from labeler.project.review_store import Marks
from labeler.review.assessment import Assessor

PIXELS = 1000
"""The width of the timeline. A stroke is exact to one pixel, or one sample."""
ZOOMS = (1, 2, 4, 8, 16, 32)
"""Samples to a pixel."""
OVERALL, EACH_REGION = 0.99, 0.95
_WORTH_A_STROKE = 12
"""In the queue, fewer wrong samples than this are left alone."""


def recalls(codes, truth) -> dict[int, float]:
    return {c: np.mean(codes[truth == c] == c) for c in (*REGIONS, UNK) if (truth == c).any()}


def agreement(codes, truth) -> float:
    """Over the samples whose truth is a region. UNK or no label there is an error."""
    return float(np.mean((codes == truth)[truth >= 0]))


def good_enough(codes, truth) -> bool:
    return agreement(codes, truth) >= OVERALL and all(
        share >= EACH_REGION for code, share in recalls(codes, truth).items() if code != UNK
    )


@dataclass
class Effort:
    codes: np.ndarray
    gestures: Counter = field(default_factory=Counter)
    in_hand: int = REGIONS[0]
    reached: bool = False

    @property
    def total(self) -> int:
        return self.gestures.total()

    def stroke(self, part: slice, code: int) -> None:
        self.gestures.update(keys=int(code != self.in_hand), drags=1)
        self.codes[part], self.in_hand = code, code


def strokes(codes, truth, view: slice, least: float, weights) -> list[tuple[slice, int]]:
    """The strokes that mend most in a view, while each gains at least so much.

    One may sweep over short visits that a later one restores.
    """
    codes, truth = codes[view].copy(), truth[view]
    step = -(-len(codes) // PIXELS)
    weight = np.where(truth >= 0, weights[np.maximum(truth, 0)], 0)
    found = []
    while True:
        best = (least, None, None)
        right = codes == truth
        for code in np.unique(truth[~right & (truth >= 0)]):
            gain = weight * ((truth == code).astype(int) - right)
            total = np.append(0, np.cumsum(np.add.reduceat(gain, np.arange(0, len(gain), step))))
            stop = int((total - np.minimum.accumulate(total)).argmax())
            first = stop - int(total[stop::-1].argmin())
            if total[stop] - total[first] >= best[0]:
                best = total[stop] - total[first], slice(first * step, stop * step), int(code)
        _, part, code = best
        if part is None:
            return found
        codes[part] = code
        found.append((slice(view.start + part.start, min(view.start + part.stop, view.stop)), code))


def _mend_by_pages(start, truth, page: int, least: float, weights) -> Effort:
    effort = Effort(start.copy(), Counter(keys=2))
    for first in range(0, len(truth), page):
        if good_enough(effort.codes, truth):
            break
        effort.gestures.update(
            zooms=int(first == 0 and page < len(truth)), pans=int(first > 0), looks=1
        )
        view = slice(first, min(first + page, len(truth)))
        for part, code in strokes(effort.codes, truth, view, least, weights):
            effort.stroke(part, code)
            if view.stop == len(truth) and good_enough(effort.codes, truth):
                break
    effort.reached = good_enough(effort.codes, truth)
    return effort


def mend_by_brush(start, truth, zooms=ZOOMS) -> Effort:
    """Two keys give everything its `start`; then page through it, and brush.

    The zoom, the smallest error worth a stroke and the care for rare regions are the best of a
    grid, chosen with hindsight. Gaps cost nothing to pass, and UNK is never painted.
    """
    counts = np.bincount(truth[truth >= 0], minlength=len(REGIONS))
    rarity = np.maximum(counts.max() / np.maximum(counts, 1), 1)
    tried = []
    for zoom, power in product(zooms, (0, 0.5, 1)):
        for least in (256, 128, 96, 64, 48, 32, 24, 16, 12, 8, 4, 1):
            effort = _mend_by_pages(start, truth, zoom * PIXELS, least, rarity**power)
            if effort.reached:
                break
        tried.append(effort)
    return min(tried, key=lambda effort: (not effort.reached, effort.total))


def brush_alone(truth, zooms=ZOOMS) -> Effort:
    """Select everything and give it the commonest class, and then mend."""
    return mend_by_brush(np.full_like(truth, np.bincount(truth[truth >= 0]).argmax()), truth, zooms)


def by_queue(assessor: Assessor, truth, *, learning: bool = True, most: int = 3000) -> Effort:
    """Space, and then item after item. At the end, two keys accept all the other proposals."""
    samples, nothing = assessor.samples, np.empty(0, INTERVAL)
    effort = Effort(np.full_like(truth, UNLABELLED), Counter(keys=2))
    skipped, in_bulk = np.zeros((2, len(truth)), bool)
    stale = None
    while True:
        checked = effort.codes != UNLABELLED
        marks = Marks(effort.codes, checked, in_bulk, checked, skipped)
        proposals = assessor.proposals(assessor.learn(marks) if learning else {})
        shown = np.where(checked, effort.codes, proposals.codes)
        effort.reached = good_enough(shown, truth)
        items = assessor.queue(proposals, marks, nothing)
        items = items[~items["skipped"]]
        if effort.reached or not len(items) or effort.total >= most:
            effort.codes = shown
            return effort
        item = stale[0] if stale is not None and len(stale) else items[0]
        effort.gestures.update(keys=int(not effort.gestures["looks"]), looks=1)
        part, view = samples.within(item["start"], item["stop"]), samples.within(*framed(item))
        corrected = _answer(effort, shown, truth, part, view)
        skipped[part] |= effort.codes[part] == UNLABELLED
        # The window waits for the refit after a correction, and otherwise moves on at once.
        stale = None if corrected else items[outside(items, item["start"], item["stop"])]


def _answer(effort: Effort, shown, truth, part: slice, view: slice) -> bool:
    """A class key if that is all it takes; else any strokes in view, then Return or Space."""
    known = truth[part] >= 0

    def right(codes) -> bool:
        return np.count_nonzero((codes != truth[part]) & known) <= max(2, known.sum() // 50)

    def needed(codes) -> list[tuple[slice, int]]:
        return strokes(codes, truth, view, _WORTH_A_STROKE, np.ones(len(REGIONS)))

    effort.gestures["keys"] += 1
    if not right(shown[part]):
        relabelled = shown.copy()
        relabelled[part] = code = np.bincount(truth[part][known]).argmax()
        if right(code) and not needed(relabelled):
            effort.codes[part] = effort.in_hand = code
            return True
    mends = needed(shown)
    if mends and mends[0][1] != effort.in_hand:
        effort.gestures["keys"] += 1  # Esc, or the class key would label the item.
    for stroke, code in mends:
        effort.stroke(stroke, code)
        shown[stroke] = code
    if right(shown[part]):
        effort.codes[part] = shown[part]
    return bool(mends)
