"""A list as columns of text, each with a role: what every list format is read into."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from typing import Final

from labeler.errors import LabelerError, option

MAX_ROWS: Final = 2_000_000
MAX_COLUMNS: Final = 500
MAX_CELLS: Final = 60_000_000
Cells = Sequence[str]


class Unclear(LabelerError):
    """A refusal that an option would settle. The window shows `args[0]`, and its own control."""

    def __init__(self, cause: str, name: str, *values: str) -> None:
        super().__init__(cause)
        self.option, self.choices = name, [option(name, value) for value in values]

    def __str__(self) -> str:
        return f"{self.args[0]}; import it with {' or '.join(self.choices)}"


def located(place: object, error: LabelerError) -> LabelerError:
    error.args = (f"{place}: {error.args[0]}",)
    return error


def column_key(heading: str) -> str:
    """Without case, punctuation and what is in brackets, which people do not keep the same."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[^\w(\[]+|[_(\[]", "", heading[:200].casefold())


def check_size(rows: int, columns: int) -> None:
    sizes = {"rows": rows, "columns": columns, "cells": rows * columns}
    for (noun, size), most in zip(sizes.items(), (MAX_ROWS, MAX_COLUMNS, MAX_CELLS), strict=True):
        if size > most:
            raise LabelerError(f"it has over {most:,} {noun}, which is the limit")


@dataclass(frozen=True)
class Sheet:
    format: str
    headings: Sequence[str]
    """One for each column. All are empty if the list has no header."""
    columns: Sequence[Cells]
    places: Sequence[int]
    """Where each row is in the file."""
    unit: str = "line"
    preamble: str = ""
    """What the file says above its header."""
    roles: Sequence[str] = ()
    given: set[int] = field(default_factory=set)
    """The columns whose role is not in doubt."""

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def keys(self) -> list[str]:
        keys = [column_key(heading) for heading in self.headings]
        if {"psw", "class"} <= {*keys}:  # From `classify`, whose label is the class's region.
            return ["parent" if key == "label" else key for key in keys]
        return [re.sub("^(sourceid|labell?(er|edby))$", "author", key) for key in keys]

    def having(self, *roles: str) -> list[int]:
        return [number for number, role in enumerate(self.roles) if role in roles]

    def undecided(self) -> list[int]:
        return [number for number in self.having("other") if number not in self.given]

    def has(self, key: str) -> bool:
        return any(self.keys[number] == key for number in self.having("metadata"))

    def __getitem__(self, key: str) -> Cells:
        """A column of metadata, or empty cells."""
        return self.columns[self.keys.index(key)] if self.has(key) else [""] * len(self)

    def text(self, role: str) -> Cells:
        """Each row's cells in this role, with commas between."""
        columns = [self.columns[number] for number in self.having(role)] or [[""] * len(self)]
        rows = zip(*columns, strict=True)
        return [", ".join(filter(None, row)) for row in rows] if columns[1:] else columns[0]

    def sample(self, number: int) -> list[str]:
        """A column's first filled cells."""
        return [cell.strip()[:200] for cell in islice(filter(str.strip, self.columns[number]), 200)]

    def all_match(self, number: int, pattern: str) -> bool:
        cells = self.sample(number)
        return bool(cells) and all(map(re.compile(pattern, re.IGNORECASE).fullmatch, cells))

    def any_match(self, number: int, pattern: str) -> bool:
        return any(re.fullmatch(pattern, cell, re.IGNORECASE) for cell in self.sample(number)[:20])

    def unclear(self, number: int, doubt: str, *roles: str) -> Unclear:
        choices = (f"{number + 1}={role}" for role in (*roles, "other"))
        return Unclear(f"{self.name(number)} {doubt}", "columns", *choices)

    def name(self, number: int) -> str:
        heading = self.headings[number][:60]
        return f"column {number + 1} ('{heading}')" if heading else f"column {number + 1}"

    def preview(self) -> list[list[str]]:
        """For each column: its heading, its role, and its first cells."""
        columns = zip(self.headings, self.roles, self.columns, strict=True)
        rows = ([heading, role, *cells[:5]] for heading, role, cells in columns)
        return [[" ".join(text.split())[:80] for text in row] for row in rows]

    def error(self, row: int, cause: object) -> LabelerError:
        error = cause if isinstance(cause, LabelerError) else LabelerError(cause)
        return located(f"{self.unit} {self.places[row]}", error)

    def convert[T](self, read: Callable[..., T], *columns: Cells) -> list[T]:
        """`read` of each row's cells in these columns, called once for each distinct row."""
        values: list[T] = []
        try:
            values.extend(
                map(cache(lambda *cells: read(*map(str.strip, cells))), *columns, strict=True)
            )
        except LabelerError as error:
            raise self.error(len(values), error) from None
        except ValueError, ArithmeticError:
            raise self.error(
                len(values), f"'{columns[0][len(values)][:60]}' is not valid"
            ) from None
        return values
