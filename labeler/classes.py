"""The plasma regions, and the codes that stand for them in arrays and files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import DTypeLike

from labeler.arrays import Array, Codes

UNLABELLED: Final = -128
"""No label. UNK is a label: somebody looked, and it is a mixture or unclear."""
UNK: Final = -1
SW: Final = 0
IF: Final = 1
MSH: Final = 2
MSP: Final = 3

REGIONS: Final = (SW, IF, MSH, MSP)
"""What a model tells apart, in the order of its probabilities."""


@dataclass(frozen=True)
class RegionClass:
    """One row of a project's class table."""

    code: int
    token: str
    """What files and models call the class. It never changes."""
    name: str
    colour: str
    key: str
    parent: int
    """The paper's region that this class counts as."""


# Okabe and Ito's colours, which stay apart under every common colour blindness.
DEFAULT_CLASSES: Final = (
    RegionClass(SW, "SW", "Solar wind", "#3d9be0", "1", SW),
    RegionClass(IF, "IF", "Ion foreshock", "#009e73", "2", IF),
    RegionClass(MSH, "MSH", "Magnetosheath", "#f0b429", "3", MSH),
    RegionClass(MSP, "MSP", "Magnetosphere", "#d5480f", "4", MSP),
    RegionClass(UNK, "UNK", "Unknown", "#b98ac0", "5", UNK),
)


def map_codes(
    codes: Codes, values: Mapping[int, object], default: object, dtype: DTypeLike = np.int8
) -> Array:
    """The value for each code, or `default` for a code that has none, by one table look-up."""
    table = np.full(256, default, dtype)
    table[list(values)] = list(values.values())
    return table[np.asarray(codes, np.int8).view(np.uint8)]


def class_positions(codes: Codes, classes: Sequence[RegionClass], default: int = -1) -> Array:
    """The position in `classes` of each code's class, or `default`."""
    positions = {each.code: position for position, each in enumerate(classes)}
    return map_codes(codes, positions, default, np.int16)


def parent_regions(codes: Codes, classes: Sequence[RegionClass]) -> Codes:
    """The codes with each of a project's own classes replaced by the region it counts as."""
    parents = {each.code: each.parent for each in (*DEFAULT_CLASSES, *classes)}
    return map_codes(codes, parents, UNLABELLED)


def classes_by_code(classes: Sequence[RegionClass]) -> dict[int, RegionClass]:
    return {each.code: each for each in classes}


def tokens_by_code(classes: Sequence[RegionClass]) -> dict[int, str]:
    return {each.code: each.token for each in classes}


def counts_text(codes: Codes, classes: Sequence[RegionClass]) -> str:
    """How many codes there are of each class, as "SW 1,200, IF 0, ..."."""
    return ", ".join(f"{each.token} {np.count_nonzero(codes == each.code):,}" for each in classes)


TOKENS: Final = tokens_by_code(DEFAULT_CLASSES)

RUBRIC: Final = {
    SW: (
        "A cold beam from the Sun near 1 keV, alphas at twice its energy, "
        "and otherwise only background.",
        "Slow, fast and dense wind",
    ),
    IF: (
        "That beam, and a second population clearly above background, "
        "usually over 2–3 keV and from other directions.",
        "Field-aligned beams, gyrating and diffuse ions",
    ),
    MSH: (
        "One broad, hot, dense population from about 0.1 to several keV.",
        "Subsolar and flank, behind either kind of shock",
    ),
    MSP: (
        "Thin, near isotropic, mostly above several keV, or nearly empty.",
        "Cold ions, plasma sheet, lobes",
    ),
    UNK: (
        "A mixture, or unclear.",
        "Shock foot and ramp, boundary layer, cusp, foreshock transients, bad data",
    ),
}
"""For each class: how it looks in the ions, and what it includes."""
