"""Scripted reviewers who know the truth, but see only what is drawn, and must look at all data.

Every key, drag, pan and zoom counts as one gesture, and so does looking at each page.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from labeler.arrays import runs
from labeler.classes import REGIONS, UNK, UNLABELLED
from labeler.ions import SAMPLE_NS
from labeler.project.review_store import Marks
from labeler.review.assessment import Assessor, Basis
from labeler.review.pages import PIXELS, class_runs, cut_pages, framed, visits_in

OVERALL, EACH_REGION = 0.99, 0.95
SEEN_FROM_PIXELS = 2
"""A narrower error is not noticed."""
CAREFUL = 4
"""A careful reviewer mends every error of this many samples."""
_TEACHES_AFTER = 1000
"""Corrected samples since the last lesson."""


def recalls(codes, truth) -> dict[int, float]:
    return {c: np.mean(codes[truth == c] == c) for c in REGIONS if (truth == c).any()}


def agreement(codes, truth) -> float:
    """Over the samples whose truth is a region. UNK or no label there is an error."""
    return float(np.mean((codes == truth)[truth >= 0]))


def good_enough(codes, truth) -> bool:
    return agreement(codes, truth) >= OVERALL and min(recalls(codes, truth).values()) >= EACH_REGION


def marks_of(codes, painted=None) -> Marks:
    """Every label is checked, and by default painted."""
    labelled, nowhere = codes != UNLABELLED, np.zeros(len(codes), bool)
    return Marks(codes, labelled, nowhere, labelled if painted is None else painted, nowhere)


def samples_per_pixel(samples, page: slice) -> float:
    start, stop = framed(*samples.span(page))
    return (stop - start) / SAMPLE_NS / PIXELS


@dataclass
class Effort:
    codes: np.ndarray
    gestures: Counter = field(default_factory=Counter)
    in_hand: int = REGIONS[0]

    @property
    def total(self) -> int:
        return self.gestures.total()

    def mend(self, truth, view: slice, per_pixel: float, least: float, weights) -> np.ndarray:
        """Make the strokes that gain most, while each gains at least so much. Says where.

        They are exact to a pixel. One may sweep over short visits that a later one restores.
        """
        codes, truth, step = self.codes[view], truth[view], max(round(per_pixel), 1)
        first, stop = runs(truth, codes != np.roll(codes, 1))
        seen = np.repeat(stop - first >= SEEN_FROM_PIXELS * per_pixel, stop - first)
        truth = np.where(seen | (codes == truth), truth, UNK)
        weight = np.where(truth >= 0, weights[np.maximum(truth, 0)], 0)
        painted, pixels = np.zeros(len(codes), bool), np.arange(0, len(codes), step)
        while True:
            best, right = (least, None, None), codes == truth
            for code in np.unique(truth[~right & (truth >= 0)]):
                gain = weight * ((truth == code).astype(int) - right)
                total = np.append(0, np.cumsum(np.add.reduceat(gain, pixels)))
                end = int((total - np.minimum.accumulate(total)).argmax())
                begin = end - int(total[end::-1].argmin())
                if total[end] - total[begin] >= best[0]:
                    best = total[end] - total[begin], slice(begin * step, end * step), int(code)
            _, part, code = best
            if part is None:
                return painted
            self.gestures.update(keys=int(code != self.in_hand), drags=1)
            codes[part], painted[part], self.in_hand = code, True, code


Reviewer = Callable[[float, np.ndarray], Effort]
"""From the smallest error worth a stroke, and the weight of each region."""


def with_hindsight(reviewer: Reviewer, truth) -> Effort:
    """The least effort that is good enough, over a grid of both; or else the best labels."""
    counts = np.bincount(truth[truth >= 0], minlength=len(REGIONS))
    rarity = np.maximum(counts.max() / np.maximum(counts, 1), 1)
    tried = []
    for power in (0, 0.5):
        for least in (256, 128, 64, 48, 32, 24, 16, 12, 8, 4, 1):
            tried.append(reviewer(least, rarity**power))
            if good_enough(tried[-1].codes, truth):
                break
    if enough := [each for each in tried if good_enough(each.codes, truth)]:
        return min(enough, key=lambda effort: effort.total)
    return max(tried, key=lambda effort: agreement(effort.codes, truth))


def by_brush(start, truth) -> Reviewer:
    """Two keys give everything its `start`. Then page at one sample a pixel, and brush.

    Gaps cost nothing to pass, and UNK is never painted.
    """

    def review(least, weights) -> Effort:
        effort = Effort(start.copy(), Counter(keys=2))
        for first in range(0, len(truth), PIXELS):
            effort.gestures.update(zooms=int(first == 0), pans=int(first > 0), looks=1)
            effort.mend(truth, slice(first, first + PIXELS), 1, least, weights)
        return effort

    return review


def by_pages(assessor: Assessor, predictions, truth) -> Reviewer:
    """Space, and on each page a look, strokes and Return. Spots are not zoomed to.

    After many corrections the model is taught, which costs two keys and a look.
    """
    samples, nowhere = assessor.timeline.samples, np.zeros(len(truth), bool)
    untaught = assessor.proposals(Basis(predictions)).codes

    def review(least, weights) -> Effort:
        effort = Effort(np.full_like(truth, UNLABELLED), Counter(keys=1))
        proposed, painted = untaught, nowhere.copy()
        first = corrected = 0
        visits = visits_in(class_runs(samples, proposed, marks_of(effort.codes)))
        bounds = cut_pages(samples, visits)
        while first < len(truth):
            page = slice(first, first := int(bounds[np.searchsorted(bounds, first, "right")]))
            effort.codes[page] = proposed[page]
            effort.gestures.update(looks=1, keys=1)
            painted[page] = effort.mend(
                truth, page, samples_per_pixel(samples, page), least, weights
            )
            corrected += np.count_nonzero(effort.codes[page] != proposed[page])
            if corrected >= _TEACHES_AFTER and first < len(truth):
                effort.gestures.update(teaching=3)
                marks, corrected = marks_of(effort.codes, painted), 0
                proposed = assessor.learn(Basis(predictions), marks, nowhere).after
                visits = visits_in(class_runs(samples, proposed, marks))
                bounds = cut_pages(samples, visits, kept=samples.span(page))
        return effort

    return review
