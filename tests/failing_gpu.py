"""A stand-in for a GPU, as no test machine has one. The work is really done by the CPU."""

from functools import cache

from classifier.models import devices

CAUSE = "No DNN in stream executor."


def plug_in(patch, *, trial="pass", works_for=0):
    """Networks that are not placed on the CPU fail after so many batches.

    `trial` is the program that stands for the small convolution. Returns the batches' shapes.
    """
    import tensorflow as tf
    from tensorflow.python.eager.context import context

    from classifier.models.backend import keras

    shapes, build = [], keras.Model.__init__

    def placed_on_cpu():
        return "CPU" in context().device_name

    def build_somewhere(network, *arguments, **options):
        build(network, *arguments, **options)
        network.has_weights_on_gpu = not placed_on_cpu()

    def failing(method):
        def run_batch(network, values, *more):
            if network.has_weights_on_gpu or not placed_on_cpu():
                if len(shapes) >= works_for:
                    text = f"Graph execution error:\n\n  File 'a.py'\n\n{CAUSE}\n\t [[conv]] [Op:f]"
                    raise tf.errors.InternalError(None, None, text)
                shapes.append(values.shape)
            return method(network, values, *more)

        return run_batch

    patch.setattr(keras.Model, "__init__", build_somewhere)
    for name in ("predict_on_batch", "train_on_batch"):
        patch.setattr(keras.Model, name, failing(getattr(keras.Model, name)))
    patch.setattr(devices, "_first_gpu", lambda backend: "Test 1000")
    patch.setattr(devices, "_TRIAL", ("-c", trial))
    patch.setattr(devices, "device_in_use", cache(devices.device_in_use.__wrapped__))
    return shapes
