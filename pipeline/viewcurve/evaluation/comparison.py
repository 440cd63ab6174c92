"""Paired differences between runs, as cells of the table of runs."""

from collections.abc import Mapping

import pandas as pd

from viewcurve.evaluation import intervals, scores
from viewcurve.evaluation.intervals import Bootstrap
from viewcurve.evaluation.results import Row


def resampled(held_out: pd.DataFrame, part: str = "test") -> Bootstrap:
    """The headline metric of one run's predictions."""
    return intervals.bootstrap(scores.figure(held_out[held_out["part"] == part]))


def differences(runs: Mapping[str, Bootstrap], run: str, **others: str) -> Row:
    """As in `over_position` and its bounds, for `position=` the name of a run."""
    cells: Row = {}
    for role, other in others.items():
        found = None if run == other else (runs[run] - runs[other]).interval()
        cells |= intervals.cells(f"over_{role}", found)
    return cells
