"""A distribution in velocity space. Every ion is taken for a proton, as FPI's moments do."""

from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from labeler.analysis.cells import Cells
from labeler.archive.field import Field
from labeler.arrays import Array, Floats
from labeler.ions import KM_S_PER_ROOT_EV

_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True)
class Plane:
    """Two perpendicular unit vectors, and what to call them."""

    across: Array
    up: Array
    names: tuple[str, str]

    @property
    def normal(self) -> Array:
        return np.cross(self.across, self.up)


PLANES: Final = {
    "X–Y": Plane(_X, _Y, ("Vx", "Vy")),
    "X–Z": Plane(_X, _Z, ("Vx", "Vz")),
    "Y–Z": Plane(_Y, _Z, ("Vy", "Vz")),
}


def speed_km_s(energy_ev: Array) -> Array:
    return np.asarray(KM_S_PER_ROOT_EV * np.sqrt(energy_ev))


def look_angles(direction: Array) -> tuple[Array, Array]:
    """The polar angle and azimuth, in degrees, at which ions moving along (..., 3) are seen."""
    x, y, z = np.moveaxis(-direction, -1, 0)
    return np.degrees(np.arctan2(np.hypot(x, y), z)), np.degrees(np.arctan2(y, x))


class MeanField(NamedTuple):
    vector_nt: Array
    strength_nt: float
    frame: str
    """GSE or GSM, or "" where the field is unknown."""

    @property
    def beside_ions(self) -> Array:
        """The vector if it is in GSE, which is within 4° of the ions' frame; else NaN."""
        return self.vector_nt if self.frame == "GSE" else np.full(3, np.nan)


NO_FIELD: Final = MeanField(np.full(3, np.nan), np.nan, "")


def mean_field(field: Field, start: int, stop: int) -> MeanField:
    frames = field.frames(start, stop)
    if len(frames) == 1 and len(vectors := field.vectors(start, stop)[1]):
        mean = vectors.mean(axis=0, dtype=float)
        return MeanField(mean[:3], mean[3], frames[0])
    return NO_FIELD


def field_plane(field_nt: Array, flow_km_s: Array) -> Plane | None:
    """The plane that holds the field, across, and the flow. None if either is unknown."""
    with np.errstate(invalid="ignore"):
        along = field_nt / np.linalg.norm(field_nt)
        drift = flow_km_s - (flow_km_s @ along) * along
        up = drift / np.linalg.norm(drift)
    return Plane(along, up, ("V∥", "V⊥")) if np.isfinite(up).all() else None


def velocity_at(log_energy: Array, polar_deg: Array, azimuth_deg: Array) -> Array:
    """(3, N) km/s of the ions that are seen at these energies and look angles."""
    theta, phi = np.radians(polar_deg), np.radians(azimuth_deg)
    look = np.array([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    return np.asarray(-speed_km_s(10**log_energy) * look)


def cut(cells: Cells, plane: Plane, through_km_s: Array, limit_km_s: float, size: int) -> Floats:
    """(size, size) values from the top left, on a plane through a velocity.

    `cells` must be bordered. The axes run to the limit on each side of zero velocity.
    """
    steps = (np.arange(size) + 0.5) * (2 * limit_km_s / size) - limit_km_s
    middle = plane.normal * (plane.normal @ through_km_s)
    across = (middle[:, None] + np.outer(plane.across, steps)).astype(np.float32)
    velocity = across[:, None] - np.outer(plane.up, steps).astype(np.float32)[..., None]
    energy_ev = np.square(velocity).sum(axis=0) / KM_S_PER_ROOT_EV**2
    return cells.at(np.log10(energy_ev + 1e-6), *look_angles(np.moveaxis(velocity, 0, -1)))
