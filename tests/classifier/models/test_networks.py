import numpy as np

from classifier.models import networks
from classifier.models.backend import keras
from classifier.models.catalogue import open_model


def test_the_quick_compact_network_equals_the_plain_one_and_trains_its_weights():
    plain = networks.load(open_model("compact"))
    quick, _ = networks.fastest(plain)
    values = np.random.default_rng(0).random((8, *plain.input_shape[1:]), np.float32)
    before = [weights.copy() for weights in plain.get_weights()]
    quick.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    quick.train_on_batch(values, np.arange(8) % 4)
    assert all((old != new).any() for old, new in zip(before, plain.get_weights(), strict=True))
    logits = [network.predict_on_batch(values) for network in (quick, plain)]
    np.testing.assert_allclose(*logits, rtol=1e-4, atol=1e-3)
