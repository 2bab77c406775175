"""The names of the MMS files that this program reads, and never writes over."""

import re
from typing import Final

_PRODUCT = (
    r"mms(?P<probe>[1-4])_(?:fpis?_(?P<rate>fast|brst)_l2_(?P<product>dis-dist|dis-moms)"
    r"|fgms?_(?P<fgm_rate>srvy|brst)_l2)_(?P<tag>20\d{6}(?:\d{6})?)"
)
_VERSION_OR_SUBSET = r"_(?:v(?P<version>\d+\.\d+\.\d+)|(?P<stop>20\d{12})(?:_cdaweb)?)"
_COPY = r"[ _-]?\(\d+\)|[ _-]\d{1,2}|(?: -)? copy"

DATA_NAME: Final = re.compile(
    rf"{_PRODUCT}{_VERSION_OR_SUBSET}(?:{_COPY}){{0,3}}\.cdf(?:\.\d+)?", re.IGNORECASE
)
"""The archive's names, those of CDAWeb's subsets, and either as renamed by a second download."""

LOOKALIKE: Final = re.compile(r"mms[1-4].*(?:dis[-_]|[_-](?:fgms?|afg|dfg)[_-]).*\.cdf", re.I)
"""Found in the name of any CDF of MMS ions or field, even one that is packed or half downloaded."""

OTHER_PRODUCT: Final = re.compile(
    r"mms[1-4]_(?:[a-z0-9-]+_){3,4}\d{8}(?:\d{6})?_v\d+(?:\.\d+\.\d+)?\.cdf", re.IGNORECASE
)
"""The archive's name for any product, rate and level."""
