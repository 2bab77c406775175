"""What the networks run on, and why not on a GPU that is there."""

import os
import platform
import shutil
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import Final

_PCI_DEVICES: Final = Path("/sys/bus/pci/devices")
_NVIDIA, _DISPLAY_CONTROLLER = "0x10de", "0x03"


@dataclass(frozen=True)
class Device:
    name: str
    note: str = ""
    """Why a GPU that is present goes unused."""

    def __str__(self) -> str:
        return f"{self.name}. {self.note}" if self.note else self.name


def device_in_use() -> Device:
    """This loads Keras."""
    from classifier.models.backend import keras

    backend = keras.backend.backend()
    if gpu := _first_gpu(backend):
        return Device(f"GPU ({gpu})")
    return Device(f"CPU ({os.cpu_count()} cores)", why_no_gpu(backend))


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
