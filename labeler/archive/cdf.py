"""cdflib, made safe on damaged files and quick on repeated reads."""

import errno
import gzip
import math
import struct
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Final, cast

import cdflib
import numpy as np
from deflate import gzip_decompress

from labeler.arrays import Array, Epochs, Floats, containing
from labeler.errors import LabelerError
from labeler.ions import SIMULATED_ATTRIBUTE

MAX_RECORDS: Final = 20_000_000
MAX_READ_VALUES: Final = 100_000_000
"""A day of survey field has 1.4 million records of four values."""

_MAX_DIMENSIONS = 10
_MAX_ENTRIES = 100_000
_COMPRESSED = b"\xcc\xcc\x00\x01"
_MOST_READ_BYTES = 2**22
_INDEX, _PLAIN_BLOCK, _PACKED_BLOCK = 6, 7, 13
"""The kinds of record that CDF calls VXR, VVR and CVVR."""
_TT2000 = 33
_TEXT = 51, 52
_PAD_SPARSE = 1
_LIMITS = {"VALIDMIN": -np.inf, "VALIDMAX": np.inf}
_LEAST_NUMBER = np.float32(-1e29)
_CHECKED_VALUES = 2**19
_MOST_HASHED_BYTES = 2**24
_Bytes = memoryview | bytearray
_BLOCK_HEAD = struct.Struct(">Qi")
_PACKED_SIZE = struct.Struct(">16xQ")
_Blocks = tuple[list[int], list[int], list[int]]


class Unreadable(LabelerError):
    """A file, or one variable in it, cannot be used."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause


class Damaged(Unreadable):
    """The fault is in the file's bytes, so reading it again would give the same."""


def _is_io_failure(error: BaseException) -> bool:
    """cdflib and gzip raise OSError for bad bytes too, and so does a seek to an absurd place."""
    if not isinstance(error, OSError) or isinstance(error, gzip.BadGzipFile):
        return False
    return type(error) is not OSError or error.errno not in (None, errno.EINVAL)


