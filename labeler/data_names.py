"""The names of the MMS files that this program reads, and never writes over."""

import re
from typing import Final

DATA_NAME: Final = re.compile(
    r"mms(?P<probe>[1-4])_(?:fpi_(?P<rate>fast|brst)_l2_(?P<product>dis-dist|dis-moms)"
    r"|fgm_(?P<fgm_rate>srvy|brst)_l2)_(?P<tag>20\d{6}(?:\d{6})?)"
    r"_v(?P<version>\d+\.\d+\.\d+)\.cdf",
    re.IGNORECASE,
)
