"""What a person asks for, and how much that comes to. Nothing here needs the network."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from rich.filesize import decimal

from labeler.archive.files import DIST, FGM, MOMS
from labeler.errors import LabelerError
from labeler.words import counted

PRODUCTS: Final = (MOMS, FGM, DIST)


@dataclass(frozen=True)
class Series:
    """The files of one product of one spacecraft."""

    probe: int
    product: str
    burst: bool

    @property
    def rate(self) -> str:
        return "brst" if self.burst else "srvy" if self.product == FGM else "fast"

    @property
    def parts(self) -> tuple[str, ...]:
        """Its folders, which also begin each name."""
        if self.product == FGM:
            return f"mms{self.probe}", "fgm", self.rate, "l2"
        return f"mms{self.probe}", "fpi", self.rate, "l2", self.product


@dataclass(frozen=True)
class Order:
    """What is wanted."""

    start: int
    stop: int
    probes: Collection[int] = (1,)
    products: Collection[str] = PRODUCTS
    burst: bool = False
    """Burst files, in place of fast-survey and survey ones."""

    def __post_init__(self) -> None:
        if self.stop <= self.start:
            raise LabelerError("the stop is not after the start")
        if not self.probes or not {*self.probes} <= {1, 2, 3, 4}:
            raise LabelerError("choose one or more of the spacecraft 1, 2, 3 and 4")
        if not self.products or not {*self.products} <= {*PRODUCTS}:
            raise LabelerError(f"choose one or more of the products {', '.join(PRODUCTS)}")

    @property
    def series(self) -> list[Series]:
        products = [product for product in PRODUCTS if product in self.products]
        probes = sorted({*self.probes})
        return [Series(probe, product, self.burst) for probe in probes for product in products]


@dataclass(frozen=True)
class DownloadSize:
    """What a download holds of one product, or of several."""

    files: int = 0
    size: int = 0
    """The bytes that are still to come."""
    present: int = 0

    def __add__(self, other: DownloadSize) -> DownloadSize:
        return DownloadSize(
            self.files + other.files, self.size + other.size, self.present + other.present
        )

    @property
    def amount(self) -> str:
        size = f", {decimal(self.size)}" if self.size else ""
        return f"{counted(self.files, 'file')}{size}"

    def __str__(self) -> str:
        if not self.files:
            return f"{self.present:,} here already" if self.present else "none in this range"
        return self.amount + (f" ({self.present:,} more here already)" if self.present else "")
