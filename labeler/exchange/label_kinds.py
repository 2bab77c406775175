"""Choosing labels by how they were made, or by whether a person checked them."""

import re
from collections.abc import Sequence
from typing import Final

import numpy as np

from labeler.arrays import Mask
from labeler.errors import LabelerError, option
from labeler.labels.intervals import Provenance

ORIGINS: Final = ("painted", "accepted", "imported")
CHECKED: Final = "checked"
ALL_LABELS: Final = ",".join(ORIGINS)


def parse_kinds(text: str) -> set[str]:
    kinds = set(re.split(r"[\s,]+", text.strip().lower()))
    if not kinds <= {*ORIGINS, CHECKED}:
        raise LabelerError(f"{option('labels')} takes any of {', '.join(ORIGINS)}, {CHECKED}")
    return kinds


def of_kinds(provenance: Sequence[Provenance], text: str) -> Mask:
    """Whether each provenance is of any kind in `text`. A last False serves `NO_PROVENANCE`."""
    kinds = parse_kinds(text)
    chosen = [
        each.origin.name.lower() in kinds or (each.checked and CHECKED in kinds)
        for each in provenance
    ]
    return np.array([*chosen, False])
