"""The three kinds of task, and which of them some labels are for."""

from typing import Literal, cast

import pandas as pd

from viewcurve.audience import columns
from viewcurve.errors import InputError

# A curve has a value for each moment of a video, a clip has one for all of it, and shots are ranked
# within their film.
Kind = Literal["curve", "clip", "shot"]


def infer(labels: pd.DataFrame, videos: pd.DataFrame, named: Kind | None) -> Kind:
    """The kind that the user named, if the labels can serve it; or else the one that they imply."""
    values = labels[columns.TARGET].dropna()
    timed = labels["video"].duplicated().any()
    binary = values.isin([0, 1]).all()
    film = films(labels, videos)
    rankable = film.duplicated().any() and (film != "").all()
    if named == "curve" and not timed:
        raise InputError(
            "The labels have one value for each video, which makes no curve. Give them times, or "
            "name the task clip."
        )
    if named == "clip" and timed:
        video = labels["video"][labels["video"].duplicated()].iloc[0]
        raise InputError(
            f"A clip has one label, but {video} has several. Leave the times out of the labels, or "
            "name the task curve or shot."
        )
    if named == "shot" and not binary:
        other = values[~values.isin([0, 1])]
        raise InputError(
            f"A shot's label is 0 or 1, but {labels['video'][other.index[0]]} has "
            f"{other.iloc[0]:g}. Mend the labels, or name the task curve."
        )
    if named == "shot" and not rankable:
        raise InputError(
            "Shots are ranked within their film, and these labels do not say which that is. Give "
            "them times, or name every file's film under `group` in videos.csv."
        )
    return named or ("shot" if binary and rankable else "curve" if timed else "clip")


def cuts(labels: pd.DataFrame, videos: pd.DataFrame, named: Kind | None) -> dict[str, list[float]]:
    """For a shot task that has several shots in a video, where each video's start and end."""
    if infer(labels, videos, named) != "shot" or not labels["video"].duplicated().any():
        return {}
    return {id: sorted({*rows["start_s"], *rows["end_s"]}) for id, rows in labels.groupby("video")}


def films(labels: pd.DataFrame, videos: pd.DataFrame) -> pd.Series:
    """What each shot is ranked within: its video, or where each file is one shot, its group."""
    if labels["video"].duplicated().any():
        return labels["video"]
    return labels["video"].map(videos.set_index("video")["group"])


def of(table: pd.DataFrame) -> Kind:
    """The kind of a table of targets or of held-out predictions."""
    return cast(Kind, table[columns.KIND].iloc[0])
