"""Predictions as a figure."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from viewcurve import files
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.reporting import plots


def plot(scores: pd.DataFrame, out: AnyPath | None = None) -> Figure:
    """Draw the table that `predict` gives. With `out`, also save it as PNG, SVG or PDF."""
    figure = plots.figure(scores)
    if out is not None:
        check_name(path := Path(out))
        with files.replacing(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower())
    return figure


def check_name(path: Path, inputs: Iterable[Path] = ()) -> None:
    """A still picture can be an input too."""
    if path.exists() and any(path.resolve().is_relative_to(one.resolve()) for one in inputs):
        raise InputError(f"{path} is one of the pictures to score. Choose another --plot.")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: cannot write a plot there. Name a .png, .svg or .pdf file.")
