"""Compute the features that the store lacks, and link all of them into place."""

from viewcurve import paths, sources
from viewcurve.features import extraction, registry
from viewcurve.store import index
from viewcurve.store.cache import Store


def main() -> None:
    store = Store()
    # An .npz file with neither times nor labels has no clock to be put on.
    timed = [source for source in sources.read(paths.CATALOG) if source.duration_s]
    stored = extraction.extract_missing(timed, registry.from_params(), store)
    index.write(paths.FEATURE_INDEX, extraction.export(stored, store, paths.FEATURES, link=True))
