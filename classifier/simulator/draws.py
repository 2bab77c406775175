"""Independent labelled samples in memory."""

import numpy as np

from classifier.simulator.conditions import USUAL, Conditions
from classifier.simulator.instrument import (
    Detector,
    any_tables,
    distributions,
    energy_table,
    one_count_psd,
)
from classifier.simulator.populations import Plasma, omni, sky
from classifier.simulator.regions import Setting, mixture
from classifier.simulator.weather import Weather, unit
from labeler.arrays import Array, Codes, Epochs
from labeler.classes import MSH, MSP, REGIONS
from labeler.ions import SAMPLE_NS, Distributions, Spectra


def balanced_codes(count: int) -> Codes:
    """SW, IF, MSH, MSP, SW, ..."""
    return np.resize(np.array(REGIONS, np.int8), count)


def draw_spectra(codes: Codes, *, seed: int = 0, conditions: Conditions = USUAL) -> Spectra:
    """One simulated omni spectrum of each region in `codes`, each from a day of its own."""
    return mixed_spectra(np.eye(len(REGIONS))[codes], seed, conditions)


def draw_distributions(
    codes: Codes, *, seed: int = 0, conditions: Conditions = USUAL
) -> Distributions:
    """As `draw_spectra`, in 3D. The same seed gives the same plasma."""
    return mixed_distributions(np.eye(len(REGIONS))[codes], seed, conditions)


def mixed_spectra(fractions: Array, seed: int, conditions: Conditions = USUAL) -> Spectra:
    """As `draw_spectra`, for samples with (N, 4) fractions of the regions."""
    plasma, detector = draw_plasma(fractions, seed, conditions)
    flux = detector.omni(omni(plasma, len(fractions)), np.random.default_rng(seed))
    return Spectra(consecutive_epochs(len(fractions)), detector.energy, flux)


def mixed_distributions(
    fractions: Array, seed: int, conditions: Conditions = USUAL
) -> Distributions:
    plasma, detector = draw_plasma(fractions, seed, conditions)
    psd = detector.counts(sky(plasma, len(fractions)), np.random.default_rng(seed))
    psd *= one_count_psd(detector.one_count, detector.energy)
    return distributions(consecutive_epochs(len(fractions)), detector.energy, psd)


def draw_plasma(
    fractions: Array, seed: int, conditions: Conditions = USUAL
) -> tuple[Plasma, Detector]:
    """The ions and the instrument's state, before anything is counted."""
    weather = Weather.independent(seed, len(fractions))
    if conditions.table is None:
        energy = any_tables(weather)
    else:
        energy = np.tile(energy_table(conditions.table), (len(fractions), 1))
    detector = Detector.during(weather, energy, conditions, fractions)
    # Boundary layers lie on the dayside: sheath mixed with an empty lobe is just thin sheath.
    sunward = 0.4 * fractions[:, MSH] + 2 * (fractions[:, MSH] * fractions[:, MSP] > 0)
    zenith = unit(weather.vector("zenith") * [1, 1, 0.4] + np.outer(sunward, [1, 0, 0]))
    parallel = np.clip(weather.linear("parallel", -1, 2), 0, 1)
    setting = Setting(weather, conditions, energy, detector.floor(), zenith, parallel)
    return mixture(setting, fractions), detector


def consecutive_epochs(count: int) -> Epochs:
    return np.arange(count, dtype=np.int64) * SAMPLE_NS
