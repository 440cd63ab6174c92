"""The table of all runs: the paper's Table 2."""

from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

from viewcurve.evaluation.scores import Scores

_HEADINGS = {
    "run": "Run",
    "features": "Features",
    "val_srcc": "Val SRCC",
    "srcc": "SRCC",
    "srcc_beyond_position": "Beyond position",
    "srcc_per_rater": "SRCC per rater",
    "mae": "MAE",
    "rmse": "RMSE",
    "rmsle": "RMSLE",
    "pooled_srcc": "Pooled SRCC",
}


def row(task: str, run: str, features: Sequence[str], parts: dict[str, Scores]) -> dict[str, Any]:
    """One run's line. Figures are on the test videos unless they say `val`."""
    test = dict(parts["test"])
    pooled = {f"pooled_{name}": value for name, value in test.pop("pooled").items()}
    about = {"task": task, "run": run, "features": "+".join(features)}
    val = {"val_srcc": parts["val"]["srcc"]} if "val" in parts else {}
    return about | val | test | pooled


def markdown(results: Sequence[dict[str, Any]]) -> str:
    sections = []
    for task in dict.fromkeys(line["task"] for line in results):
        rows = [line for line in results if line["task"] == task]
        shown = [column for column in _HEADINGS if column in rows[0]]
        cells = [[line[column] for column in shown] for line in rows]
        headings = [_HEADINGS[column] for column in shown]
        advice = " Choose a run by its Val SRCC." if "val_srcc" in shown else ""
        sections += [
            f"## {task}",
            f"Means over the test videos, of which there are {rows[0]['videos']}.{advice}",
            tabulate(cells, headings, "pipe", ".3f", missingval="none", disable_numparse=[0]),
            *(f"{line['run']}: {_constant(line)}" for line in rows if line["constant_videos"]),
        ]
    return "\n\n".join(sections) + "\n"


def _constant(scores: Scores) -> str:
    return (
        f"{scores['constant_videos']} of {scores['videos']} videos have a constant curve, true or "
        "predicted. That has no correlation, so SRCC leaves them out."
    )
