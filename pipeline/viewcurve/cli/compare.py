"""The command that compares two commits or experiments."""

from typing import Annotated

import typer
from typer import Argument

import viewcurve


def compare(
    rev_a: Annotated[str, Argument(help="A commit, branch, tag or DVC experiment.")],
    rev_b: Annotated[str, Argument(help="Another, or the files as they are now.")] = "workspace",
) -> None:
    """Show how each run changed, whether that is noise, and which params differ."""
    typer.echo(viewcurve.compare(rev_a, rev_b).markdown())
