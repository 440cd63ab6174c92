"""Score a table of held-out predictions, by the metrics of its kind of task."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from viewcurve import files
from viewcurve.audience import columns, kinds
from viewcurve.audience.kinds import Kind
from viewcurve.evaluation import intervals, metrics, ranking, segments
from viewcurve.evaluation.intervals import Figure
from viewcurve.evaluation.metrics import Metrics
from viewcurve.spans import Array, Spans

Scores = dict[str, Any]
HEADLINE: dict[Kind, str] = {"curve": "srcc", "clip": "srcc", "shot": "map_at_10"}

# Beside the headline, those that benchmarks are ranked by.
_WITH_INTERVAL = (
    "srcc",
    "srcc_beyond_position",
    "srcc_per_rater",
    "map_at_10",
    "map",
    "trapezoid_map",
)
_ACROSS_CLIPS = {"srcc": metrics.srcc, "tau": metrics.tau, "pcc": metrics.pcc, "mse": metrics.mse}
_BY_CATEGORY = "trapezoid_map"  # as the highlight benchmarks have it
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")  # so that nothing reads a digest as a number


def figure(held_out: pd.DataFrame, name: str | None = None) -> Figure:
    """By default the task's headline metric."""
    return _figures(held_out, Metrics())[name or HEADLINE[kinds.of(held_out)]]


def per_video(held_out: pd.DataFrame, settings: Metrics) -> pd.DataFrame:
    """A row for each video of a curve task or film of a shot task: `category`, then its metrics.

    NaN is a metric that the video does not have.
    """
    films, of_shots = held_out.groupby(columns.FILM), kinds.of(held_out) == "shot"
    each = {name: _of_film(rows) if of_shots else _of_video(rows, settings) for name, rows in films}
    table = pd.DataFrame.from_dict(each, "index", dtype=float)
    return films[["category"]].first().join(table)


def of_table(held_out: pd.DataFrame, settings: Metrics, with_intervals: bool = False) -> Scores:
    """For a table of spans with `target` and `score`, and perhaps single raters."""
    kind = kinds.of(held_out)
    figures = _figures(held_out, settings)
    everyone = np.arange(len(figures[HEADLINE[kind]].videos))
    scores: Scores = {}
    for name, figure in figures.items():
        if with_intervals and name in _WITH_INTERVAL:
            scores |= intervals.cells(name, intervals.bootstrap(figure).interval())
        else:
            scores[name] = figure.on(everyone)
    scores["videos"] = len(everyone)
    if kind == "curve":
        scores["constant_videos"] = figures["srcc"].unscored
        pooled = _labelled(*held_out[[columns.TARGET, "score"]].to_numpy().T)
        scores["pooled"] = _of_curve(*pooled, settings)
    elif kind == "shot":
        scores["videos_with_no_positive"] = sum(
            figures["map"].on(one) == 0 for one in everyone[:, None]
        )
    if members := columns.members(held_out):
        alone = held_out.drop(columns=list(members.values()))
        scores["members"] = {
            name: of_table(alone.assign(score=held_out[column]), settings)
            for name, column in members.items()
        }
    return scores


def by_part(held_out: pd.DataFrame, settings: Metrics, left_out: int = 0) -> dict[str, Scores]:
    """`left_out` counts the videos that could not be decoded."""
    parts = {
        part: of_table(rows, settings, part == "test") for part, rows in held_out.groupby("part")
    }
    parts["test"] |= {
        "test_set": digest(held_out[held_out["part"] == "test"]),
        "left_out": left_out,
    }
    return parts


def digest(held_out: pd.DataFrame) -> str:
    """A short name for just these videos, spans and labels."""
    rows = held_out.dropna(subset=columns.TARGET).sort_values(columns.SPAN)
    numbers = rows[["start_s", "end_s", columns.TARGET, *columns.raters(rows)]].round(6) + 0.0
    content = [rows[["video", columns.FILM]].to_numpy().tolist(), numbers.to_numpy().tolist()]
    return files.digest_json(content)[:8].translate(_LETTERS)


