"""Commands that put predictions to use."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import viewcurve
from viewcurve.cli.options import SkipBad, Store, check_output

_Run = Annotated[
    str | None, Option(help="A run's name or folder. Default: the project's best on validation.")
]
_Task = Annotated[
    str | None, Option(help="Take the best run of this task. Default: the curve task.")
]


def report(
    videos: Annotated[
        list[Path] | None, Argument(help="Videos or folders. Default: report on the project.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Default: report.html, or for the project out/report.html.")
    ] = None,
    run: Annotated[
        list[str] | None,
        Option(help="A run's name or folder. Repeat for more. Default: each task's best."),
    ] = None,
    portable: Annotated[
        bool, Option("--portable", help="Keep a small copy of every video beside the page.")
    ] = False,
    caption: Annotated[str, Option(help="What the video shows, for a run on captions.")] = "",
    table: Annotated[
        Path | None, Option(help="Captions, as in videos.csv. Default: their data folder's.")
    ] = None,
    store: Store = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write a page: the project's runs, or each video beside its curve."""
    page = viewcurve.report(
        videos or None,
        run,
        out=out,
        portable=portable,
        caption=caption,
        table=table,
        store=store,
        skip_bad=skip_bad,
    )
    typer.echo(f"Open {page.resolve().as_uri()}", err=True)


def highlights(
    video: Path,
    seconds: Annotated[float, Option(help="The reel lasts this long at most.")] = 30,
    out: Annotated[
        Path | None,
        Option(help="The reel, with .csv, .vtt and .edl beside it. Default: NAME-highlights.mp4."),
    ] = None,
    run: _Run = None,
    task: _Task = None,
    store: Store = None,
) -> None:
    """Cut a video's best segments into a reel, with lists for editing software."""
    from viewcurve.reporting import times

    out = out or Path(f"{video.stem}-highlights.mp4")
    segments = viewcurve.highlights(video, seconds, out=out, run=run, task=task, store=store)
    _show(
        ["From", "To", "Ends on", "Score"],
        [
            [times.written(row.start_s, 2), times.written(row.end_s, 2), row.ends_on, row.score]
            for row in segments.itertuples()
        ],
    )
    length_s = segments["reel_end_s"].max()
    typer.echo(f"Wrote {out} ({length_s:.1f} s), with .csv, .vtt and .edl beside it", err=True)


def breaks(
    video: Path,
    count: Annotated[int, Option(help="How many breaks.")] = 3,
    min_gap: Annotated[float, Option(help="The fewest seconds between two.")] = 300,
    margin: Annotated[
        float | None,
        Option(help="Seconds kept free at either end. Default: a twentieth of the video."),
    ] = None,
    out: Annotated[Path | None, Option(help="Also write a table: .csv or .parquet.")] = None,
    run: _Run = None,
    task: _Task = None,
    store: Store = None,
) -> None:
    """Place ad breaks at the cuts and pauses where the predicted audience is highest."""
    from viewcurve.reporting import times
    from viewcurve.tables import writer

    if out:
        check_output(out)
    slots = viewcurve.breaks(video, count, min_gap, margin=margin, run=run, task=task, store=store)
    _show(
        ["Time", "At", "Score"],
        [[times.written(row.time_s, 2), row.at, row.score] for row in slots.itertuples()],
    )
    if out:
        writer.write(out, slots)
        typer.echo(f"Wrote {out}", err=True)


def _show(headings: list[str], rows: list[list[object]]) -> None:
    from tabulate import tabulate

    typer.echo(tabulate(rows, headings, floatfmt="z.2f"))
