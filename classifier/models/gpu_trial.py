"""A program that tries one small convolution. If that fails, it prints why and exits with 1."""

import sys

import numpy as np

from classifier.models.backend import keras


def convolve() -> None:
    """As the networks do it: in a Keras model, with the backend's choice of device and compiler."""
    values = keras.Input((4, 4, 4, 2))
    sums = keras.layers.Conv3D(8, 3, kernel_initializer="ones")(values)
    result = keras.Model(values, sums).predict_on_batch(np.ones((2, 4, 4, 4, 2), np.float32))
    if not np.allclose(result, 3 * 3 * 3 * 2, rtol=1e-3):
        raise ArithmeticError("it gave wrong numbers")


if __name__ == "__main__":
    try:
        convolve()
    except Exception as error:
        print(error)
        sys.exit(1)
