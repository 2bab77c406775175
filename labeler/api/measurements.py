"""Ion and field data as xarray and pandas objects."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Final

import numpy as np
import pandas as pd
import xarray as xr

from labeler import utc
from labeler.api.frames import timestamps, tokens
from labeler.api.problems import warn_of
from labeler.archive.cdf import Unreadable
from labeler.archive.files import DIST, FGM, MOMS, DataFile
from labeler.archive.fpi import MOMENTS, IonFile
from labeler.archive.samples import Samples, merge_epochs
from labeler.archive.timeline import load_timeline, mixing
from labeler.arrays import Epochs, runs
from labeler.errors import LabelerError, Problem, listed
from labeler.exchange.reading import read_labels
from labeler.ions import SHAPE
from labeler.labels.intervals import labels_at
from labeler.selection.arguments import Data, PathLike, Time, path_of
from labeler.selection.selection import Selection, selected

MOST_DISTRIBUTIONS: Final = 60_000
"""Three days, which take 4 GB of memory."""

_UNITS: Final = dict(zip(MOMENTS, ("cm^-3", "km/s", "km/s", "km/s", "eV", "eV"), strict=True))
_PER_TASK: Final = 400
_PER_READ: Final = 16


def load(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    labels: PathLike | None = None,
    position: bool = False,
) -> xr.Dataset:
    """Load the ion spectrum and moments of each 4.5 s sample.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, or MMS files and folders. By default, pyspedas's data folder.
    start, stop : str, datetime, datetime64 or int, optional
        The range [start, stop), in UTC or as TT2000 nanoseconds. By default, everything.
    probe : {1, 2, 3, 4}, optional
        The spacecraft. It is needed only if there are several.
    labels : path, optional
        A label file to take each sample's `label` from. By default, the project's labels.
    position : bool
        Also read the spacecraft's position from the FGM files.

    Returns
    -------
    xarray.Dataset
        With shape (time, 32): `flux` in keV/(cm^2 s sr keV) and `energy` in eV. With shape
        (time,): `density` in cm^-3; `vx`, `vy`, `vz` in km/s, GSE; `t_parallel` and
        `t_perpendicular` in eV; `has_distribution`; `epoch_tt2000` in ns; `label`, if there are
        labels; and `x_gse_re`, `y_gse_re`, `z_gse_re` in Earth radii, with `position`.
        What the files lack is NaN. `solar_wind_mode` is true where FPI ran in that mode.
        `moments_computed` is true where there is no moments file, so that they were computed from
        the distribution: the velocity is then in DBCS, and both temperatures are their mean.
    """
    with selected(data, start, stop, probe) as chosen:
        ions = chosen.only(DIST, MOMS)
        archive = chosen.archive if position else ions
        timeline = load_timeline(archive, chosen.probe, simulated=chosen.simulated)
        part = timeline.samples.within(chosen.start, chosen.stop)
        if part.start == part.stop:
            raise chosen.empty(timeline.archive.problems)
        spectra = timeline.spectra(part)
        variables: dict[str, Any] = {
            "flux": (("time", "channel"), spectra.flux, {"units": "keV/(cm^2 s sr keV)"}),
            **{
                name: ("time", column, {"units": _UNITS[name]})
                for name, column in zip(MOMENTS, timeline.moments[part].T, strict=True)
            },
            "moments_computed": ("time", timeline.computed[part]),
            "solar_wind_mode": ("time", timeline.solar_wind_mode(part)),
            "has_distribution": ("time", timeline.dist_file[part] >= 0),
            **_labels(chosen, labels, spectra.epoch, timeline.simulated),
        }
        if position:
            place = timeline.field.position_re(timeline.samples.centre[part])
            for axis, column in zip("xyz", place.T, strict=True):
                variables[f"{axis}_gse_re"] = ("time", column, {"units": "Earth radii"})
        energy = ("time", "channel"), spectra.energy_ev, {"units": "eV"}
        about = _about(chosen, timeline.simulated, warn_of(timeline.archive.problems))
        return xr.Dataset(variables, _times(spectra.epoch) | {"energy": energy}, about)


def load_distributions(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
    labels: PathLike | None = None,
) -> xr.Dataset:
    """Load the 3D ion distribution of each sample that has one, at most 60,000 at once.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, or MMS files and folders. By default, pyspedas's data folder.
    start, stop : str, datetime, datetime64 or int, optional
        The range [start, stop), in UTC or as TT2000 nanoseconds. By default, everything.
    probe : {1, 2, 3, 4}, optional
        The spacecraft. It is needed only if there are several.
    labels : path, optional
        A label file to take each sample's `label` from. By default, the project's labels.

    Returns
    -------
    xarray.Dataset
        `psd` (time, 32 channels, 16 theta, 32 sectors) in s^3/cm^6, and `energy` (time, 32) in
        eV. `theta` (16,) and `phi` (time, 32) are look directions in degrees, in DBCS.
        `epoch_tt2000` and `label` are as in `load`.
    """
    with selected(data, start, stop, probe) as chosen:
        spacecraft, problems = chosen.probe, list(chosen.archive.problems)
        epochs, simulated = _epochs(chosen, problems)
        files = list(epochs)
        epoch, order = merge_epochs(list(epochs.values()), [file.burst for file in files])
        part = Samples(epoch).within(chosen.start, chosen.stop)
        epoch, order = epoch[part], order[part]
        if not len(epoch):
            raise chosen.empty(problems)
        if len(epoch) > MOST_DISTRIBUTIONS:
            raise LabelerError(
                f"MMS{spacecraft} has {len(epoch):,} distributions in that range, and at most "
                f"{MOST_DISTRIBUTIONS:,} are loaded at once; ask for a day at a time"
            )
        offsets = np.cumsum([0, *map(len, epochs.values())])
        source = np.searchsorted(offsets, order, side="right") - 1
        number, row = order - offsets[source], np.arange(len(epoch))
        psd = np.empty((len(epoch), *SHAPE), np.float32)
        energy, phi = np.empty((2, len(epoch), SHAPE[0]), np.float32)

        def read(first: int, stop: int) -> Any:
            with IonFile(file := files[source[first]]) as ions:
                for at in range(first, stop, _PER_READ):
                    rows = slice(at, min(at + _PER_READ, stop))
                    got = ions.distributions(number[at], number[rows][-1] + 1)
                    psd[rows], energy[rows], phi[rows] = got.psd, got.energy_ev, got.phi_deg
                problems.extend(Problem(file.path, cause) for cause in ions.problems)
            return got.theta_deg

        tasks = runs(order - row, (row % _PER_TASK == 0) | (source != np.roll(source, 1)))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as readers:
            theta, *_ = readers.map(read, *tasks)
        variables = {"psd": (("time", "channel", "theta", "sector"), psd, {"units": "s^3/cm^6"})}
        axes = {
            "energy": (("time", "channel"), energy, {"units": "eV"}),
            "theta": ("theta", theta, {"units": "degrees"}),
            "phi": (("time", "sector"), phi, {"units": "degrees"}),
        }
        return xr.Dataset(
            variables | _labels(chosen, labels, epoch, simulated),
            _times(epoch) | axes,
            _about(chosen, simulated, warn_of(problems)),
        )


def _epochs(chosen: Selection, problems: list[Problem]) -> tuple[dict[DataFile, Epochs], bool]:
    """Of each usable distribution file. A timeline would first inflate every one of them."""
    found = {}
    for file in chosen.only(DIST).files:
        try:
            with IonFile(file) as ions:
                found[file] = ions.epoch, ions.simulated
        except Unreadable as error:
            problems.append(Problem(file.path, error.cause))
    wanted = chosen.simulated
    if wanted is None:
        wanted = all(kind for _, kind in found.values())
    problems += [Problem(f.path, mixing(kind)) for f, (_, kind) in found.items() if kind != wanted]
    return {file: epoch for file, (epoch, kind) in found.items() if kind == wanted}, wanted


def load_field(
    data: Data = None,
    start: Time | None = None,
    stop: Time | None = None,
    *,
    probe: int | None = None,
) -> pd.DataFrame:
    """Load every good FGM vector.

    Parameters
    ----------
    data : path or list of paths, optional
        A project, or MMS files and folders. By default, pyspedas's data folder.
    start, stop : str, datetime, datetime64 or int, optional
        The range [start, stop), in UTC or as TT2000 nanoseconds. By default, everything.
    probe : {1, 2, 3, 4}, optional
        The spacecraft. It is needed only if there are several.

    Returns
    -------
    pandas.DataFrame
        Indexed by UTC time: `epoch_tt2000` in ns, and `bx_gse`, `by_gse`, `bz_gse` and `b` in nT.
        The names end in `_gsm` if the files have only GSM.
    """
    with selected(data, start, stop, probe) as chosen:
        timeline = load_timeline(chosen.only(FGM), chosen.probe, simulated=chosen.simulated)
        frames = timeline.field.frames(chosen.start, chosen.stop)
        if len(frames) > 1:
            raise LabelerError("some FGM files of that range are in GSE, and some only in GSM")
        epoch, field_nt = timeline.field.vectors(chosen.start, chosen.stop)
        if not len(epoch):
            causes = listed(timeline.archive.problems)
            raise LabelerError(f"there are no field vectors in that range{causes}")
        names = [*(f"b{axis}_{frames[0].lower()}" for axis in "xyz"), "b"]
        table = pd.DataFrame(field_nt, timestamps(epoch), names, copy=False)
        table.insert(0, "epoch_tt2000", epoch)
        table.attrs.update(_about(chosen, timeline.simulated, warn_of(timeline.archive.problems)))
        return table


def _times(epoch: Epochs) -> dict[str, Any]:
    return {"time": utc.to_datetime64(epoch), "epoch_tt2000": ("time", epoch, {"units": "ns"})}


def _about(chosen: Selection, simulated: bool, problems: list[str]) -> dict[str, Any]:
    # An integer, because netCDF has no Boolean attributes.
    return {"probe": chosen.probe, "simulated": int(simulated), "problems": problems}


def _labels(
    chosen: Selection, source: PathLike | None, epoch: Epochs, simulated: bool
) -> dict[str, Any]:
    if source is not None:
        contents = read_labels(path_of(source), chosen.classes)
        if contents.simulated not in (None, simulated):
            raise LabelerError(f"{source}: {mixing(not simulated)}")
        rows, classes = contents.of_probe(chosen.probe), contents.classes
        if not len(rows):
            raise LabelerError(f"{source} has no labels for MMS{chosen.probe}")
    elif chosen.project:
        rows, classes = chosen.project.labels.intervals(chosen.probe), chosen.classes
    else:
        return {}
    return {"label": ("time", tokens(labels_at(rows, Samples(epoch).centre[:])[0], classes))}
