"""What this machine could do at best, for figures to be held against."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import cdflib
import deflate
import numpy as np

from benchmarks.common import seconds

FOLDED_CONVOLUTION = 12**3 * 32 * (9 * 5 * 9)
DENSE = 6912 * 128
"""The multiply-adds for one sample in the paper's network."""


def multiply_adds() -> float:
    """A second, in a large float32 matrix product on every core."""
    square = np.ones((3000, 3000), np.float32)
    return len(square) ** 3 / min(seconds(lambda: square @ square) for _ in range(5))


def network(model: str) -> float:
    """Samples a second through the network alone, from its input in memory."""
    from classifier.models.catalogue import open_model
    from classifier.models.inference import Predictor
    from classifier.models.inputs import Inputs

    predictor, count = Predictor(open_model(model)), 8192
    inputs = Inputs.empty(predictor.model.card.recipe, count)
    inputs.values[:] = 1
    return count / seconds(lambda: predictor.run(inputs), repeats=7)


def inflations(paths) -> float:
    """Distributions a second, from compressed blocks in memory, on every core."""
    blocks = []
    with mock.patch("cdflib.cdfread.gzip_inflate", lambda block: blocks.append(block) or b""):
        for path in paths:
            cdflib.CDF(path).varget("mms1_dis_dist_fast")

    def inflate(share):
        for block in share:
            deflate.gzip_decompress(block)

    cores = os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        began = time.perf_counter()
        list(pool.map(inflate, [blocks[core::cores] * 3 for core in range(cores)]))
        return 3 * len(blocks) / (time.perf_counter() - began)
