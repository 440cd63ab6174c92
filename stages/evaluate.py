"""Score one run's held-out predictions, and lay out its test curves for plotting."""

import pandas as pd

from viewcurve import files, params, paths
from viewcurve.evaluation import curves, scores
from viewcurve.evaluation.metrics import Metrics
from viewcurve.tables import writer


def main(name: str) -> None:
    held_out = pd.read_parquet(paths.predictions(name))
    metrics, left_out = params.read("metrics", Metrics), len(files.read_json(paths.LEFT_OUT))
    files.write_json(paths.metrics(name), scores.by_part(held_out, metrics, left_out))
    writer.write(paths.curves(name), curves.end_to_end(held_out[held_out["part"] == "test"]))
