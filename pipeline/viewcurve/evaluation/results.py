"""The table of all runs: the papers' tables of results."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from tabulate import tabulate

from viewcurve.audience.kinds import Kind
from viewcurve.evaluation.scores import HEADLINE, Scores

Row = dict[str, Any]

HEADINGS = {
    "run": "Run",
    "features": "Features",
    "val_srcc": "Val SRCC",
    "val_map_at_10": "Val MAP@10",
    "srcc": "SRCC",
    "srcc_beyond_position": "Beyond position",
    "srcc_per_rater": "SRCC per rater",
    "pcc": "PCC",
    "mse": "MSE",
    "mae": "MAE",
    "rmse": "RMSE",
    "rmsle": "RMSLE",
    "pooled_srcc": "Pooled SRCC",
    "map_at_10": "MAP@10",
    "map": "MAP",
    "trapezoid_map": "Trapezoid mAP",
}
_OVER: dict[Kind, str] = {
    "curve": "Means over the test videos",
    "clip": "Across the test clips",
    "shot": "Means over the test videos or films",
}


def row(task: str, kind: Kind, run: str, features: Sequence[str], parts: dict[str, Scores]) -> Row:
    """One run's line. Figures are on the test videos unless they say `val`."""
    test, headline = dict(parts["test"]), HEADLINE[kind]
    pooled = {f"pooled_{name}": value for name, value in test.pop("pooled", {}).items()}
    about = {"task": task, "kind": kind, "run": run, "features": "+".join(features)}
    val = {f"val_{headline}": parts["val"][headline]} if "val" in parts else {}
    return about | val | test | pooled


def table(results: Sequence[Row]) -> pd.DataFrame:
    """A line for each run, with blanks under the metrics of other kinds of task."""
    return pd.DataFrame(results).drop(columns="members", errors="ignore")


def markdown(results: Sequence[Row]) -> str:
    sections = []
    for task in dict.fromkeys(line["task"] for line in results):
        rows = [line for line in results if line["task"] == task]
        first, val = rows[0], f"val_{HEADLINE[rows[0]['kind']]}"
        shown = [column for column in HEADINGS if column in first]
        cells = [[line.get(column) for column in shown] for line in rows]
        advice = f" Choose a run by its {HEADINGS[val]}." if val in shown else ""
        sections += [
            f"## {task}",
            f"{_OVER[first['kind']]}, of which there are {first['videos']} "
            f"(test set {first['test_set']}).{advice}",
            _tabulated(cells, [HEADINGS[column] for column in shown]),
            *(_constant(line) for line in rows if line.get("constant_videos")),
            *([_no_positive(first)] if first.get("videos_with_no_positive") else []),
            *(_members(line) for line in rows if "members" in line),
        ]
    if left_out := max(line["left_out"] for line in results):
        sections.append(f"Videos left out, since they cannot be decoded: {left_out}.")
    return "\n\n".join(sections) + "\n"


def _tabulated(cells: Sequence[Sequence[object]], headings: Sequence[str]) -> str:
    formats = [".3g" if heading == HEADINGS["mse"] else ".3f" for heading in headings]
    return str(tabulate(cells, headings, "pipe", formats, missingval="none", disable_numparse=[0]))


def _members(line: Row) -> str:
    shown = [column for column in HEADINGS if column in next(iter(line["members"].values()))]
    cells = [[name, *(scores[c] for c in shown)] for name, scores in line["members"].items()]
    return _tabulated(cells, [f"Within {line['run']}", *(HEADINGS[column] for column in shown)])


def _constant(line: Row) -> str:
    return (
        f"{line['run']}: {line['constant_videos']} of {line['videos']} videos have a constant "
        "curve, true or predicted. That has no correlation, so SRCC leaves them out."
    )


def _no_positive(line: Row) -> str:
    return f"{line['videos_with_no_positive']} of them have no positive shot, and so score 0."
