"""The process that owns OpenGL: `python -P -m app.window.distribution.renderer`.

A missing or crashing driver then costs only the 3D picture. It answers each pickled `Order` on
its input with a pickled RGBA array, and ends when its input does.
"""

import os
import pickle
import sys
from contextlib import suppress

import numpy as np
from PyQt6.QtCore import Qt
from vispy import app, scene
from vispy.color import Colormap
from vispy.visuals.transforms import MatrixTransform

from app.window.distribution.scene import Order
from labeler.arrays import Array
from labeler.ions import SHAPE

_STEP = 0.7
"""Voxels between the samples along a ray."""


class VolumeCanvas:
    def __init__(self) -> None:
        os.environ["QT_ENABLE_HIGHDPI_SCALING"] = "0"  # Orders are in pixels already.
        os.environ.pop("QT_SCALE_FACTOR", None)
        app.use_app("pyqt6")
        self._canvas = scene.SceneCanvas(size=(16, 16), show=False)
        widget = self._canvas.native
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.show()
        widget.grabFramebuffer()  # Makes the context.
        if not widget.isValid():
            sys.exit("no OpenGL context could be made")
        self._volume = scene.visuals.Volume(
            np.zeros(SHAPE, np.float32),
            clim=(0, 1),
            method="translucent",
            relative_step_size=_STEP,
            parent=self._canvas.scene,
        )
        self._volume.transform = MatrixTransform()
        self._colours: Array = np.empty(0)

    def render(self, order: Order) -> Array:
        if not np.array_equal(order.colours, self._colours):
            self._colours = order.colours
            self._volume.cmap = Colormap(order.colours)
        self._volume.set_data(order.levels, clim=(0, 1))
        counts = np.array(SHAPE[::-1])
        to_box = np.diag([*(2 / counts), 1])
        to_box[3, :3] = 1 / counts - 1
        # Resizing is slow, and views of different sizes take turns, so the canvas only grows.
        (width, height), room = order.size, tuple(map(max, order.size, self._canvas.size))
        if room != tuple(self._canvas.size):
            self._canvas.size = room
            self._canvas.native.grabFramebuffer()  # Makes the new size take effect.
        self._volume.transform.matrix = to_box @ order.matrix
        return np.asarray(self._canvas.render(bgcolor=order.background))[:height, :width]


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    canvas = VolumeCanvas()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(np.ascontiguousarray(canvas.render(pickle.load(sys.stdin.buffer))), answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
