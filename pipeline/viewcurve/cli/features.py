"""Commands about features."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import viewcurve
from viewcurve.cli.options import Precision, SkipBad, Store


def extract(
    paths: Annotated[list[Path], Argument(help="Videos, pictures, or folders of them.")],
    out: Annotated[Path, Option(help="Writes OUT/<feature>/<id>.parquet.")],
    features: Annotated[
        str, Option(help="Any of inception_v4, vgg16, resnet18 and mfcc, with commas.")
    ] = "inception_v4,mfcc",
    precision: Precision = "fast",
    store: Store = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write a row of features for each second."""
    written = viewcurve.extract(
        paths, features, out=out, precision=precision, store=store, skip_bad=skip_bad
    )
    typer.echo(f"Wrote {sum(map(len, written.values()))} tracks to {out}", err=True)
