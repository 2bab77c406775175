"""A virtual screen, and the baselines that draw with pyspedas and SciQLopPlots."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import DATA

PYSPEDAS = "pyspedas==2.2.2"
SCIQLOP = "sciqlopplots==0.52.0"


@contextmanager
def screen(scale: int = 1) -> Iterator[None]:
    from pyvirtualdisplay import Display

    with Display(size=(1600 * scale, 1000 * scale), color_depth=24):
        yield


def until_line(command: list[object], word: str) -> tuple[float, list[str]]:
    """The seconds from launch until a line begins with the word, and that line and the rest."""
    began = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([str(part) for part in command], text=True, **pipes) as process:
        before = []
        for line in process.stdout:
            if line.startswith(word):
                return time.perf_counter() - began, [line, *process.stdout]
            before.append(line)
    raise RuntimeError("".join(before))


def peer_python(requirement: str) -> Path:
    """A peer gets an environment of its own, as it needs other versions of our dependencies."""
    environment, uv = DATA / requirement.split("==")[0], Path(sys.executable).with_name("uv")
    python = environment / "bin" / "python"
    if not (environment / "ready").exists():
        subprocess.run([uv, "venv", "--clear", "--python", sys.executable, environment], check=True)
        install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
        subprocess.run([*install, requirement], check=True)
        (environment / "ready").touch()
    return python


def sciqlop(**data: object) -> list[float]:
    """The seconds of each frame, for the arrays that `sciqlop_peer.py` reads."""
    peer = Path(__file__).with_name("sciqlop_peer.py")
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(path := Path(scratch, "data.npz"), **data)
        _, lines = until_line([peer_python(SCIQLOP), "-P", peer, path], "frame")
    return [float(line.split()[1]) for line in lines if line.startswith("frame")]


def pyspedas(folder: Path, start: str, stop: str, redraws: int = 0) -> tuple[float, list[float]]:
    """The seconds from launch to a drawn figure, and of each redraw."""
    python = peer_python(PYSPEDAS)
    peer = Path(__file__).with_name("pyspedas_peer.py")
    drawn, lines = until_line([python, "-P", peer, folder, start, stop, redraws], "drawn")
    return drawn, [float(line.split()[1]) for line in lines if line.startswith("redraw")]
