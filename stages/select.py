"""List the tracks that each run trains on. A run is trained again only if its own list changes."""

import pandas as pd

from viewcurve import params, paths
from viewcurve.store import index


def main() -> None:
    everything = index.read(paths.FEATURE_INDEX)
    for name, run in params.section("runs").items():
        videos = list(pd.read_parquet(paths.split(run["task"]))["video"])
        selected = index.select(everything, run.get("features", ()), run["task"], videos)
        index.write(paths.selection(name), selected)
