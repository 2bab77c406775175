"""What a person may change about a panel, as plain data for the settings and for jobs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from labeler.archive.levels import LOG_FLUX
from labeler.errors import LabelerError
from labeler.panels.catalogue import PANELS, Limits, Panel

_LARGEST: Final = 1e12


def choices_of(panel: Panel) -> dict[str, Any]:
    names = "name", "height", "log", "limits", "colour_limits"
    return {name: getattr(panel, name) for name in names}


def with_choices(choices: Mapping[str, Any]) -> Panel:
    """The panel that `choices_of` described. Raises `LabelerError` for limits that cannot be."""
    panel, log = PANELS[choices["name"]], bool(choices["log"])
    limits = _checked(choices["limits"], "axis") if choices["limits"] else None
    if limits and log and not panel.signed and limits[0] <= 0:
        raise LabelerError("A logarithmic axis must begin above zero")
    colours = _checked(choices["colour_limits"], "colours")
    if colours[0] < 10 ** LOG_FLUX[0] or colours[1] > 10 ** LOG_FLUX[1]:
        raise LabelerError("The colours must lie between 1e{} and 1e{}".format(*LOG_FLUX))
    height = max(0.01, min(float(choices["height"]), 100))
    return replace(panel, height=height, log=log, limits=limits, colour_limits=colours)


def _checked(limits: Limits, what: str) -> Limits:
    low, high = map(float, limits)
    if not (abs(low) <= _LARGEST and abs(high) <= _LARGEST):
        raise LabelerError(f"The limits of the {what} must be numbers between −1e12 and 1e12")
    if high - low < 1e-4 * max(abs(low), abs(high), 1e-2):
        raise LabelerError(f"The upper limit of the {what} must be above the lower one")
    return low, high
