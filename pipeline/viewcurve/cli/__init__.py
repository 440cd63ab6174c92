"""The `viewcurve` command. Each subcommand imports its work late, so that --help is quick."""

import typer

from viewcurve import errors
from viewcurve.cli import compare, data, features, models, results, store

app = typer.Typer(
    help="Learn from videos and their audiences which seconds hold viewers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    data.init,
    data.check,
    data.labels,
    features.features,
    features.extract,
    features.pretrain,
    features.table2,
    models.predict,
    models.crossval,
    compare.compare,
    results.report,
    results.highlights,
    results.breaks,
):
    app.command()(command)
app.add_typer(store.app, name="store")


def main() -> None:
    with errors.reported():
        app()
