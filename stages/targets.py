"""Standardise one task's target and indicators, and tabulate how they go together."""

import pandas as pd

from viewcurve import params, paths
from viewcurve.audience import targets
from viewcurve.evaluation import engagement
from viewcurve.tables import writer


def main(task: str) -> None:
    target = params.read(f"tasks.{task}.target", targets.Target)
    labels, videos, split = map(
        pd.read_parquet, (paths.labels(task), paths.VIDEOS, paths.split(task))
    )
    standardised = targets.standardised(labels, videos, split, target)
    writer.write(paths.targets(task), standardised)
    writer.write(paths.engagement(task), engagement.correlations(standardised))