class _Reader(cdflib.CDF):  # type: ignore[misc]
    """cdflib's headers and types, with a quicker way from a variable's index to its bytes.

    cdflib walks that index again for every read, which costs as much as inflating 60
    distributions, and pads a block that the end of the file cuts short with zeros. It also loops
    over whatever count a header states, so those are checked first.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._indexes: dict[int, _Blocks] = {}
        self.stated_size = 0
        super().__init__(path, string_encoding="utf-8")
        self.size: int = self._f.seek(0, 2)

    def _check_count(self, at: int, limit: int, what: str) -> None:
        self._f.seek(at)
        self._check_limit(int.from_bytes(self._f.read(4), signed=True), limit, what)

    def _check_limit(self, count: int, limit: int, what: str) -> None:
        if count > limit:
            raise Damaged(
                self._path, f"a header claims {count:,} {what}, over the limit of {limit:,}"
            )

    def _read_gdr(self, byte_loc: int) -> Any:
        self._check_count(byte_loc + 48, _MAX_ENTRIES, "attributes")
        self._check_count(byte_loc + 56, _MAX_DIMENSIONS, "dimensions")
        header = super()._read_gdr(byte_loc)
        self.stated_size = header.eof
        return header

    def _read_adr(self, position: int) -> Any:
        for offset in (36, 56) if self.cdfversion == 3 else ():
            self._check_count(position + offset, _MAX_ENTRIES, "entries of an attribute")
        return super()._read_adr(position)

    def _read_vdr3(self, byte_loc: int) -> Any:
        self._check_count(byte_loc + 340, _MAX_DIMENSIONS, "dimensions")
        return super()._read_vdr3(byte_loc)

    def _read_vxrs(self, byte_loc: int, **unused: list[int]) -> _Blocks:
        return self.whole_blocks(byte_loc)

    def whole_blocks(self, head: int) -> _Blocks:
        """Offsets, first records and last records of the blocks in this index that can be read."""
        if head not in self._indexes:
            found: list[int] = []
            try:
                self._walk_index(head, found, set())
            except (ValueError, OSError, RecursionError, struct.error) as error:
                if _is_io_failure(error):
                    raise
            self._indexes[head] = found[0::3], found[1::3], found[2::3]
        return self._indexes[head]

    def _walk_index(self, at: int, found: list[int], seen: set[int]) -> None:
        """Add the entries of a chain of index records, and of those below them, to `found`."""
        cut_off = self.size < self.stated_size
        while at:
            following, room, used = self._unpack(at + 12, ">qii")
            self._check_limit(used, _MAX_ENTRIES, "blocks")
            if at in seen or not used <= room <= _MAX_ENTRIES:
                raise ValueError("the index is damaged")
            seen.add(at)
            entries = self._unpack(at + 28, f">{2 * room}i{room}q")
            for number in range(used):
                first, last, offset = entries[number::room]
                # A look at every distribution would read the whole file. If a single record has
                # an index of its own, `_read_block` finds that out.
                if cut_off or first != last:
                    size, kind = self._unpack(offset, ">qi")
                    if kind == _INDEX:
                        self._walk_index(offset, found, seen)
                        continue
                    if cut_off and offset + size > self.size:
                        raise ValueError("the block is cut off")
                found += offset, first, last
            at = following

    def _unpack(self, at: int, layout: str) -> tuple[int, ...]:
        self._f.seek(at)
        return struct.unpack(layout, self._f.read(struct.calcsize(layout)))

    def _read_vvrs(self, vdr: Any, *index_and_range: Any) -> Any:
        """cdflib searches the index from its start, and copies the records twice more."""
        offsets, firsts, lasts, first, last = index_and_range
        if vdr.sparse or self.cdfversion != 3:
            return super()._read_vvrs(vdr, *index_and_range)
        blocks = slice(bisect_left(lasts, first), bisect_left(lasts, last) + 1)
        size = self._type_size(vdr.data_type, vdr.num_elements) * self._num_values(vdr)
        count = last + 1 - first
        content, filled = np.empty(count * size, np.uint8).data, 0
        contents = self._contents(offsets[blocks])
        for stored, begin, end in zip(contents, firsts[blocks], lasts[blocks], strict=True):
            if begin < first or end > last or len(stored) > (end + 1 - begin) * size:
                stored = stored[max(first - begin, 0) * size : (min(last, end) + 1 - begin) * size]
            content[filled : (filled := filled + len(stored))] = stored
        if filled != len(content):
            raise ValueError("a block is shorter than its index says")
        shape = [n for n, varies in zip(vdr.dim_sizes, vdr.dim_vary, strict=False) if varies]
        if vdr.data_type in _TEXT:
            return self._read_data(content.tobytes(), vdr.data_type, count, vdr.num_elements, shape)
        # cdflib is slow to apply a shape.
        values = self._read_data(content, vdr.data_type, count * math.prod(shape), vdr.num_elements)
        if self._majority == "Column_major":
            return np.moveaxis(values.reshape(count, *shape[::-1]).T, -1, 0)
        return values.reshape(count, *shape)

    def _contents(self, offsets: list[int]) -> Iterator[_Bytes]:
        """The records of each block. Blocks that lie close together come in one read."""
        start, stop, held = 0, 0, memoryview(b"")
        for offset in offsets:
            if not start <= offset < stop:
                self._f.seek(start := offset)
                held = memoryview(self._f.read(min(max(offsets[-1] - start, 0), _MOST_READ_BYTES)))
                stop = start + len(held)
            yield _inflated(held, offset - start) or self._read_block(offset)

    def _read_block(self, offset: int) -> _Bytes:
        size, kind = self._unpack(offset, ">qi")
        if kind == _INDEX:
            return self._read_block(self.whole_blocks(offset)[0][0])
        self._f.seek(offset)
        if not (records := _inflated(memoryview(self._f.read(min(max(size, 0), self.size))), 0)):
            raise ValueError("the block is damaged")
        return records

    def _read_vvr_block(self, offset: int) -> bytes:
        return bytes(self._read_block(offset))

    @cached_property
    def limits(self) -> dict[tuple[str, int], Any]:
        """VALIDMIN and VALIDMAX by variable number. cdflib would walk every attribute for each."""
        found, position = {}, self._first_adr
        for _ in range(self._num_att):
            attribute = self._read_adr(position)
            at, position = attribute.first_z_entry, attribute.next_adr_loc
            for _ in range(attribute.num_z_entry if attribute.name in _LIMITS else 0):
                entry = self._read_aedr(at)
                found[attribute.name, entry.entry_num], at = entry.entry, entry.next_aedr
        return found


def _inflated(held: memoryview, at: int) -> _Bytes | None:
    """The records of the block at this place, if these bytes hold all of it."""
    size, kind = _BLOCK_HEAD.unpack_from(held, at) if at + 12 <= len(held) else (0, 0)
    if at + size > len(held):
        return None
    if kind == _PACKED_BLOCK:
        [packed] = _PACKED_SIZE.unpack_from(held, at)
        return cast(bytearray, gzip_decompress(held[at + 24 : at + size][:packed]))
    return held[at + 12 : at + size] if kind == _PLAIN_BLOCK else None


def _all_within(values: Floats, least: float, most: float) -> bool:
    """Floats with no sign order as their bits do, so one pass settles the usual case."""
    highest = values.view(np.uint32).max().view(np.float32)
    return bool(least <= 0 < highest <= most or least <= values.min() <= values.max() <= most)


class CdfFile:
    """One open file, for one thread. Every failure is an `Unreadable` that gives the cause.

    Only `Damaged` may be worked around. Any other may pass, and must never shape a stored result.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained("it is not a CDF file"):
            if not path.stat().st_size:
                raise Damaged(path, "the file is empty")
            with path.open("rb") as stream:
                head = stream.read(64)
            if head.lstrip().startswith(b"<"):
                raise Damaged(path, "it is a web page, not a CDF file; download it again")
        with self._explained(
            "it is compressed as a whole, and cut off or damaged"
            if head[4:8] == _COMPRESSED
            else "it is not a CDF file"
        ):
            self._cdf = _Reader(path)
        self._headers: dict[str, Any] = {}
        self._ranges: dict[str, tuple[Array, Array]] = {}
        self.names: list[str] = []
        with self._explained("its list of variables is damaged"):
            self._list_variables()

    def _list_variables(self) -> None:
        # cdflib's own listing gives up at the first header that a cut-off file has lost.
        position = self._cdf._first_zvariable
        for _ in range(min(self._cdf._num_zvariable, _MAX_ENTRIES)):
            try:
                header = self._cdf._read_vdr(position)
            except Exception as error:
                if self.cut_off and not _is_io_failure(error):
                    return
                raise
            self.names.append(header.name)
            self._headers[header.name.lower()] = header
            position = header.next_vdr_location

    @contextmanager
    def _explained(self, cause: str) -> Iterator[None]:
        try:
            yield
        except LabelerError:
            raise
        except Exception as error:  # cdflib raises whatever the damaged bytes lead it to.
            if isinstance(error, OSError) and _is_io_failure(error):
                raise Unreadable(self.path, error.strerror or str(error)) from error
            raise Damaged(self.path, cause) from error

    @property
    def cut_off(self) -> str:
        """Says how much is missing from an incomplete download; empty for a whole file."""
        size, stated = self._cdf.size, self._cdf.stated_size
        return f"the file is cut off after {size:,} of {stated:,} bytes" if size < stated else ""

    @property
    def simulated(self) -> bool:
        return SIMULATED_ATTRIBUTE in self.global_attributes()

    def global_attributes(self) -> dict[str, list[Any]]:
        with self._explained(self.cut_off or "its attributes are damaged"):
            return dict(self._cdf.globalattsget())

    def attributes(self, name: str) -> dict[str, Any]:
        number = self._header(name).variable_number
        with self._explained(self.cut_off or f"the attributes of {name} are damaged"):
            return dict(self._cdf._read_varatts(number, True))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._headers

    def _header(self, name: str) -> Any:
        if name not in self:
            raise Damaged(self.path, self.cut_off or f"it has no variable {name}")
        return self._headers[name.lower()]

    def record_shape(self, name: str) -> tuple[int, ...]:
        header = self._header(name)
        sizes = zip(header.dim_sizes, header.dim_vary, strict=False)
        return tuple(size for size, varies in sizes if varies)

    def check_shape(self, name: str, expected: tuple[int, ...]) -> None:
        if (shape := self.record_shape(name)) != expected:
            raise Damaged(self.path, f"{name} has the shape {shape}, not {expected}")

    def varies(self, name: str) -> bool:
        """Whether the variable has a value for each record, rather than one for all."""
        return bool(self._header(name).record_vary)

    def records(self, name: str) -> int:
        """How many records can be read, which is fewer than stated in a cut-off file."""
        header = self._header(name)
        if header.max_rec >= MAX_RECORDS:
            raise Damaged(
                self.path,
                f"{name} claims {header.max_rec + 1:,} records, over the limit of {MAX_RECORDS:,}",
            )
        if header.max_rec < 0 or header.sparse:
            return max(int(header.max_rec) + 1, 0)
        with self._explained(f"{name} is damaged"):
            _, _, lasts = self._cdf.whole_blocks(header.head_vxr)
            return int(min(header.max_rec, lasts[-1]) + 1) if lasts else 0

    def read(self, name: str, first: int = 0, stop: int | None = None) -> Array:
        """Records [first, stop), always with a leading record axis."""
        shape, available = self.record_shape(name), self.records(name)
        stop = available if stop is None else stop
        if stop > available:
            raise Damaged(self.path, self.cut_off or f"{name} has only {available:,} records")
        if stop <= first:
            return np.empty((0, *shape))
        if not 0 < math.prod(shape) * (stop - first) <= MAX_READ_VALUES:
            raise Damaged(self.path, f"{name} claims an absurd size, {(available, *shape)}")
        with self._explained(f"{name} is damaged"):
            values = self._cdf._read_vardata(self._header(name), startrec=first, endrec=stop - 1)
            return np.asarray(values).reshape(stop - first, *shape)

    def floats(self, name: str, first: int = 0, stop: int | None = None) -> Floats:
        """Like `read`, with NaN for fill (-1e31) and for never-written records (-1e30)."""
        return self._within(name, first, stop, np.array(_LEAST_NUMBER), np.array(np.inf))

    def _within(self, name: str, first: int, stop: int | None, least: Array, most: Array) -> Floats:
        with self._explained(f"{name} does not hold numbers"):
            values = self.read(name, first, stop).astype(np.float32, copy=False)
        if values.size and not _all_within(values, least.max(), most.min()):
            values = np.where((values < least) | (values > most), np.float32("nan"), values)
        return values

    def measurements(self, name: str, first: int = 0, stop: int | None = None) -> Floats:
        """Like `floats`, with NaN too outside VALIDMIN..VALIDMAX and in absent sparse records."""
        if name not in self._ranges:
            least, most = (self._limit(name, key) for key in _LIMITS)
            self._ranges[name] = np.fmax(least, _LEAST_NUMBER), most
        values = self._within(name, first, stop, *self._ranges[name])
        if (header := self._header(name)).sparse == _PAD_SPARSE and len(values):
            with self._explained(f"{name} is damaged"):
                _, firsts, lasts = map(np.array, self._cdf.whole_blocks(header.head_vxr))
            values = values.copy()
            values[containing(firsts, lasts + 1, first + np.arange(len(values))) < 0] = np.nan
        return values

    def _limit(self, name: str, key: str) -> Array:
        """One number, or one for each value of a record. Anything else sets no limit."""
        with suppress(Damaged), self._explained("its attributes are damaged"):
            given = np.asarray(self._cdf.limits.get((key, self._header(name).variable_number)))
            if given.dtype.kind in "iuf" and given.shape in ((), (1,), self.record_shape(name)):
                return given
        return np.array(_LIMITS[key])

    def check_ends(self) -> None:
        """Read the last records of every variable, where a broken download shows.

        A small file's checksum is tested too, if it has one.
        """
        if self.cut_off:
            raise Damaged(self.path, self.cut_off)
        with self._explained("its checksum cannot be read"):
            hashed = self._cdf._md5 and self._cdf.size < _MOST_HASHED_BYTES
            if hashed and not self._cdf._compressed and not self._cdf._md5_validation():
                raise Damaged(self.path, "its checksum is wrong")
        for name in self.names:
            stop = self._header(name).max_rec + 1
            count = _CHECKED_VALUES // max(math.prod(self.record_shape(name)), 1) + 1
            self.read(name, max(stop - count, 0), stop)
        if not (epoch := self.epochs()).size or not epoch[-1]:
            raise Damaged(self.path, "its times are missing, or zeros")

    def epochs(self, name: str = "Epoch") -> Epochs:
        if self._header(name).data_type != _TT2000 or self.record_shape(name):
            raise Damaged(self.path, f"{name} is not a list of TT2000 times")
        return self.read(name).astype(np.int64, copy=False)

    def close(self) -> None:
        self._cdf._f.close()

    def __enter__(self) -> CdfFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
