"""Standardise the target and the indicators, so that what is left is down to the content."""

from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from viewcurve.audience import columns, kinds, trend
from viewcurve.audience.kinds import Kind
from viewcurve.errors import InputError, some
from viewcurve.settings import Settings
from viewcurve.spans import Curve, Spans

Scope = Literal["video", "category", "dataset"]


class Target(Settings):
    column: str = "views"
    kind: Kind | None = None  # by default, what the labels imply
    scope: Scope = "video"
    detrend: bool = False
    collected: date | None = None

    def per_video(self, kind: Kind) -> bool:
        """Whether only differences within a video count. A clip has none."""
        return self.scope == "video" and kind != "clip"


def standardised(
    labels: pd.DataFrame, videos: pd.DataFrame, split: pd.DataFrame, target: Target
) -> pd.DataFrame:
    """The labels, with the kind of task and what else training and scoring need of each span.

    Curves and indicators become z-scores. Clips and shots keep their own units. What is fitted sees
    training videos alone.
    """
    kind = kinds.infer(labels, videos, target.kind)
    if kind != "curve" and (target.detrend or target.scope == "category"):
        raise InputError(
            f"'{target.column}' makes a {kind} task, but detrend and the scope category are for "
            "curves. Leave them out."
        )
    about = videos.set_index("video").loc[labels["video"]].set_axis(labels.index)
    counts = labels[[columns.TARGET, *columns.indicators(labels)]]
    if target.collected and kind != "shot":
        counts = counts.div(
            _days_online(about.assign(video=labels["video"]), target.collected), axis=0
        )

    training = labels["video"].isin(split["video"][split["part"] == "train"])
    if target.per_video(kind):
        scopes, fitted = labels["video"], pd.Series(True, labels.index)
    else:
        scopes = about["category"] if target.scope == "category" else pd.Series("", labels.index)
        fitted = training
    table = labels.assign(**_z_scores(counts, scopes, fitted), **about[["category", "group"]])
    table[columns.KIND] = kind
    table[columns.FILM] = kinds.films(labels, videos) if kind == "shot" else labels["video"]
    if kind != "curve":
        table[columns.TARGET] = counts[columns.TARGET]

    curves = (
        (Curve(Spans.of(rows), rows[columns.TARGET].to_numpy()), about["duration_s"][rows.index[0]])
        for _, rows in table[training].groupby("video")
    )
    table[columns.POSITION] = trend.positions(Spans.of(table), about["duration_s"].to_numpy())
    table[columns.TREND] = np.interp(table[columns.POSITION], *trend.fit(curves))
    if target.detrend:
        left = table[[columns.TARGET]].sub(table[columns.TREND], axis=0).round(9)
        table = table.assign(**_z_scores(left, scopes, fitted))
    return table


def _z_scores(counts: pd.DataFrame, scopes: pd.Series, chosen: pd.Series) -> pd.DataFrame:
    """Within each scope, by the mean and spread of its chosen rows."""
    fitted = counts[chosen]
    groups = fitted.groupby(scopes)

    def by_row(of_groups: pd.DataFrame, overall: pd.Series) -> pd.DataFrame:
        """A category with no training video takes the figure of all training videos."""
        return of_groups.reindex(scopes).fillna(overall).set_axis(counts.index)

    mean = by_row(groups.mean(), fitted.mean())
    spread = by_row(groups.std(ddof=0), fitted.std(ddof=0))
    flat = spread <= 1e-12 * mean.abs()
    return (counts - mean) / spread.mask(flat, np.inf)


def _days_online(about: pd.DataFrame, collected: date) -> pd.Series:
    days = (pd.Timestamp(collected) - about["uploaded"]).dt.days
    if len(undated := about["video"][~(days >= 0)].unique()):
        raise InputError(
            f"Neither videos.csv nor an .info.json gives an upload date on or before {collected} "
            f"for {some(undated)}. Mend that, or the param `collected`."
        )
    return days.clip(lower=1)
