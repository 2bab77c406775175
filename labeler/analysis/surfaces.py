"""The surface on which values on a grid cross a level, by the method of surface nets.

Its faces are evener than those of marching cubes, so a coarse grid still shades smoothly.
"""

import numpy as np

from labeler.arrays import Array, Floats


def level_surface(values: Floats, level: float) -> tuple[Array, Array]:
    """(3, N) corners, as fractional indices into the values, and (M, 4) faces.

    Seen from the lower values, a face's corners run anticlockwise. Every edge of the grid that
    crosses the level gives a face, which joins the four boxes around that edge.
    """
    above = values > level
    box_shape = np.add(values.shape, 1)
    strides = np.array([box_shape[1] * box_shape[2], box_shape[2], 1])
    crossings, boxes = [], []
    for axis in range(3):
        crossed = np.diff(above, axis=axis)
        index = np.array(np.unravel_index(np.flatnonzero(crossed), crossed.shape))
        along = np.eye(3, dtype=int)[axis, :, None]
        first, second = values[tuple(index)], values[tuple(index + along)]
        crossings.append(index + along * (level - first) / (second - first))
        left, up = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
        around = (strides @ (index + along))[:, None] + [0, left, left + up, up]
        boxes.append(np.where((first > level)[:, None], around, around[:, ::-1]))
    box = np.concatenate(boxes)
    used = np.zeros(box_shape.prod(), np.int32)
    used[box] = 1
    kept = np.flatnonzero(used.astype(bool))
    used[kept] = np.arange(len(kept))
    faces = used[box]
    corners = at_corners(np.hstack(crossings), faces) / np.bincount(faces.ravel())
    return corners, faces


def evened(of_corners: Array, faces: Array) -> Array:
    """(3, N) vectors of the corners, each averaged with those of its faces; an open edge stays."""
    of_faces = np.asarray(sum(of_corners.take(corner, axis=1) for corner in faces.T))
    meeting = np.bincount(faces.ravel())
    return np.where(meeting > 2, at_corners(of_faces, faces) / (4 * meeting), of_corners)


def at_corners(of_faces: Array, faces: Array) -> Array:
    """(3, N) sums of the (3, M) vectors of the faces that meet at each corner."""
    return np.array([np.bincount(faces.ravel(), each.repeat(4)) for each in of_faces])
