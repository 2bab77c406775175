"""The process that owns OpenGL: `python -P -m app.window.distribution.renderer`.

A missing or crashing driver then costs only the 3D picture. It answers each pickled `Order` on
its input with a pickled RGBA array, and ends when its input does.
"""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np
from PyQt6.QtCore import Qt
from vispy import app, gloo

from app.window.distribution.scene import Order
from labeler.analysis.cells import Cells, blurred
from labeler.analysis.surfaces import at_corners, evened, level_surface
from labeler.arrays import Array

_CORNERS = """
attribute vec3 place;
attribute vec3 normal;
uniform mat3 rotation;
uniform vec2 scale;
uniform vec4 colour;
uniform float floor_height;
uniform float is_shadow;
uniform float is_ball;
varying vec4 paint;
void main() {
    vec3 seen = vec3(place.xy, mix(place.z, floor_height, is_shadow)) * rotation;
    gl_Position = vec4(seen.xy * scale, 0.0, 1.0);
    vec3 n = normal * rotation;
    float light = max(dot(n, vec3(-0.37, 0.56, 0.74)), 0.0);
    vec3 lit = min(colour.rgb * (0.72 + 0.34 * light) + 0.2 * pow(light, 16.0), 1.0);
    // Like glass, a shell is clear where it faces the eye and dense at its rim.
    float rim = 1.0 - abs(n.z);
    float alpha = colour.a + (1.0 - colour.a) * min(colour.a * 2.0, 0.6) * rim * rim;
    alpha *= smoothstep(-0.25, 0.05, n.z);
    // What lies past the speed limit fades out, or the pane's edge would cut it.
    alpha *= 1.0 - is_ball * smoothstep(0.95, 1.25, length(place));
    float shade = 0.08 + 0.4 * colour.a;
    shade *= 1.0 - is_ball * smoothstep(0.9, 1.0, length(place.xy));
    paint = mix(vec4(lit, 1.0) * alpha, vec4(colour.rgb, 1.0) * shade, is_shadow);
}"""
_PIXELS = "varying vec4 paint; void main() { gl_FragColor = paint; }"
_FAINT = 0.4
"""Shells under this level are large and ragged, so they are blurred, and made of larger faces."""


@dataclass(frozen=True)
class _Mesh:
    places: Array
    normals: Array
    faces: Array
    colour: Array


def _mesh(order: Order, cells: Cells, level: float, colour: Array) -> _Mesh:
    index, faces = level_surface(cells.values, level)
    pairs = zip(index, cells.axes, strict=True)
    places = order.place(
        *(np.interp(at, range(len(axis)), axis).astype("f4") for at, axis in pairs)
    )
    # Taubin's smoothing, which takes the grid's steps out of a surface without shrinking it.
    places = evened(places, faces)
    places = (1.8 * places - 0.8 * evened(places, faces)).astype(np.float32)
    a, b, c, d = (places.take(corner, axis=1) for corner in faces.T)
    # Ions move against the look direction, which turns velocity space inside out.
    normals = at_corners(np.cross(c - a, d - b, axis=0), faces) * (-1 if order.limit_km_s else 1)
    normals = evened(normals, faces)
    normals /= np.linalg.norm(normals, axis=0) + 1e-12
    return _Mesh(places.T.copy(), normals.T.astype(np.float32, order="C"), faces, colour)


def _meshes(order: Order) -> Iterator[_Mesh]:
    for shells in order.shells:
        cells, on_sphere = shells.cells, bool(order.limit_km_s)
        coarse = cells.with_values(blurred(cells.values)).bordered(0, on_sphere=on_sphere)
        fine = cells.bordered(0, on_sphere=on_sphere).above(_FAINT / 2).refined()
        grids = coarse.one_turn(), fine.one_turn()
        for level, colour in zip(shells.levels, shells.colours, strict=True):
            if (grid := grids[level > _FAINT]).values.max() > level:
                yield _mesh(order, grid.above(level), level, colour)


class VolumeCanvas:
    """It draws into a buffer of its own, whose size no screen's pixel ratio can change."""

    def __init__(self) -> None:
        self._canvas = app.Canvas(size=(16, 16), app="pyqt6")
        widget = self._canvas.native
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.show()
        widget.grabFramebuffer()  # Makes the context.
        if not widget.isValid():
            sys.exit("no OpenGL context could be made")
        self._canvas.set_current()
        self._program, self._faces = gloo.Program(_CORNERS, _PIXELS), gloo.IndexBuffer()
        self._buffer = gloo.FrameBuffer(gloo.RenderBuffer((16, 16, 4)))

    def render(self, order: Order) -> Array:
        """(height, width, 4) uint8, with the colours multiplied by their opacity."""
        width, height = order.size
        program, meshes = self._program, list(_meshes(order))
        program["rotation"], program["floor_height"] = order.rotation, order.floor
        program["scale"] = 2 * order.unit / width, 2 * order.unit / height
        program["is_ball"] = bool(order.limit_km_s)
        if self._buffer.shape != (height, width):
            self._buffer.resize((height, width))
        with self._buffer:
            gloo.set_viewport(0, 0, width, height)
            gloo.clear((0, 0, 0, 0))
            # Each shell goes over the fainter ones, so that a core keeps its true colour.
            for is_shadow, mesh in product((True, False), meshes):
                self._draw(mesh, np.array([0, 0, 1]) if is_shadow else order.rotation[2], is_shadow)
            return np.asarray(self._buffer.read())

    def _draw(self, mesh: _Mesh, eye: Array, is_shadow: bool) -> None:
        """Draw the faces that are turned to the eye, from the back to the front."""
        faces = mesh.faces[(mesh.normals @ eye > 0)[mesh.faces].any(axis=1)]
        if len(faces):
            faces = faces[(mesh.places @ eye)[faces[:, 0]].argsort()]
            self._faces.set_data(faces[:, [0, 1, 2, 0, 2, 3]].astype(np.uint32).ravel())
            program = self._program
            program["place"], program["normal"] = mesh.places, mesh.normals
            program["colour"], program["is_shadow"] = mesh.colour, is_shadow
            gloo.set_state(blend=not is_shadow, blend_func=("one", "one_minus_src_alpha"))
            program.draw("triangles", self._faces)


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
