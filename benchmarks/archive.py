"""Train on made-up features of the first paper's size: 1,019 episodes of 2,700 rows by 1,536."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import projects
from benchmarks.processes import measured

_ROWS = 2700
_WIDTHS = {"look": 1536, "sound": 26}


def fill(data: Path, episodes: int) -> None:
    """Each episode is a random draw from one pool of rows, whose first column is the target."""
    (data / "features").mkdir()
    random = np.random.default_rng(0)
    pool = {n: random.normal(size=(20_000, w)).astype(np.float16) for n, w in _WIDTHS.items()}
    labels = []
    for number in range(episodes):
        drawn = random.integers(20_000, size=_ROWS)
        arrays = {name: rows[drawn] for name, rows in pool.items()}
        np.savez(data / f"features/{number}.npz", allow_pickle=False, step_s=1, **arrays)
        views = arrays["look"][:, 0] + random.normal(size=_ROWS)
        labels.append(pd.DataFrame({"video": number, "second": range(_ROWS), "views": views}))
    pd.concat(labels).to_parquet(data / "labels.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, nargs="+", default=[102, 1019])
    parser.add_argument("--models", nargs="+", default=["linear", "lasso_lars", "high_fusion"])
    arguments = parser.parse_args()
    runs = {
        model: {"model": model, "features": list(_WIDTHS)}
        | ({"max_epochs": 1} if model.endswith(("lstm", "fusion")) else {})
        for model in arguments.models
    }
    for episodes in arguments.episodes:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            projects.create(list(_WIDTHS), runs)
            fill(Path("data"), episodes)
            stage = sys.executable, "-m", "stages"
            for before in ("catalog", "labels", "cuts", "extract", "split", "targets", "select"):
                task = [projects.TASK] if before in ("labels", "split", "targets") else []
                subprocess.run([*stage, before, *task], check=True)
            for model in runs:
                measured(f"{model}, {episodes} episodes", *stage, "train", model)


if __name__ == "__main__":
    main()
