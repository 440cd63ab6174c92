"""Standardise the target and the indicators, so that what is left is down to the content."""

from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from viewcurve.audience import columns
from viewcurve.errors import InputError, some
from viewcurve.settings import Settings

Scope = Literal["video", "category", "dataset"]


class Target(Settings):
    column: str = "views"
    scope: Scope = "video"
    collected: date | None = None


def standardised(
    labels: pd.DataFrame, videos: pd.DataFrame, split: pd.DataFrame, target: Target
) -> pd.DataFrame:
    """z-scores. Scopes wider than a video are fitted on the training videos alone."""
    about = videos.set_index("video").loc[labels["video"]].reset_index()
    counts = labels[[columns.TARGET, *columns.indicators(labels)]]
    if target.collected:
        counts = counts.div(_days_online(about, target.collected), axis=0)

    scopes = about["video" if target.scope == "video" else "category"]
    if target.scope == "dataset":
        scopes = pd.Series("", about.index)
    fitted = counts
    if target.scope != "video":
        fitted = counts[labels["video"].isin(split["video"][split["part"] == "train"])]
    groups = fitted.groupby(scopes)

    def by_row(of_groups: pd.DataFrame, overall: pd.Series) -> pd.DataFrame:
        """A category with no training video takes the figure of all training videos."""
        return of_groups.reindex(scopes).fillna(overall).set_axis(counts.index)

    mean = by_row(groups.mean(), fitted.mean())
    spread = by_row(groups.std(ddof=0), fitted.std(ddof=0))
    flat = spread <= 1e-12 * mean.abs()
    return labels.assign(**((counts - mean) / spread.mask(flat, np.inf)))


def _days_online(about: pd.DataFrame, collected: date) -> pd.Series:
    days = (pd.Timestamp(collected) - about["uploaded"]).dt.days
    if not (days >= 0).all():
        raise InputError(
            f"videos.csv gives no `uploaded` date on or before {collected} for "
            f"{some(about['video'][~(days >= 0)].unique())}. Mend that, or the param `collected`."
        )
    return days.clip(lower=1)
