"""Features alone, from files or folders."""

from collections.abc import Iterable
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
    features: arguments.Features = arguments.DEFAULT_FEATURES,
    *,
    out: AnyPath,
    precision: Precision = "fast",
    store: AnyPath | None = None,
    skip_bad: bool = False,
) -> dict[str, dict[str, Path]]:
    """Write `<out>/<feature>/<id>.parquet`, and return those paths by feature and id.

    A video that cannot be decoded is an error once the others are written, unless `skip_bad`.
    """
    if not (wanted := arguments.features(arguments.entries(features), precision)):
        raise InputError("No features were given. Name some, as in inception_v4,mfcc.")
    sources = catalog.of_paths(arguments.paths(paths))
    Path(out).mkdir(parents=True, exist_ok=True)  # fail before the work, not after
    cache = Store(store)
    extracted = extraction.extract_good(sources, wanted, cache)
    copies = extraction.export(extracted.index, cache, Path(out), link=False)  # free to be edited
    extracted.settle(skip_bad)
    return {name: feature.paths for name, feature in copies.items()}
