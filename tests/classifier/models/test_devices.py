import pytest

from classifier.models import devices


@pytest.mark.parametrize(
    ("vendor", "driver", "visible", "reason"),
    [
        ("0x8086", None, "0", ""),
        ("0x10de", None, "0", "driver is not installed"),
        ("0x10de", "nvidia-smi", "-1", "CUDA_VISIBLE_DEVICES"),
        ("0x10de", "nvidia-smi", "0", ".[gpu]"),
    ],
)
def test_an_unused_gpu_is_explained(tmp_path, monkeypatch, vendor, driver, visible, reason):
    (card := tmp_path / "0000").mkdir()
    (card / "vendor").write_text(vendor)
    (card / "class").write_text("0x030000")
    monkeypatch.setattr(devices, "_PCI_DEVICES", tmp_path)
    monkeypatch.setattr(devices.shutil, "which", lambda name: driver)
    monkeypatch.setattr(devices.platform, "system", lambda: "Linux")
    monkeypatch.setattr(devices.metadata, "distributions", list)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    explanation = devices.why_no_gpu("tensorflow")
    assert reason in explanation
    assert bool(explanation) == bool(reason)
