"""List where the labelled shots start and end. `extract` reruns only if this list changes."""

import pandas as pd

from viewcurve import files, params, paths
from viewcurve.audience import kinds
from viewcurve.audience.targets import Target


def main() -> None:
    videos, runs = pd.read_parquet(paths.VIDEOS), params.section("runs").values()
    by_task = {}
    for task in params.section("tasks"):
        labels = pd.read_parquet(paths.labels(task))
        if cuts := kinds.cuts(labels, videos, params.read(f"tasks.{task}.target", Target).kind):
            taken = {f for run in runs if run["task"] == task for f in run.get("features", ())}
            others = {f for run in runs if run["task"] != task for f in run.get("features", ())}
            by_task[task] = {
                "features": sorted(taken),
                "alone": sorted(taken - others),
                "cuts": cuts,
            }
    files.write_json(paths.CUTS, by_task)
