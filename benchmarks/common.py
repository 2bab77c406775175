"""What the benchmarks share: their data, their clocks, and the form of their report."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from labeler import cache, folders, utc

DATA = Path(os.environ.get("MMS_BENCHMARK_DATA", Path(tempfile.gettempdir(), "mms-benchmarks")))
"""Simulated archives are written here once, and kept."""
REAL = Path(__file__).parents[2] / "shared" / "data"
START = utc.parse("2017-11-01")
COMMAND = [sys.executable, "-P", "-m", "app"]

ARCHIVES = {
    "heavy-day": {"hours": 24, "disterr": True},
    "month": {"hours": 30 * 24},
    "light-month": {"hours": 30 * 24, "products": ("dis-moms", "fgm")},
    "two-months": {"hours": 61 * 24, "products": ("dis-moms", "fgm")},
    "twenty-months": {"hours": 610 * 24, "products": ("dis-moms",)},
    "year": {"hours": 365 * 24, "products": ("dis-moms", "fgm")},
    "three-years": {"hours": 3 * 365 * 24, "products": ("dis-moms",)},
}


def archive(name: str) -> Path:
    """One of `ARCHIVES`, with its true labels. The first call takes minutes for a large one."""
    from classifier.simulator import write_archive

    folder, scratch = DATA / name, DATA / f".{name}"
    DATA.mkdir(parents=True, exist_ok=True)
    with FileLock(DATA / f".{name}.lock"):
        if not folder.exists():
            shutil.rmtree(scratch, ignore_errors=True)
            write_archive(scratch, START, seed=11, **ARCHIVES[name])
            scratch.rename(folder)
    return folder


@contextmanager
def fresh_home() -> Iterator[Path]:
    """An empty cache and default project, for this process and those that it starts."""
    before = os.environ.get("MMS_LABELER_HOME")
    with tempfile.TemporaryDirectory(prefix="mms-benchmark-") as home:
        os.environ["MMS_LABELER_HOME"] = home
        try:
            yield Path(home)
        finally:
            del os.environ["MMS_LABELER_HOME"]
            os.environ.update({"MMS_LABELER_HOME": before} if before else {})


@contextmanager
def predicted_archive(name: str) -> Iterator[Path]:
    """One of `ARCHIVES`, with a new project and a cache that is kept from run to run."""
    from classifier.models.catalogue import choose

    folder, kept = archive(name), DATA / f"{name}-cache"
    kept.mkdir(exist_ok=True)
    with fresh_home() as home:
        folders.cache().symlink_to(kept)
        done = cache.entry("benchmarks", *(model.id.sha256 for model in choose().models))
        if not cache.keep(done):
            run("classify", folder, "-o", home / "predictions")
            cache.save(done, {})
        yield folder


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall-clock time."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def run(*arguments: object) -> tuple[float, float]:
    """Run the command. Returns its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 3):
        raise RuntimeError(f"{arguments} ended with status {process.returncode}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def report(what: str, value: float, unit: str, baselines: dict[str, float] | None = None) -> None:
    """Print a figure beside its baselines. A unit ending in "/s" is better when higher."""

    def shown(number: float) -> str:
        return f"{number:,.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"

    beside = [
        f"{name} {shown(base)} ({value / base if unit.endswith('/s') else base / value:.1f}×)"
        for name, base in (baselines or {}).items()
    ]
    print(f"| {what} | {shown(value)} | {'; '.join(beside)} |", flush=True)
