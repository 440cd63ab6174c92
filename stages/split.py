"""Assign each labelled video of one task to train, val or test."""

import pandas as pd

from viewcurve import console, files, params, paths
from viewcurve.evaluation import splits
from viewcurve.tables import writer


def main(task: str) -> None:
    settings = params.read(f"tasks.{task}.split", splits.Split)
    labelled = set(pd.read_parquet(paths.labels(task), columns=["video"])["video"].unique())
    labelled -= set(files.read_json(paths.LEFT_OUT))
    split = splits.assign(pd.read_parquet(paths.VIDEOS), labelled, settings)
    console.say(splits.describe(split))
    writer.write(paths.split(task), split)
