import os
import shutil
import subprocess
import sys
from dataclasses import make_dataclass
from itertools import product

import numpy as np
import pytest

from labeler import cache, folders, utc
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline


def contents(folder):
    timeline = load_timeline(scan([folder]), 1)
    return timeline.flux[:].tobytes(), timeline.field.vectors(utc.EARLIEST, utc.LATEST)[1].tobytes()


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_cache_rebuilds_itself(predicted_pass, kept):
    before = contents(predicted_pass[0])
    for path in folders.cache().rglob("*.*"):
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert contents(predicted_pass[0]) == before


def test_an_open_timeline_rebuilds_what_is_damaged_under_it(predicted_pass):
    def large_arrays(timeline):
        bins = timeline.field.fine_bins(utc.EARLIEST, utc.LATEST)
        return [each.tobytes() for each in (timeline.flux[:], *bins)]

    sound, timeline = (load_timeline(scan([predicted_pass[0]]), 1) for _ in range(2))
    before = large_arrays(sound)
    entries = {path: path.read_bytes() for path in folders.cache().glob("summaries/*.arrays")}
    entries = {path: old for path, old in entries.items() if b'"epoch"' in old}
    for path, old in entries.items():
        path.write_bytes(old[: len(old) // 2] + bytes(len(old) - len(old) // 2))
    assert large_arrays(timeline) == before
    assert all(path.read_bytes() == old for path, old in entries.items())


def test_spectra_that_are_lost_with_their_file_are_blank(simulated_pass, tmp_path):
    data = shutil.copytree(
        simulated_pass[0], tmp_path / "data", ignore=shutil.ignore_patterns("*dist*")
    )
    timeline = load_timeline(scan([data]), 1)
    shutil.rmtree(data)
    cache.trim(0)
    assert timeline.flux[:].shape == (len(timeline.samples), 32)
    assert np.isnan(timeline.flux[:]).all()
    assert not len(timeline.field.fine_bins(utc.EARLIEST, utc.LATEST)[0])


def test_a_flipped_byte_is_noticed():
    cache.save(path := cache.entry("test", "a"), {"values": np.zeros(10_000)})
    content = bytearray(path.read_bytes())
    content[40_000] = 1
    path.write_bytes(content)
    assert cache.load(path) is None


def test_a_damaged_header_never_raises_or_gives_other_values():
    values = np.arange(3000)
    cache.save(path := cache.entry("test", "a"), {"values": values})
    content = path.read_bytes()
    for at, bit in product([*range(140), *range(-80, 0)], (1, 32)):
        damaged = bytearray(content)
        damaged[at] ^= bit
        path.write_bytes(damaged)
        found = cache.load(path, make_dataclass("Entry", ["values"]))
        assert found is None or np.array_equal(found["values"], values)


def test_a_temporary_cache_stands_in_for_one_that_cannot_be_written(tmp_path):
    folders.cache().write_text("a file in the folder's place")
    program = (
        "from labeler import cache; cache.save(path := cache.entry('test'), {'values': [7]}); "
        "print(*cache.load(path)['values'])"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"7"
    assert not list(tmp_path.iterdir())


def test_data_open_when_the_cache_cannot_be_written(simulated_pass):
    folders.cache().mkdir()
    (folders.cache() / "summaries").write_text("a file in the folder's place")
    flux, field = contents(simulated_pass[0])
    assert flux
    assert field


def test_the_limit_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setenv("MMS_LABELER_CACHE_GB", "0.001")
    monkeypatch.setattr(cache, "_room", 0)
    paths = [cache.entry("test", str(number)) for number in range(12)]
    for number, path in enumerate(paths):
        cache.save(path, {"values": np.zeros(200_000, np.uint8)})
        os.utime(path, (number, number))
        cache.load(paths[0])
    assert [number for number, path in enumerate(paths) if path.exists()] == [0, 8, 9, 10, 11]


def test_the_command_shows_and_clears_it(predicted_pass, run):
    assert "predictions" in run("cache")[1]
    (foreign := folders.cache() / "predictions" / "mine.npz").write_text("not the program's")
    (left := folders.cache() / "summaries" / ".partial-x").mkdir()
    (left / "partial.npz").write_text("half written")
    os.utime(left / "partial.npz", (0, 0))
    assert run("cache", "--clear")[0] == 0
    assert [path for path in folders.cache().rglob("*") if path.is_file()] == [foreign]
