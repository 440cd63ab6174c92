"""True and predicted curves in the shape that `dvc plots` draws."""

import pandas as pd

from viewcurve.audience import columns

_MOST_ROWS = 5000  # DVC puts every point into the page


def end_to_end(held_out: pd.DataFrame) -> pd.DataFrame:
    """The first videos one after another on one time axis, as many as a plot can show."""
    shown = held_out.head(_MOST_ROWS)
    lengths_s = shown.groupby("video", sort=False)["end_s"].max()
    return pd.DataFrame(
        {
            "time_s": shown["start_s"] + shown["video"].map(lengths_s.cumsum() - lengths_s),
            "video": shown["video"],
            "start_s": shown["start_s"],
            "actual": shown[columns.TARGET],
            "predicted": shown["score"],
        }
    )
