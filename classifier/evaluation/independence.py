"""Which labels may give an accuracy: those that were made without a model's proposals."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import UNK, UNLABELLED
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin, Provenance

SHORTEST_STRETCH: Final = 20 * utc.MINUTE
"""Less paint than this in a row is taken for a correction."""
_LONGEST_HOLE: Final = utc.MINUTE
_WRONG_THROUGHOUT: Final = 0.9


class Basis(IntEnum):
    """How a sample came by its label."""

    UNLABELLED = 0
    INDEPENDENT = 1
    """Imported, or in a stretch that was painted whole."""
    BULK_ACCEPTED = 2
    LEFT_UNCHANGED = 3
    """Accepted by a person who was looking at it."""
    CORRECTION = 4
    REVIEW_CORRECTION = 5
    """A correction beside labels that were left unchanged."""


def basis_of(
    codes: Codes, provenance_id: Array, provenance: Sequence[Provenance], predicted: Codes
) -> Array:
    """The `Basis` of each sample's label. The samples are in time order."""
    basis = np.array([*map(_usual_basis, provenance), Basis.INDEPENDENT], np.int8)
    basis = basis[np.minimum(provenance_id, len(provenance))]
    basis[codes == UNLABELLED] = Basis.UNLABELLED
    painted = basis == Basis.CORRECTION
    if not painted.any():
        return basis
    first, stop = runs(_with_short_holes(painted | (basis == Basis.INDEPENDENT), basis))

    def count(mask: Mask) -> Array:
        return np.add.reduceat(mask, first, dtype=np.intp)

    def beside(*kinds: Basis) -> Mask:
        padded = np.isin(np.pad(basis, 1), kinds)
        return np.asarray(padded[first] | padded[stop + 1])

    one_class = sum(count(codes == code) > 0 for code in np.unique(codes[codes > UNK])) <= 1
    mends = count(painted & (codes != predicted)) > _WRONG_THROUGHOUT * (stop - first)
    patch = one_class & (mends | beside(Basis.BULK_ACCEPTED, Basis.LEFT_UNCHANGED))
    whole = (stop - first >= SHORTEST_STRETCH // SAMPLE_NS) & ~patch
    choices = Basis.INDEPENDENT, Basis.REVIEW_CORRECTION
    kind = np.select([whole, beside(Basis.LEFT_UNCHANGED)], choices, Basis.CORRECTION)
    return np.where(painted, np.repeat(kind, stop - first), basis)


def _usual_basis(provenance: Provenance) -> Basis:
    if provenance.origin == Origin.ACCEPTED:
        return Basis.LEFT_UNCHANGED if provenance.checked else Basis.BULK_ACCEPTED
    return Basis.CORRECTION if provenance.origin == Origin.PAINTED else Basis.INDEPENDENT


def _with_short_holes(chosen: Mask, basis: Array) -> Mask:
    """Also true where a brush left a few samples unlabelled."""
    first, stop = runs(basis == Basis.UNLABELLED)
    padded = np.pad(chosen, 1)
    hole = (stop - first <= _LONGEST_HOLE // SAMPLE_NS) & padded[first] & padded[stop + 1]
    return np.asarray(chosen | (np.repeat(hole, stop - first) & (basis == Basis.UNLABELLED)))
