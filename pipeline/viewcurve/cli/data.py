"""Commands that set up a project and read its data."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import viewcurve
from viewcurve.cli.options import Params, Table, check_output
from viewcurve.errors import InputError


def init(
    folder: Path,
    demo: Annotated[bool, Option("--demo", help="Run on simulated videos and viewers.")] = False,
) -> None:
    """Make a DVC project for your own data. No file is overwritten."""
    viewcurve.init(folder, demo)
    step = "run `dvc repro` there" if demo else f"{folder / 'data/README.md'} says what goes where"
    typer.echo(f"{folder} is ready: {step}.", err=True)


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
    check_output(out)
    table = viewcurve.labels(files, duration, params=params)
    writer.write(out, table)
    typer.echo(f"Wrote {len(table)} rows to {out}", err=True)
