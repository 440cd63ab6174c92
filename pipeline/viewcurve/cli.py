"""The `viewcurve` command. Each subcommand imports its work late, so that --help is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import viewcurve
from viewcurve import errors, files
from viewcurve.errors import InputError

app = typer.Typer(
    help="Learn from videos and their audiences which seconds hold viewers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Precision = Annotated[
    Literal["fast", "exact"],
    Option(help="fast takes 16-bit arithmetic where the hardware is quicker at it."),
]
Store = Annotated[
    str | None,
    Option(help="The feature store's folder. Default: in DVC's cache, or else in the user's."),
]
Table = Annotated[Path, Option(help="The table to write: .csv or .parquet.")]


@app.command()
def extract(
    paths: Annotated[list[Path], Argument(help="Videos, pictures, or folders of them.")],
    out: Annotated[Path, Option(help="Writes OUT/<feature>/<id>.parquet.")],
    features: Annotated[
        str, Option(help="Any of inception_v4, vgg16, resnet18 and mfcc, with commas.")
    ] = "inception_v4,mfcc",
    precision: Precision = "fast",
    store: Store = None,
) -> None:
    """Write a row of features for each second."""
    written = viewcurve.extract(paths, features, out=out, precision=precision, store=store)
    typer.echo(f"Wrote {sum(map(len, written.values()))} tracks to {out}", err=True)


@app.command()
def predict(
    videos: Annotated[list[Path], Argument(help="Videos, .npz files, or folders of them.")],
    out: Table,
    run: Annotated[
        str | None,
        Option(help="A run's name or folder. Default: the project's best on validation."),
    ] = None,
    store: Store = None,
) -> None:
    """Score each second of new videos."""
    from viewcurve.tables import writer

    _check_output(out)
    scores = viewcurve.predict(videos, run, store=store)
    writer.write(out, scores)
    typer.echo(f"Wrote {len(scores)} scores to {out}", err=True)


@app.command()
def crossval(
    folder: Annotated[Path, Argument(help="A data folder.")],
    target: Annotated[str, Option(help="The column of labels.csv to predict.")],
    out: Table,
    features: Annotated[
        str | None,
        Option(help="With commas. Default: what the .npz files hold, or else inception_v4,mfcc."),
    ] = None,
    model: Annotated[
        str,
        Option(
            help="position, linear, lasso_lars, lstm, low_fusion, middle_fusion, high_fusion or "
            "ensemble."
        ),
    ] = "linear",
    param: Annotated[
        list[str] | None, Option(help="A param of the model, as NAME=VALUE. Repeat for more.")
    ] = None,
    fold: Annotated[str | None, Option(help="Test on this fold only.")] = None,
    scope: Annotated[
        Literal["video", "category", "dataset"], Option(help="What targets are standardised over.")
    ] = "video",
    seed: int = 0,
    precision: Precision = "fast",
    store: Store = None,
) -> None:
    """Predict held-out videos and score the predictions. No project is needed."""
    from viewcurve.evaluation import results
    from viewcurve.tables import writer

    _check_output(out)
    params = {name: value for name, _, value in (pair.partition("=") for pair in param or ())}
    found = viewcurve.crossval(
        folder,
        target,
        features,
        model,
        params=params,
        fold=fold,
        scope=scope,
        seed=seed,
        precision=precision,
        store=store,
    )
    writer.write(out, found.predictions)
    runs = {"position": found.position, model: found.metrics}
    files.write_json(metrics := out.with_suffix(".metrics.json"), runs)
    rows = [
        results.row(target, name, found.features if name == model else [], {"test": scores})
        for name, scores in runs.items()
    ]
    typer.echo(results.markdown(rows))
    typer.echo(f"Wrote {out} and {metrics}", err=True)


def _check_output(out: Path) -> None:
    """Before the work starts."""
    from viewcurve.tables import writer

    writer.check_name(out)
    if out.exists() and out.resolve().name in ("labels.csv", "videos.csv"):
        raise InputError(f"{out} is one of a data folder's inputs. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)


def main() -> None:
    with errors.reported():
        app()
