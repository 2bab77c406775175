"""What can be asked of a simulation beyond its time range."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True)
class Conditions:
    """The defaults span ordinary days, and the factors scale them."""

    table: str | None = None
    """A name in `ENERGY_TABLES`. None is the table of the date, or any for independent draws."""
    wind_speed: float = 1.0
    density: float = 1.0
    """Scales the wind, and so the sheath."""
    background: float = 1.0
    sensitivity: float = 1.0
    """Counts for a given flux."""
    solar_particles: float = 0.0
    """Typical peak flux of energetic ions that fill the wind without making it foreshock."""


USUAL: Final = Conditions()
UNFAMILIAR: Final = Conditions(
    wind_speed=1.3, density=0.3, background=3.0, sensitivity=0.5, solar_particles=1.5e5
)
"""A storm: fast, thin wind full of solar energetic particles."""
