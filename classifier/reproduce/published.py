"""What the paper reports, and how it drew its training sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Codes, Indices
from labeler.classes import IF, MSH, MSP, SW, UNK

PROBE: Final = 1
FRACTION_CLEAR: Final = 0.987
FRACTION_MIXED: Final = 0.0004
"""Of the samples of both months, those with a top probability above 0.7 and below 0.5."""
DRAW_WEIGHTS: Final = {SW: 0.25, IF: 1.0, MSH: 0.3, MSP: 1.0}


@dataclass(frozen=True)
class Month:
    name: str
    labelled: Mapping[int, int]
    """Its column of table 1."""
    trained: Mapping[int, int]
    """Its column of table 2."""
    draws: float
    """As a fraction of its samples. The authors' code has November's; December's fits table 2."""
    accuracy: float
    foreshock_recall: float
    """Both are of the model that was trained on this month, and tested on the other."""

    @property
    def span(self) -> tuple[int, int]:
        start, stop = utc.from_datetime64(np.datetime64(self.name, "M") + np.arange(2)).tolist()
        return start, stop

    @property
    def label_file(self) -> str:
        return f"labels_fpi_fast_dis_dist_{self.name.replace('-', '')}.cdf"

    def draw(self, codes: Codes, random: np.random.Generator) -> Indices:
        """A training set in time order: drawn by class weight with replacement, each kept once."""
        weights = sum(weight * (codes == code) for code, weight in DRAW_WEIGHTS.items())
        count = round(self.draws * len(codes))
        return np.unique(random.choice(len(codes), count, p=weights / np.sum(weights)))


MONTHS: Final = (
    Month(
        "2017-11",
        {UNK: 41_685, SW: 119_934, IF: 24_775, MSH: 67_085, MSP: 24_631},
        {SW: 8_126, IF: 5_954, MSH: 5_306, MSP: 6_146},
        draws=0.10,
        accuracy=0.9839,
        foreshock_recall=0.838,
    ),
    Month(
        "2017-12",
        {UNK: 28_332, SW: 69_719, IF: 20_455, MSH: 51_312, MSP: 21_350},
        {SW: 6_305, IF: 6_601, MSH: 5_612, MSP: 6_757},
        draws=0.15,
        accuracy=0.9891,
        foreshock_recall=0.934,
    ),
)
