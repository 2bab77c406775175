"""The Dual Ion Spectrometers: energy tables, background, counting and lossy compression."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from classifier.simulator.conditions import Conditions
from classifier.simulator.populations import PHI_DEG, THETA_DEG
from classifier.simulator.weather import HOUR, MINUTE, Weather
from labeler.arrays import Array, Epochs, Floats
from labeler.errors import LabelerError
from labeler.ions import CHANNELS, FLUX_PER_PSD_EV2, Distributions

_LOWEST: Final = (2.16, 3.91, 7.07)
ENERGY_TABLES: Final = {
    "0-2": np.geomspace(11.33, 26584.79, CHANNELS),
    "3-5": np.append(_LOWEST, np.geomspace(10.93, 28301.89, CHANNELS - len(_LOWEST))),
    "15-17": np.append(_LOWEST, np.geomspace(10.93, 17800, CHANNELS - len(_LOWEST))),
    # Solar-wind mode. Only its ends are known, and only roughly.
    "12-14": np.geomspace(200, 8500, CHANNELS),
}

_EFFECTIVE_CELLS: Final = 415
"""How many equal cells have the noise of the solid-angle-weighted mean over all 512."""
_BUSY: Final = np.array([0.25, 0.4, 1, 0.08])
"""How hard each region's ions work the compression, which loses most in dense plasma."""


def energy_table(name: str) -> Floats:
    if name not in ENERGY_TABLES:
        raise LabelerError(f"There is no energy table {name!r}. Choose {', '.join(ENERGY_TABLES)}.")
    return ENERGY_TABLES[name].astype(np.float32)


def table_of(day: np.datetime64) -> str:
    """The table that flew at about that date."""
    if day < np.datetime64("2017-01-01"):
        return "0-2"
    return "3-5" if day < np.datetime64("2018-07-01") else "15-17"


def any_tables(weather: Weather) -> Floats:
    """(N, 32): mostly tables that flew, the rest made up, so that none can give a class away."""
    flown = np.stack(list(ENERGY_TABLES.values()))
    choice = np.searchsorted([0.22, 0.5, 0.8, 0.87], weather.uniform("table"))
    lowest = weather.log("table lowest", 2, 20, 250)
    highest = weather.log("table highest", 7000, 20000, 32000)
    invented = np.geomspace(lowest, highest, CHANNELS, axis=1)
    tables = np.where((choice < len(flown))[:, None], flown[choice % len(flown)], invented)
    return tables.astype(np.float32)


def one_count_flux(level: Array, energy: Floats) -> Floats:
    """(N, 32) flux that gives one count in one cell: `level` above 3 keV, and less below."""
    slope = np.interp(np.log(energy), np.log([2, 3000]), [0.64, 1])
    return np.asarray(level[:, None] * slope, np.float32)


def one_count_psd(one_count: Floats, energy: Floats) -> Floats:
    """(N, 32, 1, 1) phase-space density of that flux."""
    psd = one_count / (FLUX_PER_PSD_EV2 * np.square(energy, dtype=float))
    return psd.astype(np.float32)[:, :, None, None]


@dataclass(frozen=True)
class Detector:
    """The instrument's state in N samples."""

    energy: Floats
    one_count: Floats
    background: Array
    """(N,) counts in each cell from penetrating radiation and noise."""
    patchiness: Array
    """(N,) relative scatter of a channel's faintest counts, which compression keeps or drops."""
    pedestal: Array
    """(N,) counts that compression leaves in every cell: 1 or 2 in the high-sensitivity state."""

    @classmethod
    def during(
        cls, weather: Weather, energy: Floats, conditions: Conditions, fractions: Array
    ) -> Self:
        """For samples that hold these (N, 4) fractions of the regions."""
        busy = fractions @ _BUSY
        level = weather.log("one count", 7e4, 1e5, 1.15e5, 1.3e5, 1.8e5, period=200 * HOUR)
        flux = weather.log("background", 1.5e3, 8e3, 1.3e4, 2e4, 6e4, period=24 * HOUR)
        patchy = weather.happens("patchy", 0.25 + 1.2 * np.sqrt(busy), 20 * MINUTE)
        raised = weather.happens("pedestal", 0.02 + 0.6 * busy**2, 4 * HOUR)
        return cls(
            energy,
            one_count_flux(level / conditions.sensitivity, energy),
            conditions.background * flux / level,
            np.where(patchy, weather.linear("patchiness", 0.3, 1.1, 1.6, period=9 * MINUTE), 0.12),
            raised * (1.0 + weather.happens("doubled pedestal", 0.08, 40)),
        )

    def floor(self) -> Array:
        """(N, 32) the mean flux reported where there are no ions."""
        return np.asarray(self.one_count * np.maximum(self.pedestal, self.background)[:, None])

    def omni(self, flux: Array, rng: np.random.Generator) -> Floats:
        """The omni spectrum reported for a true one, without going through the sky."""
        mean = flux / self.one_count
        mean = (mean + self.background[:, None]) * self._kept(mean, rng)
        counts = rng.poisson(mean * _EFFECTIVE_CELLS) / _EFFECTIVE_CELLS
        # On average, raising a Poisson count to 1 adds exp(-mean), and to 2 a further term.
        level = self.pedestal[:, None]
        counts += (level + (level > 1) * mean) * np.exp(-mean)
        return np.asarray(counts * self.one_count, np.float32)

    def counts(self, flux: Floats, rng: np.random.Generator) -> Floats:
        """Turn the true flux of every cell into its counts, in place."""
        for row, cells in enumerate(flux):
            cells /= self.one_count[row, :, None, None]
        signal = flux.mean((2, 3))
        kept = self._kept(signal, rng)[:, :, None, None]
        # Where compression is erratic, stray counts come in stripes along the polar angle.
        stripes = rng.exponential(size=(*signal.shape, 1, flux.shape[3]))
        striped = np.minimum(self.patchiness / 2, 1)[:, None, None, None]
        stray = self.background[:, None, None, None] * (1 + striped * (stripes - 1))
        for row, cells in enumerate(flux):
            np.maximum(rng.poisson((cells + stray[row]) * kept[row]), self.pedestal[row], out=cells)
        return flux

    def _kept(self, mean: Array, rng: np.random.Generator) -> Array:
        """Each channel's gain through compression: erratic only below about a count a cell."""
        scatter = self.patchiness[:, None] / (1 + 4 * mean + 8 * mean**2) + 0.01
        return np.asarray(rng.gamma(scatter**-2, scatter**2))


def distributions(epoch: Epochs, energy: Floats, psd: Floats) -> Distributions:
    """Samples on the fast-survey look directions."""
    return Distributions(epoch, energy, THETA_DEG, np.tile(PHI_DEG, (len(epoch), 1)), psd)
