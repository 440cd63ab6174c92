"""Commands that train and predict."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import viewcurve
from viewcurve import files
from viewcurve.cli.options import Params, Precision, SkipBad, Store, Table, check_output
from viewcurve.errors import InputError

MediaEval = Annotated[
    Path | None, Option(help="Also write MediaEval's run file here, for clips or shots.")
]
Trec = Annotated[Path | None, Option(help="Also write a TREC run file here, for shots.")]


def predict(
    videos: Annotated[list[Path], Argument(help="Videos, .npz files, or folders of them.")],
    out: Annotated[Path | None, Option(help="The table to write: .csv or .parquet.")] = None,
    plot: Annotated[Path | None, Option(help="The picture to draw: .png, .svg or .pdf.")] = None,
    run: Annotated[
        str | None,
        Option(
            help="A run's name or folder, or histface. Default: the project's best on validation."
        ),
    ] = None,
    task: Annotated[
        str | None,
        Option(help="Take the best run for this task, or for curve, clip or shot. Default: curve."),
    ] = None,
    caption: Annotated[str, Option(help="What the video shows, for a run on captions.")] = "",
    table: Annotated[
        Path | None,
        Option(help="Captions and groups, as in videos.csv. Default: their data folder's."),
    ] = None,
    mediaeval: MediaEval = None,
    trec: Trec = None,
    store: Store = None,
    skip_bad: SkipBad = False,
) -> None:
    """Score the seconds of new videos, or whole clips, or rank their shots."""
    from viewcurve.commands.predict import PartlyScoredError
    from viewcurve.tables import writer

    if not (out or plot or mediaeval or trec):
        raise InputError("Say where the scores go: --out scores.csv, or --plot scores.png.")
    _check_outputs(out, mediaeval, trec)
    if plot:
        from viewcurve.commands.plot import check_name

        check_name(plot, videos)
    refusal = None
    try:
        scores = viewcurve.predict(
            videos,
            run,
            task=task,
            caption=caption,
            table=table,
            mediaeval=mediaeval,
            trec=trec,
            store=store,
            skip_bad=skip_bad,
        )
    except PartlyScoredError as error:
        scores, refusal = error.scores, error
    if len(scores) and plot:
        viewcurve.plot(scores, plot)
        typer.echo(f"Drew {plot}", err=True)
    if len(scores) and out:
        writer.write(out, scores)
        typer.echo(f"Wrote {len(scores)} scores to {out}", err=True)
    if refusal:
        raise refusal


def crossval(
    folder: Annotated[Path, Argument(help="A data folder.")],
    target: Annotated[str, Option(help="The column of the labels to predict.")],
    out: Table,
    features: Annotated[
        str | None,
        Option(
            help="With commas. Default: what the .npz files hold, or else dinov2_small,mfcc, "
            "and minilm for clips with captions."
        ),
    ] = None,
    model: Annotated[
        str,
        Option(
            help="auto, position, linear, lasso_lars, elastic_net, svr, fisher, stacking, "
            "histface, lstm, low_fusion, middle_fusion, high_fusion or ensemble."
        ),
    ] = "auto",
    task: Annotated[
        Literal["curve", "clip", "shot"] | None, Option(help="Default: what the labels imply.")
    ] = None,
    param: Annotated[
        list[str] | None,
        Option(help="A param of the model, as NAME=VALUE in YAML. Repeat for more."),
    ] = None,
    fold: Annotated[str | None, Option(help="Test on this fold only.")] = None,
    scope: Annotated[
        Literal["video", "category", "dataset"], Option(help="What targets are standardised over.")
    ] = "video",
    detrend: Annotated[
        bool, Option("--detrend", help="Remove what position explains from the target.")
    ] = False,
    seed: int = 0,
    mediaeval: MediaEval = None,
    trec: Trec = None,
    precision: Precision = "fast",
    store: Store = None,
    params: Params = None,
    skip_bad: SkipBad = False,
) -> None:
    """Predict held-out videos and score the predictions. No project is needed."""
    from viewcurve.evaluation import results
    from viewcurve.tables import writer

    _check_outputs(out, mediaeval, trec)
    found = viewcurve.crossval(
        folder,
        target,
        features,
        model,
        task=task,
        model_params=dict(map(_name_and_value, param or ())),
        fold=fold,
        scope=scope,
        detrend=detrend,
        seed=seed,
        mediaeval=mediaeval,
        trec=trec,
        precision=precision,
        store=store,
        params=params,
        skip_bad=skip_bad,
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


def _check_outputs(out: Path | None, *run_files: Path | None) -> None:
    if out:
        check_output(out)
    named = [out, *filter(None, run_files)]
    for path in filter(None, run_files):
        is_input = path.exists() and (path.stem in ("labels", "videos") or "audience" in path.parts)
        if is_input or path.is_dir() or named.count(path) > 1:
            raise InputError(f"{path} is in use for something else. Name another run file.")


def _name_and_value(pair: str) -> tuple[str, object]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    name, equals, value = pair.partition("=")
    try:
        if equals and value:
            return name, YAML(typ="safe").load(value)
    except YAMLError:
        pass
    raise InputError(f"--param {pair} is unclear. Write it as folds=5 or 'stackers=[svm, lda]'.")
