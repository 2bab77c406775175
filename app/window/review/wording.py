"""The texts that the parts of the review share."""

from collections.abc import Sequence
from typing import Final

from labeler.arrays import Array
from labeler.classes import UNLABELLED, RegionClass
from labeler.review.spots import Reason

_WHY: Final = {
    Reason.SUDDEN: "The spectrum changes suddenly here, but the class does not.",
    Reason.DOUBTFUL: "The model is in doubt here.",
    Reason.UNFAMILIAR: "These samples are unlike those that the model was trained on.",
    Reason.SKIPPED: "This was skipped in an earlier review.",
    Reason.DISAGREEMENT: "The model says {token} here. O takes that, and Return keeps the label.",
    Reason.COMPARED: "{track} says {token} here. O takes that, and Return keeps what is shown.",
}


def class_of(code: int, classes: Sequence[RegionClass]) -> RegionClass:
    nothing = RegionClass(UNLABELLED, "none", "No label", "", "", UNLABELLED)
    return next((each for each in classes if each.code == code), nothing)


def describe_spot(spot: Array, classes: Sequence[RegionClass], track: str) -> str:
    token = class_of(int(spot["code"]), classes).token
    return _WHY[Reason(int(spot["reason"]))].format(track=track, token=token)


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // max(whole, 1)}%"
