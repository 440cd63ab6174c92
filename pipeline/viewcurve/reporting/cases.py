"""Each test video's labels beside every run's predictions, as the project's page draws them."""

import numpy as np
import pandas as pd

from viewcurve import paths
from viewcurve.audience import columns, kinds
from viewcurve.evaluation.intervals import Figure
from viewcurve.reporting import page
from viewcurve.reporting.page import Json
from viewcurve.spans import Curve, Spans

_MOST_STEPS = 900  # about a pixel each


class Cases:
    """A case is a video, a film of shots, or a clip. Its `figure` is the headline metric on it
    alone, or for a clip the size of the error."""

    def __init__(self, baseline: pd.DataFrame) -> None:
        self.baseline = baseline
        self._kind = kinds.of(baseline)
        captions = pd.read_parquet(paths.VIDEOS).set_index("video")["caption"].fillna("")
        self._cases: dict[str, Json] = {
            id: {
                "id": id,
                "caption": captions.get(id, ""),
                "of_files": rows["video"].nunique() > 1,
                "duration": float(_spans(rows).end_s.max()),
                "actual": self._drawn(rows, columns.TARGET),
                "predicted": {},
                "figures": {},
            }
            for id, rows in baseline.groupby(columns.FILM)
        }

    def add(self, run: str, held_out: pd.DataFrame, figure: Figure) -> None:
        for index, (id, rows) in enumerate(held_out.groupby(columns.FILM)):
            case = self._cases[id]
            case["predicted"][run] = predicted = self._drawn(rows, "score")
            clip = self._kind == "clip"
            value = abs(predicted - case["actual"]) if clip else figure.on(np.array([index]))
            case["figures"][run] = value if value is None else round(value, 5)

    def records(self) -> list[Json]:
        return list(self._cases.values())

    def _drawn(self, rows: pd.DataFrame, column: str) -> Json | float:
        if self._kind == "clip":
            return round(float(rows[column].iloc[0]), 5)
        spans = _spans(rows)
        duration_s = float(spans.end_s.max())
        own_s = float(np.median(spans.end_s - spans.start_s)) if self._kind == "curve" else 0
        step_s = max(own_s, duration_s / _MOST_STEPS)
        return page.packed(Curve(spans, rows[column].to_numpy()), duration_s, step_s)


def _spans(rows: pd.DataFrame) -> Spans:
    """Shots that are files of their own have no times, and stand side by side."""
    return Spans.regular(len(rows)) if rows["video"].nunique() > 1 else Spans.of(rows)
