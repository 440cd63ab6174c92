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
        str,
        Option(
            help="Names from `viewcurve features`, with commas. Settings are as in params.yaml: "
            "'mfcc, top: {extractor: resnet50, output: logits}'."
        ),
    ] = "dinov2_small,mfcc",
    precision: Precision = "fast",
    store: Store = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write a row of features for each second."""
    written = viewcurve.extract(
        paths, features, out=out, precision=precision, store=store, skip_bad=skip_bad
    )
    typer.echo(f"Wrote {sum(map(len, written.values()))} tracks to {out}", err=True)


def features() -> None:
    """List the extractors: width, cost, licence, source, and whether the weights are here."""
    from tabulate import tabulate

    table = viewcurve.extractors()
    table["gmac"] = table["gmac"].map("{:g} a ".format) + table.pop("per")
    table["here"] = table["here"].map({True: "yes", False: "no"})
    cells = table.astype(object).where(table.notna(), "").rename(columns={"gmac": "GMAC"})
    typer.echo(tabulate(cells, "keys", showindex=False))


def pretrain(
    out: Annotated[Path, Option(help="The .safetensors file to write.")],
    reviews: Annotated[
        Path | None, Option(help="A CSV of text,label. Default: IMDB, which is downloaded.")
    ] = None,
    epochs: int = 3,
    seed: int = 0,
) -> None:
    """Make weights for text_cnn. In a project, the pretrain stage does this."""
    viewcurve.pretrain(reviews, out=out, epochs=epochs, seed=seed)


def table2(
    task: Annotated[str | None, Option(help="Default: the first in params.yaml.")] = None,
) -> None:
    """Add the 19 runs of the attractiveness paper's Table 2 to params.yaml."""
    viewcurve.table2(task)
