"""The table of all runs: the papers' tables of results."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from tabulate import tabulate

from viewcurve.audience.kinds import Kind
from viewcurve.evaluation import intervals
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
    "tau": "Tau",
    "tau_per_rater": "Tau per rater",
    "map_top15": "mAP top 15%",
    "map_top50": "mAP top 50%",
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
_DIFFERENCES = {"over_position": "Over position", "over_best": "Over the best"}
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
        first, headline = rows[0], HEADLINE[rows[0]["kind"]]
        leading = [name for name in ("run", "features", f"val_{headline}") if name in first]
        others = [name for name in HEADINGS if name in first and name not in (*leading, headline)]
        differences = [
            name for name in _DIFFERENCES if any(line.get(name) is not None for line in rows)
        ]
        standing = [
            [*(line[name] for name in leading), ranged(line, headline)]
            + [difference(line, name) for name in differences]
            for line in rows
        ]
        rest = [
            [line["run"], *(ranged(line, n) if f"{n}_low" in line else line.get(n) for n in others)]
            for line in rows
        ]
        best = "".join(_best(line) for line in rows if line.get("is_best"))
        sections += [
            f"## {task}",
            f"{_OVER[first['kind']]}, of which there are {first['videos']} "
            f"(test set {first['test_set']}).{best}",
            _tabulated(standing, [*leading, headline, *differences]),
            legend(first["videos"]),
            _tabulated(rest, ["run", *others]),
            *(_constant(line) for line in rows if line.get("constant_videos")),
            *([_no_positive(first)] if first.get("videos_with_no_positive") else []),
            *(_members(line) for line in rows if "members" in line),
        ]
    if left_out := max(line["left_out"] for line in results):
        sections.append(f"Videos left out, since they cannot be decoded: {left_out}.")
    return "\n\n".join(sections) + "\n"


def ranged(line: Row, name: str, form: str = ".3f") -> str:
    """A figure, and in brackets its interval."""
    if not (found := intervals.from_cells(line, name)):
        return "none"
    bounds = "" if found.low is None else f" ({found.low:{form}} to {found.high:{form}})"
    return f"{found.value:{form}}{bounds}"


def difference(line: Row, name: str) -> str:
    found = intervals.from_cells(line, name)
    return ranged(line, name, "+.3f") + " *" * abs(found.sign) if found else ""


def legend(videos: int) -> str:
    opening = "In brackets are 95% intervals, bootstrapped over the test videos."
    if videos < intervals.ENOUGH_VIDEOS:
        return f"{opening} With only {videos} they mean little: any difference may be noise."
    return f"{opening} Differences are paired. Those with no * may be noise."


def _best(line: Row) -> str:
    return f" The best run for new videos, as chosen on the validation ones, is {line['run']}."


def _tabulated(cells: Sequence[Sequence[object]], names: Sequence[str]) -> str:
    formats = [".3g" if name == "mse" else ".3f" for name in names]
    headings = [(HEADINGS | _DIFFERENCES).get(name, name) for name in names]
    return str(tabulate(cells, headings, "pipe", formats, missingval="none", disable_numparse=[0]))


def _members(line: Row) -> str:
    shown = [column for column in HEADINGS if column in next(iter(line["members"].values()))]
    cells = [[name, *(scores[c] for c in shown)] for name, scores in line["members"].items()]
    return _tabulated(cells, [f"Within {line['run']}", *shown])


def _constant(line: Row) -> str:
    return (
        f"{line['run']}: {line['constant_videos']} of {line['videos']} videos have a constant "
        "curve, true or predicted. That has no correlation, so SRCC leaves them out."
    )


def _no_positive(line: Row) -> str:
    return f"{line['videos_with_no_positive']} of them have no positive shot, and so score 0."
