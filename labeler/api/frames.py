"""Times and classes as pandas has them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labeler import utc
from labeler.arrays import Array, Codes
from labeler.classes import RegionClass, class_positions


def timestamps(epoch: ArrayLike, name: str = "time") -> pd.DatetimeIndex:
    return pd.DatetimeIndex(utc.to_datetime64(epoch), name=name).tz_localize("UTC")


def tokens(codes: Codes, classes: Sequence[RegionClass]) -> Array:
    """Each code's token, and an empty text where there is no label."""
    texts = np.array([*(each.token for each in classes), ""])
    return texts[class_positions(codes, classes)]


def categories(codes: Codes, classes: Sequence[RegionClass]) -> pd.Categorical[str]:
    names = pd.Index([each.token for each in classes])
    return pd.Categorical.from_codes(class_positions(codes, classes), names)
