"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from viewcurve.errors import InputError

Precision = Annotated[
    Literal["fast", "exact"],
    Option(help="fast takes 16-bit arithmetic where the hardware is quicker at it."),
]
Store = Annotated[
    str | None,
    Option(
        help="The feature store's folder or URL. Default: in DVC's cache, or else in the user's."
    ),
]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Go on without the videos that cannot be decoded.")
]
Table = Annotated[Path, Option(help="The table to write: .csv or .parquet.")]
Params = Annotated[
    Path | None,
    Option(help="A params.yaml, for its event_logs. Default: the one here, if there is one."),
]


def check_output(out: Path) -> None:
    """Before the work starts."""
    from viewcurve.tables import writer

    writer.check_name(out)
    if out.exists() and (out.stem in ("labels", "videos") or "audience" in out.parts):
        raise InputError(f"{out} is one of a data folder's inputs. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
