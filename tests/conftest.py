import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from viewcurve import machine

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process that a test starts compiles anew

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    """Each test has an empty store and folder, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("VIEWCURVE_")]:
        if name != "VIEWCURVE_WEIGHTS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("VIEWCURVE_STORE", str(tmp_path / "store"))
    monkeypatch.setattr(machine, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shared():
    """Outside data. The project does not ship it, so tests that use it may skip."""
    if not SHARED.is_dir():
        pytest.skip("the outside data sets are not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def _planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    (folder / "features").mkdir()
    random = np.random.default_rng(0)
    labels = []
    for number in range(20):
        rows = int(random.integers(40, 60))
        look, sound, noise = (random.normal(size=(rows, width)) for width in (6, 3, 4))
        np.savez(folder / "features" / f"v{number:02}.npz", look=look, sound=sound, noise=noise)
        views = (number + 1) * (100 + 10 * (look[:, 0] + sound[:, 1]))
        labels.append({"video": f"v{number:02}", "second": range(rows), "views": views})
    pd.concat(map(pd.DataFrame, labels)).to_csv(folder / "labels.csv", index=False)
    return folder


@pytest.fixture
def planted(_planted, tmp_path):
    """A data folder whose views are look[0] + sound[1], on another scale in each video.

    Either feature alone can reach a correlation of 0.71, both together 1, and `noise` 0.
    """
    return shutil.copytree(_planted, tmp_path / "planted")
