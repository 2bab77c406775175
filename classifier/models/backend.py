"""Keras, imported with the settings that have to be made before it loads."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Otherwise the first model takes all of a GPU's memory, which others may be sharing.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# Otherwise a recent GPU multiplies with 10 bits of precision, and disagrees with the CPU.
os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")


@contextmanager
def _native_notices_hidden() -> Iterator[None]:
    """TensorFlow's libraries print notices as they load, before they read any log level."""
    stderr = os.dup(2)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Searching TensorFlow's modules for garbage takes a quarter of the import, and finds none."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


with _native_notices_hidden(), _no_collection():
    import keras

logging.getLogger("tensorflow").setLevel(logging.ERROR)

# A user's keras.json may say otherwise, and the model files do not.
keras.config.set_image_data_format("channels_last")
keras.config.set_floatx("float32")

__all__ = ["keras"]
