"""Features alone, from files or folders."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from viewcurve import catalog
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.features import extraction
from viewcurve.features.base import Precision
from viewcurve.store.cache import Store


def extract(
    paths: AnyPath | Iterable[AnyPath],
    features: str | Sequence[str] = arguments.DEFAULT_FEATURES,
    *,
    out: AnyPath,
    precision: Precision = "fast",
    store: AnyPath | None = None,
) -> dict[str, dict[str, Path]]:
    """Write `<out>/<feature>/<id>.parquet`, and return those paths by feature and id."""
    if not (wanted := arguments.features(arguments.names(features), precision)):
        raise InputError("No features were given. Name some, as in inception_v4,mfcc.")
    sources = catalog.of_paths(arguments.paths(paths))
    Path(out).mkdir(parents=True, exist_ok=True)  # fail before the work, not after
    cache = Store(store)
    index = extraction.extract_missing(sources, wanted, cache)
    copies = extraction.export(index, cache, Path(out), link=False)  # the user may edit these
    return {name: feature.paths for name, feature in copies.items()}
