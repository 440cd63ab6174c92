"""Commands that look after a feature store."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import viewcurve
from viewcurve.cli.options import Store

app = typer.Typer(help="Look after the feature store.", no_args_is_help=True)


@app.command()
def status(store: Store = None) -> None:
    """Say where the store is, and what it holds."""
    table = viewcurve.store_status(store)
    typer.echo(f"{table.attrs['store']} holds {_told(table)}")


@app.command()
def verify(
    remove: Annotated[bool, Option("--remove", help="Remove the damaged ones.")] = False,
    store: Store = None,
) -> None:
    """Read every entry against its checksums, and list the damaged ones."""
    damaged = viewcurve.store_verify(store, remove=remove)
    lines = [f"{'removed' if remove else 'damaged'}: {path}" for path in damaged]
    typer.echo("\n".join(lines) or "No entry is damaged.")
    if damaged:
        first = "" if remove else "--remove drops them. "
        typer.echo(f"{first}Each is made again when needed, or by `dvc repro --force extract`.")
    raise typer.Exit(1 if damaged and not remove else 0)


@app.command()
def prune(
    projects: Annotated[
        list[Path] | None, Argument(help="Other projects that share the store.")
    ] = None,
    older_than: Annotated[
        float | None, Option(min=0, metavar="DAYS", help="Spare entries written since.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Go ahead and remove them.")] = False,
    store: Store = None,
) -> None:
    """Show the entries that neither this project nor the named ones use."""
    table = viewcurve.store_prune(
        projects or (), older_than_days=older_than, remove=yes, store=store
    )
    typer.echo(f"{'Removed' if yes else 'Would remove'} from {table.attrs['store']} {_told(table)}")
    if len(table) and not yes:
        typer.echo("Name any other project that uses this store. Then add --yes to go ahead.")


def _told(table: Any) -> str:
    from tabulate import tabulate
    from tqdm import tqdm

    def size(count: int) -> str:
        return str(tqdm.format_sizeof(count, "B"))

    rows = [(name, tracks, size(count)) for name, tracks, count in table.itertuples(index=False)]
    total = f"{table['tracks'].sum()} tracks, {size(table['bytes'].sum())}"
    return f"{total}:\n{tabulate(rows, ['extractor', 'tracks', 'size'])}" if rows else "nothing."