def of_curves(pairs: Sequence[tuple[Array, Array]], settings: Metrics) -> Scores:
    """The means over one (truth, predicted) pair a video. NaN in the truth is no label."""
    pairs = [_labelled(*pair) for pair in pairs]
    if all(len(truth) == 1 for truth, _ in pairs):  # clips, which only compare with each other
        truth, predicted = map(np.concatenate, zip(*pairs, strict=True))
        return _of_curve(truth, predicted, settings)
    each = [_of_curve(*pair, settings) for pair in pairs]
    return {name: _mean(scores[name] for scores in each) for name in each[0]}


def _figures(held_out: pd.DataFrame, settings: Metrics) -> dict[str, Figure]:
    if kinds.of(held_out) != "clip":
        each = per_video(held_out, settings)
        unscored = each.drop(columns="category").isna().sum().to_dict()
        return {n: Figure(n, list(each.index), _averager(each, n), unscored[n]) for n in unscored}
    clips = held_out.dropna(subset=columns.TARGET).sort_values("video")
    truth, predicted = clips[[columns.TARGET, "score"]].to_numpy().T

    def across(name: str) -> Callable[[Array], float | None]:
        return lambda some: _ACROSS_CLIPS[name](truth[some], predicted[some])

    return {name: Figure(name, list(clips["video"]), across(name)) for name in _ACROSS_CLIPS}


def _of_video(rows: pd.DataFrame, settings: Metrics) -> Scores:
    truth, predicted = rows[[columns.TARGET, "score"]].to_numpy().T
    scores = _of_curve(*_labelled(truth, predicted), settings)
    scores["tau"] = metrics.tau(*_labelled(truth, predicted))
    of_segments = segments.means(Spans.of(rows), truth, predicted)
    for percent in (15, 50):
        scores[f"map_top{percent}"] = segments.top_precision(*of_segments, percent)
    given = [columns.TARGET, "score", columns.POSITION, columns.TREND]
    scores["srcc_beyond_position"] = metrics.partial_srcc(*rows[given].dropna().to_numpy().T)
    if raters := columns.raters(rows):
        pairs = [_labelled(rows[rater].to_numpy(), predicted) for rater in raters]
        scores["srcc_per_rater"] = _mean(metrics.srcc(*pair) for pair in pairs)
        scores["tau_per_rater"] = _mean(metrics.tau(*pair) for pair in pairs)
    return scores


def _of_curve(truth: Array, predicted: Array, settings: Metrics) -> Scores:
    return {
        "srcc": metrics.srcc(truth, predicted),
        "mae": metrics.mae(truth, predicted),
        "rmse": metrics.rmse(truth, predicted),
        "rmsle": metrics.rmsle(truth, predicted, settings.rmsle_shift),
    }


def _of_film(rows: pd.DataFrame) -> Scores:
    by_name = rows[[columns.TARGET, "score"]].to_numpy()[np.argsort(ranking.names(rows))]
    hits = ranking.hits(*_labelled(*by_name.T))
    return {
        "map_at_10": ranking.average_precision(hits, 10),
        "map": ranking.average_precision(hits),
        "trapezoid_map": ranking.trapezoid_precision(hits),
    }


def _averager(each: pd.DataFrame, name: str) -> Callable[[Array], float | None]:
    """The mean of a metric over those of the chosen videos that have it."""
    values = each[name].to_numpy()
    strata = pd.factorize(each["category"])[0] * (name == _BY_CATEGORY)

    def mean(chosen: Array) -> float | None:
        chosen = chosen[~np.isnan(values[chosen])]
        counts, sums = np.bincount(strata[chosen]), np.bincount(strata[chosen], values[chosen])
        return _mean(sums[counts > 0] / counts[counts > 0])

    return mean


def _labelled(truth: Array, predicted: Array) -> tuple[Array, Array]:
    known = ~np.isnan(truth)
    return truth[known], predicted[known]


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
