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
Params = Annotated[
    Path | None,
    Option(help="A params.yaml, for its event_logs. Default: the one here, if there is one."),
]


@app.command()
def init(
    folder: Path,
    demo: Annotated[bool, Option("--demo", help="Run on simulated videos and viewers.")] = False,
) -> None:
    """Make a DVC project for your own data. No file is overwritten."""
    viewcurve.init(folder, demo)
    step = "run `dvc repro` there" if demo else f"{folder / 'data/README.md'} says what goes where"
    typer.echo(f"{folder} is ready: {step}.", err=True)


@app.command()
def check(
    folder: Annotated[Path | None, Argument(help="Default: the project's data_dir.")] = None,
    target: Annotated[str | None, Option(help="Default: the project's, or else views.")] = None,
    params: Params = None,
) -> None:
    """Read a data folder without extracting anything, and list every problem."""
    found = viewcurve.check(folder, target, params=params)
    listed = [f"- {problem}" for problem in found.problems]
    typer.echo("\n".join([*found.summary, f"Problems: {len(listed) or 'none'}", *listed]))
    raise typer.Exit(1 if listed else 0)


@app.command()
def labels(
    files: Annotated[list[Path], Argument(help="Exports, event logs or plain tables.")],
    out: Table,
    duration: Annotated[
        float | None, Option(help="The video's length in seconds, for curves in percent.")
    ] = None,
    params: Params = None,
) -> None:
    """Show what audience files mean, as a table in the shape of labels.csv."""
    from viewcurve.tables import writer

    if out.resolve() in map(Path.resolve, files):
        raise InputError(f"{out} is one of the files to read. Choose another --out.")
    writer.check_name(out)
    table = viewcurve.labels(files, duration, params=params)
    writer.write(out, table)
    typer.echo(f"Wrote {len(table)} rows to {out}", err=True)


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
    target: Annotated[str, Option(help="The column of the labels to predict.")],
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
    detrend: Annotated[
        bool, Option("--detrend", help="Remove what position explains from the target.")
    ] = False,
    seed: int = 0,
    precision: Precision = "fast",
    store: Store = None,
    params: Params = None,
) -> None:
    """Predict held-out videos and score the predictions. No project is needed."""
    from viewcurve.evaluation import results
    from viewcurve.tables import writer

    _check_output(out)
    model_params = {name: value for name, _, value in (pair.partition("=") for pair in param or ())}
    found = viewcurve.crossval(
        folder,
        target,
        features,
        model,
        model_params=model_params,
        fold=fold,
        scope=scope,
        detrend=detrend,
        seed=seed,
        precision=precision,
        store=store,
        params=params,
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
    if out.exists() and (out.stem in ("labels", "videos") or "audience" in out.parts):
        raise InputError(f"{out} is one of a data folder's inputs. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)


def main() -> None:
    with errors.reported():
        app()
