"""What the functions of the API share."""

from collections.abc import Sequence

import pandas as pd

from labeler.arrays import Array
from labeler.selection.arguments import PathLike


def model_name(model: PathLike | None) -> str | None:
    return None if model is None else str(model)


def confusion_table(counts: Array, tokens: Sequence[str], rows: str, columns: str) -> pd.DataFrame:
    return pd.DataFrame(counts, pd.Index(tokens, name=rows), pd.Index(tokens, name=columns))
