"""The runs of two commits or experiments side by side, with what differs in their params."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from tabulate import tabulate

from viewcurve import paths
from viewcurve.audience import kinds
from viewcurve.errors import InputError
from viewcurve.evaluation import comparison, intervals, results, scores
from viewcurve.revisions import WORKSPACE, Revision

_ABSENT = "(absent)"


@dataclass(frozen=True)
class Comparison:
    revisions: tuple[str, str]
    runs: pd.DataFrame  # run, metric, videos, a, b, b_over_a, each with _low and _high; note
    params: pd.DataFrame  # param, a, b

    def markdown(self) -> str:
        lines = self.runs.astype(object).where(self.runs.notna(), None).to_dict("records")
        cells = [
            [line["run"], results.HEADINGS[line["metric"]]]
            + [results.ranged(line, side) for side in "ab"]
            + [line["note"] or results.difference(line, "b_over_a")]
            for line in lines
        ]
        runs = tabulate(
            cells, ["Run", "Metric", *self.revisions, "Change"], "pipe", disable_numparse=True
        )
        params = tabulate(
            [[str(value) for value in line] for line in self.params.itertuples(index=False)],
            ["Param", *self.revisions],
            "pipe",
            disable_numparse=True,
        )
        legend = results.legend(int(self.runs["videos"].min()))
        return f"{runs}\n\n{legend}\n\n{params if len(self.params) else 'No param differs.'}\n"


def compare(rev_a: str, rev_b: str = WORKSPACE) -> Comparison:
    """Each run's headline metric on the test videos, and its paired change from `rev_a` to `rev_b`.

    A revision is a commit, branch, tag or DVC experiment of the current project, or `workspace`.
    """
    if not (root := paths.project_root()):
        raise InputError(f"{Path.cwd()} is not in a project. Go to one, or run `viewcurve init`.")
    a, b = Revision(root, rev_a), Revision(root, rev_b)
    runs = [_line(run, a.predictions(run), b.predictions(run)) for run in a.runs | b.runs]
    before, after = dict(_leaves(a.params)), dict(_leaves(b.params))
    values = [(key, before.get(key, _ABSENT), after.get(key, _ABSENT)) for key in before | after]
    differing = [line for line in values if line[1] != line[2]]
    params = pd.DataFrame(differing, columns=["param", "a", "b"], dtype=object)
    return Comparison((rev_a, rev_b), pd.DataFrame(runs), params)


def _line(run: str, a: pd.DataFrame | None, b: pd.DataFrame | None) -> results.Row:
    tested = {side: rows for side, rows in {"a": a, "b": b}.items() if rows is not None}
    figures = {side: comparison.resampled(rows) for side, rows in tested.items()}
    metrics = {scores.HEADLINE[kinds.of(rows)] for rows in tested.values()}
    if len(tested) == 1:
        note = "removed" if b is None else "new"
    elif len(metrics) > 1 or len(set(map(scores.digest, tested.values()))) > 1:
        note = "other test videos or labels"
    else:
        note = ""
        figures["b_over_a"] = figures["b"] - figures["a"]
    line = {
        "run": run,
        "metric": min(metrics),
        "videos": min(len(f.videos) - f.unscored for f in figures.values()),
    }
    for name in ("a", "b", "b_over_a"):
        line |= intervals.cells(name, figures[name].interval() if name in figures else None)
    return line | {"note": note}


def _leaves(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
