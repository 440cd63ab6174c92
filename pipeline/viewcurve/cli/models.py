"""Commands that train and predict."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import viewcurve
from viewcurve import files
from viewcurve.cli.options import Params, Precision, Store, Table, check_output


def predict(
    videos: Annotated[list[Path], Argument(help="Videos, .npz files, or folders of them.")],
    out: Table,
    run: Annotated[
        str | None,
        Option(help="A run's name or folder. Default: the project's best on validation."),
    ] = None,
    task: Annotated[
        str | None,
        Option(help="Take the best run for this task, or for curve, clip or shot. Default: curve."),
    ] = None,
    store: Store = None,
) -> None:
    """Score the seconds of new videos, or whole clips, or rank their shots."""
    from viewcurve.tables import writer

    check_output(out)
    scores = viewcurve.predict(videos, run, task=task, store=store)
    writer.write(out, scores)
    typer.echo(f"Wrote {len(scores)} scores to {out}", err=True)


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
    task: Annotated[
        Literal["curve", "clip", "shot"] | None, Option(help="Default: what the labels imply.")
    ] = None,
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

    check_output(out)
    model_params = {name: value for name, _, value in (pair.partition("=") for pair in param or ())}
    found = viewcurve.crossval(
        folder,
        target,
        features,
        model,
        task=task,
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
        results.row(
            target, found.kind, name, found.features if name == model else [], {"test": scores}
        )
        for name, scores in runs.items()
    ]
    typer.echo(results.markdown(rows))
    typer.echo(f"Wrote {out} and {metrics}", err=True)
