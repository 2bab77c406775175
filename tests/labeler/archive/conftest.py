"""Small archive files, written apart from the simulator so that the two check each other."""

import numpy as np
import pytest
from cdflib import cdfwrite

from labeler import utc

ENERGY = np.geomspace(10, 28_000, 32).astype(np.float32)
THETA = (5.625 + 11.25 * np.arange(16)).astype(np.float32)
PHI = (2.75 + 11.25 * np.arange(32)).astype(np.float32)
TYPES = {"int64": 33, "float32": 21, "uint32": 14}


class Files:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, variables, fixed=(), attributes=None, sparse=None):
        """`sparse` gives, by variable, the only records to write."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        cdf = cdfwrite.CDF(path, {"Majority": "row_major"}, delete=True)
        for key, values in variables.items():
            varies = key not in fixed
            spec = {
                "Variable": key,
                "Data_Type": TYPES[values.dtype.name],
                "Num_Elements": 1,
                "Rec_Vary": varies,
                "Dim_Sizes": list(values.shape[varies:]),
                "Compress": 6 if values.ndim > 2 else 0,
                "Block_Factor": 1,
            }
            data = values if values.size else None
            if present := (sparse or {}).get(key):
                spec |= {"Sparse": "pad_sparse", "Pad": np.zeros(1, values.dtype)}
                data = [present, values[present]]
            cdf.write_var(spec, (attributes or {}).get(key), data)
        cdf.close()
        return path

    def times(self, start, count, step=4.50002):
        return utc.parse(start) + (np.arange(count) * step * 1e9).astype(np.int64)

    def moments(self, tag="20171214180000", count=20, *, probe=1, version="3.4.0", **given):
        """Each record's flux is 1000 times its number from 1, unless given."""
        epoch = given.get("epoch", self.times(tag, count))
        flux = np.repeat(1000 * np.arange(1, len(epoch) + 1, dtype=np.float32), 32).reshape(-1, 32)
        variables = {
            "Epoch": epoch,
            f"mms{probe}_dis_energy_fast": given.get("energy", np.tile(ENERGY, (len(epoch), 1))),
            f"mms{probe}_dis_energyspectr_omni_fast": given.get("flux", flux),
        }
        name = f"mms{probe}_fpi_fast_l2_dis-moms_{tag}_v{version}.cdf"
        return self.write(given.get("under", "") + name, variables)

    def distributions(
        self, psd, tag="20171214180000", rate="fast", axes=("phi", "theta", "energy")
    ):
        """`psd` is (record, energy, theta, phi), and is stored in the order of `axes`."""
        name = f"mms1_dis_{{}}_{rate}".format
        order = [1 + ("energy", "theta", "phi").index(axis) for axis in axes]
        variables = {
            "Epoch": self.times(tag, len(psd), 0.15 if rate == "brst" else 4.50002),
            name("energy"): np.tile(ENERGY, (len(psd), 1)),
            name("theta"): THETA,
            name("phi"): PHI,
            name("dist"): np.ascontiguousarray(psd.transpose(0, *order), np.float32),
        }
        depends = {f"DEPEND_{n}": name(axis) for n, axis in enumerate(axes, 1)}
        file = f"mms1_fpi_{rate}_l2_dis-dist_{tag}_v3.4.0.cdf"
        return self.write(file, variables, (name("theta"), name("phi")), {name("dist"): depends})

    def field(self, vectors, epoch, flags=None, frame="gse"):
        variables = {"Epoch": epoch, f"mms1_fgm_b_{frame}_srvy_l2": vectors.astype(np.float32)}
        if flags is not None:
            variables["mms1_fgm_flag_srvy_l2"] = flags.astype(np.uint32)
        return self.write("mms1_fgm_srvy_l2_20171214_v5.117.0.cdf", variables)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path / "данные with spaces")
