"""What the networks run on: a GPU for as long as it works, and otherwise the CPU."""

import logging
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Final

from labeler import folders

_PCI_DEVICES: Final = Path("/sys/bus/pci/devices")
_NVIDIA, _DISPLAY_CONTROLLER = "0x10de", "0x03"
_TRIAL: Final = ("-m", "classifier.models.gpu_trial")
_TRIAL_SECONDS: Final = 90
_LONGEST_CAUSE: Final = 300


@dataclass
class Device:
    name: str
    note: str = ""
    """Why a GPU that is present goes unused."""
    gpu: bool = False
    failed: bool = False
    """The backend has a GPU, and must be kept from using it."""

    def __str__(self) -> str:
        return f"{self.name}. {self.note}" if self.note else self.name


@cache
def device_in_use() -> Device:
    """The first call loads Keras and tries the GPU. The answer changes if that fails later."""
    gpu = _first_gpu(_backend())
    if not gpu:
        return Device(_cpu(), why_no_gpu(_backend()))
    device = Device(f"GPU ({gpu})", gpu=True)
    if cause := _trial():
        _move_to_cpu(device, f"failed a small test: {cause}")
    return device


def run[T](work: Callable[[], T]) -> T:
    """Do the work on the GPU. If that fails, do it again on the CPU, like all work after it.

    `work` must build the networks that it uses, as their weights stay where they were made.
    """
    from classifier.models.backend import keras

    device = device_in_use()
    if device.gpu:
        try:
            return work()
        except _backend_error() as error:
            _move_to_cpu(device, f"failed: {_cause(str(error)) or type(error).__name__}")
    if not device.failed:
        return work()
    with keras.device("cpu:0"):
        return work()


def needs_xla_off() -> bool:
    """Keras turns XLA on for TensorFlow if there is any GPU. On the CPU that is much slower."""
    return device_in_use().failed and _backend() == "tensorflow"


def last_failure() -> Path:
    """A file that says when and why a GPU last failed, if one ever did."""
    return folders.logs() / "gpu-failure.txt"


def _backend() -> str:
    from classifier.models.backend import keras

    return str(keras.backend.backend())


def _backend_error() -> type[Exception]:
    """What a failing device raises. Bad input and a person's Cancel raise something else."""
    if _backend() == "tensorflow":
        error: type[Exception] = import_module("tensorflow").errors.OpError
        return error
    return RuntimeError


def _cpu() -> str:
    return f"CPU ({os.cpu_count()} cores)"


def _trial() -> str:
    """Why a small convolution fails, or nothing. CUDA often aborts, so it has its own process."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", *_TRIAL],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {_TRIAL_SECONDS} s"
    if not done.returncode:
        return ""
    return _cause(done.stdout) or _cause(done.stderr) or "it crashed"


def _cause(text: str) -> str:
    """TensorFlow gives a stack first, then the cause, and names of its graph around it."""
    lines = map(str.strip, re.sub(r"\[\[.*|\[Op:.*|\{\{.*?\}\}", "", text).splitlines())
    telling = [line for line in lines if line and not line.startswith("Hint:")]
    return telling[-1][:_LONGEST_CAUSE] if telling else ""


def _move_to_cpu(device: Device, what_happened: str) -> None:
    if not device.gpu:  # Another thread came first.
        return
    note = f"The {device.name} is not used, because it {what_happened.rstrip('.')}."
    device.failed, device.gpu, device.name, device.note = True, False, _cpu(), note
    if _backend() == "tensorflow":
        # TensorFlow opens every GPU as it starts, even for work on the CPU. Later, it refuses this.
        with suppress(RuntimeError):
            import_module("tensorflow").config.set_visible_devices([], "GPU")
    logging.getLogger("classifier.gpu").warning("%s The CPU does the work instead.", note)
    with suppress(OSError):
        last_failure().parent.mkdir(parents=True, exist_ok=True)
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
        last_failure().write_text(f"{when}: {note}", encoding="utf-8")


def _first_gpu(backend: str) -> str:
    library = import_module(backend)
    if backend == "tensorflow":
        for gpu in library.config.list_physical_devices("GPU"):
            return str(
                library.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
            )
    elif backend == "jax" and library.default_backend() != "cpu":
        return str(library.devices()[0].device_kind)
    elif backend == "torch" and library.cuda.is_available():
        return str(library.cuda.get_device_name())
    return ""


def why_no_gpu(backend: str) -> str:
    """Given that the backend sees no GPU: the likeliest reason, or nothing if there is no GPU."""
    driver = shutil.which("nvidia-smi")
    if not driver and not _nvidia_card():
        return ""
    if not driver:
        reason = "its driver is not installed"
    elif os.environ.get("CUDA_VISIBLE_DEVICES", "all").strip() in ("", "-1", "NoDevFiles"):
        reason = "CUDA_VISIBLE_DEVICES hides it"
    elif backend != "tensorflow":
        reason = f"this build of {backend} does not find it"
    elif platform.system() == "Windows":
        reason = "on Windows, TensorFlow uses a GPU only under WSL2"
    elif not any(str(each.name).startswith("nvidia-cudnn") for each in metadata.distributions()):
        reason = "the CUDA libraries are missing: run pip install '.[gpu]' in MMS Labeler's clone"
    else:
        reason = "CUDA did not start. See that nvidia-smi runs, and that the driver is recent"
    return f"An NVIDIA GPU is present but unused, because {reason}."


def _nvidia_card() -> bool:
    return any(
        (device / "vendor").read_text().startswith(_NVIDIA)
        and (device / "class").read_text().startswith(_DISPLAY_CONTROLLER)
        for device in _PCI_DEVICES.glob("*")
    )
