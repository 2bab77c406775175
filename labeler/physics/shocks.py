"""Quantities of a boundary, from the vectors on its two sides. Vectors lie along the last axis."""

from typing import Final

import numpy as np

from labeler.arrays import Array

_ALFVEN_KMS: Final = 21.812
"""The Alfvén speed of 1 nT and one proton per cm^3."""
_PRESSURE_NPA: Final = 1.67262e-6
"""The dynamic pressure of one proton per cm^3 at 1 km/s."""


def ratio(above: Array, below: Array) -> Array:
    """NaN unless the divisor is positive."""
    return np.asarray(above / np.where(below > 0, below, np.nan))


def unit(vector: Array) -> Array:
    return ratio(vector, np.linalg.norm(vector, axis=-1, keepdims=True))


def angle_between(one: Array, other: Array) -> Array:
    """In degrees, from 0 to 180."""
    return np.asarray(np.degrees(np.arccos((unit(one) * unit(other)).sum(axis=-1).clip(-1, 1))))


def theta_bn(field: Array, normal: Array) -> Array:
    """Degrees between the upstream field and the shock's normal, from 0 to 90."""
    return np.asarray(90 - np.abs(90 - angle_between(field, normal)))


def coplanarity_normal(upstream: Array, downstream: Array) -> Array:
    """The normal, of either sign, in the plane of the two fields and square to their change."""
    return unit(np.cross(np.cross(downstream, upstream), downstream - upstream))


def alfven_mach(velocity_kms: Array, normal: Array, strength_nt: Array, density_cc: Array) -> Array:
    """For protons, and a shock at rest."""
    inflow = np.abs((velocity_kms * normal).sum(axis=-1))
    root = np.sqrt(np.where(density_cc > 0, density_cc, np.nan))
    return ratio(inflow * root, _ALFVEN_KMS * strength_nt)


def dynamic_pressure(velocity_kms: Array, density_cc: Array) -> Array:
    """In nPa, for protons."""
    return np.asarray(_PRESSURE_NPA * density_cc * np.square(velocity_kms).sum(axis=-1))
