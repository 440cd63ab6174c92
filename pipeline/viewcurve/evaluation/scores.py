"""Score a table of held-out predictions, by the metrics of its kind of task."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from viewcurve import files
from viewcurve.audience import columns, kinds
from viewcurve.audience.kinds import Kind
from viewcurve.evaluation import metrics, ranking
from viewcurve.evaluation.metrics import Metrics
from viewcurve.spans import Array

Scores = dict[str, Any]
HEADLINE: dict[Kind, str] = {"curve": "srcc", "clip": "srcc", "shot": "map_at_10"}

_ACROSS_CLIPS = {"srcc": metrics.srcc, "pcc": metrics.pcc, "mse": metrics.mse}
_BY_CATEGORY = "trapezoid_map"  # as the highlight benchmarks have it
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")  # so that nothing reads a digest as a number


@dataclass(frozen=True)
class Figure:
    """One metric of one run, ready to be taken on any choice of its videos."""

    name: str
    videos: list[str]  # in order of name; for shots, their films
    on: Callable[[Array], float | None]  # from indices into `videos`, which may repeat


def figure(held_out: pd.DataFrame, name: str | None = None) -> Figure:
    """By default the task's headline metric."""
    kind = kinds.of(held_out)
    name = name or HEADLINE[kind]
    if kind != "clip":
        each = per_video(held_out, Metrics())
        return Figure(name, list(each.index), _averager(each, name))
    clips = held_out.sort_values("video")
    truth, predicted = clips[[columns.TARGET, "score"]].to_numpy().T
    measure = _ACROSS_CLIPS[name]
    return Figure(name, list(clips["video"]), lambda some: measure(truth[some], predicted[some]))


def per_video(held_out: pd.DataFrame, settings: Metrics) -> pd.DataFrame:
    """A row for each video of a curve task or film of a shot task: `category`, then its metrics.

    NaN is a metric that the video does not have.
    """
    films, of_shots = held_out.groupby(columns.FILM), kinds.of(held_out) == "shot"
    each = {name: _of_film(rows) if of_shots else _of_video(rows, settings) for name, rows in films}
    table = pd.DataFrame.from_dict(each, "index", dtype=float)
    return films[["category"]].first().join(table)


def of_table(held_out: pd.DataFrame, settings: Metrics) -> Scores:
    """For a table of spans with `target` and `score`, and perhaps single raters."""
    kind = kinds.of(held_out)
    truth, predicted = _labelled(*held_out[[columns.TARGET, "score"]].to_numpy().T)
    if kind == "clip":
        figures = {name: measure(truth, predicted) for name, measure in _ACROSS_CLIPS.items()}
        return figures | {"videos": len(truth)}
    each = per_video(held_out, settings)
    scores: Scores = {
        name: _averager(each, name)(np.arange(len(each))) for name in each.columns.drop("category")
    }
    scores["videos"] = len(each)
    if kind == "curve":
        scores["constant_videos"] = int(each["srcc"].isna().sum())
        scores["pooled"] = _of_curve(truth, predicted, settings)
    else:
        scores["videos_with_no_positive"] = int((each["map"] == 0).sum())
    if members := columns.members(held_out):
        alone = held_out.drop(columns=list(members.values()))
        scores["members"] = {
            name: of_table(alone.assign(score=held_out[column]), settings)
            for name, column in members.items()
        }
    return scores


def by_part(held_out: pd.DataFrame, settings: Metrics, left_out: int = 0) -> dict[str, Scores]:
    """`left_out` counts the videos that could not be decoded."""
    parts = {part: of_table(rows, settings) for part, rows in held_out.groupby("part")}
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


def _of_video(rows: pd.DataFrame, settings: Metrics) -> Scores:
    predicted = rows["score"].to_numpy()
    scores = _of_curve(*_labelled(rows[columns.TARGET].to_numpy(), predicted), settings)
    given = [columns.TARGET, "score", columns.POSITION, columns.TREND]
    scores["srcc_beyond_position"] = metrics.partial_srcc(*rows[given].dropna().to_numpy().T)
    if raters := columns.raters(rows):
        scores["srcc_per_rater"] = _mean(
            metrics.srcc(*_labelled(rows[rater].to_numpy(), predicted)) for rater in raters
        )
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
