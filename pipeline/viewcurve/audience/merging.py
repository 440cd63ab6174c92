"""Join what several files say into one table of spans."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve import errors
from viewcurve.audience.columns import SPAN
from viewcurve.audience.formats import Part
from viewcurve.errors import InputError
from viewcurve.spans import Curve, Spans


def merged(parts: Sequence[Part], target: str) -> pd.DataFrame:
    """Where several files speak of one video, its other columns go onto the target's spans."""
    whole = {bool(p.labels["start_s"].isna().all()): p.path for p in parts if len(p.labels)}
    if len(whole) > 1:
        raise InputError(
            f"{whole[True]} labels whole clips, but {whole[False]} labels spans. Give both times, "
            "or keep them apart."
        )
    table = pd.concat([part.labels for part in parts], keys=range(len(parts))).droplevel(1)
    files = table.index.to_series().groupby(table["video"].to_numpy()).transform("nunique")
    shared = files.to_numpy() > 1
    joined = [
        _joined(video, [(parts[n].path, rows) for n, rows in of_video.groupby(level=0)], target)
        for video, of_video in table[shared].groupby("video")
    ]
    return pd.concat([table[~shared], *joined]).sort_values(SPAN, ignore_index=True)


def _joined(video: str, pieces: list[tuple[Path, pd.DataFrame]], target: str) -> pd.DataFrame:
    curves = {}
    for column in pieces[0][1].columns.drop(SPAN):
        known = [(path, rows[[*SPAN, column]].dropna(subset=column)) for path, rows in pieces]
        if known := [(path, rows) for path, rows in known if len(rows)]:
            curves[column] = _one_curve(video, column, known)
    if not curves:
        return pieces[0][1]
    main = target if target in curves else next(iter(curves))
    spans = pd.concat([rows[SPAN] for _, rows in pieces if rows[main].notna().any()])
    table = spans.drop_duplicates().sort_values(SPAN)  # with those where it is blank
    return table.assign(
        **{
            column: Curve(Spans.of(rows), rows[column].to_numpy(float))
            .aligned(Spans.of(table))
            .values
            if rows["end_s"].notna().all()
            else rows[column].iloc[0]  # a whole clip's value
            for column, rows in curves.items()
        }
    )


def _one_curve(video: str, column: str, pieces: list[tuple[Path, pd.DataFrame]]) -> pd.DataFrame:
    """Files may share a curve out between them, or repeat it, but not disagree."""
    kept_path, kept = pieces[0]
    for path, rows in pieces[1:]:
        both = pd.concat([kept, rows]).drop_duplicates()
        new = both.iloc[len(kept) :]
        if len(new) and (new["end_s"].isna().any() or _overlap(kept.sort_values(SPAN), new)):
            errors.report(
                InputError(
                    f"{kept_path} and {path} give different '{column}' for {video}. Keep one."
                )
            )
        else:
            kept_path, kept = path, both
    return kept.sort_values(SPAN)


def _overlap(ordered: pd.DataFrame, others: pd.DataFrame) -> bool:
    covered = Curve(Spans.of(ordered), np.ones(len(ordered))).aligned(Spans.of(others))
    return not np.isnan(covered.values).all()
