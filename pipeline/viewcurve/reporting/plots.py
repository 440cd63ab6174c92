"""Predictions as a matplotlib figure. It needs no display, and shows by itself in a notebook."""

import io

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from viewcurve.errors import InputError
from viewcurve.reporting import times

MOST_PANELS = 12
_MOST_BARS = 40
_COLOUR, _GRID = "#0a7a70", "#e4e2db"


class _Shown(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook draws plain figures only once pyplot has been set up."""
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue()


def figure(scores: pd.DataFrame) -> Figure:
    """A panel for each video. Videos that have one score each share a chart of bars."""
    if scores.empty or not {"video", "start_s", "end_s", "score"} <= set(scores):
        raise InputError("Plot rows of video, start_s, end_s and score, as `predict` gives them.")
    return _panels(scores) if scores["video"].duplicated().any() else _bars(scores)


def _panels(scores: pd.DataFrame) -> Figure:
    videos = list(scores.sort_values("start_s").groupby("video"))
    shown = videos[:MOST_PANELS]
    drawn = _canvas(0.5 + 2.1 * len(shown), len(shown), len(videos))
    panels = drawn.subplots(len(shown), sharey=True, squeeze=False).flat
    for axes, (video, rows) in zip(panels, shown, strict=True):
        # Spans that overlap are drawn up to the start of the next.
        edges_s = [*rows["start_s"], rows["end_s"].max()]
        axes.stairs(rows["score"], edges_s, baseline=0, fill=True, color=_COLOUR, alpha=0.12)
        axes.stairs(rows["score"], edges_s, baseline=None, color=_COLOUR, linewidth=1.4)
        axes.set_title(str(video), loc="left", fontsize=11, parse_math=False)
        axes.set(xlim=(0, edges_s[-1]), ylabel="score", axisbelow=True)
        axes.xaxis.set_major_locator(MaxNLocator(steps=[1, 3, 6, 10], integer=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: times.written(time_s)))
        axes.grid(axis="y", color=_GRID)
        axes.spines[["top", "right"]].set_visible(False)
    return drawn


def _bars(scores: pd.DataFrame) -> Figure:
    shown = scores.nlargest(_MOST_BARS, "score")[::-1]
    drawn = _canvas(1 + 0.3 * len(shown), len(shown), len(scores))
    axes = drawn.subplots()
    axes.bar_label(axes.barh(range(len(shown)), shown["score"], color=_COLOUR), fmt=" %.2f ")
    axes.set_yticks(range(len(shown)), shown["video"], parse_math=False)
    axes.set_xlabel("score")
    axes.spines[["top", "right"]].set_visible(False)
    return drawn


def _canvas(height: float, shown: int, videos: int) -> Figure:
    drawn = _Shown((10, height), dpi=120, layout="constrained")
    if shown < videos:
        drawn.suptitle(f"The first {shown} of {videos} videos")
    return drawn
