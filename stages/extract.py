"""Compute the features that the store lacks, and link all of them into place."""

from viewcurve import paths, sources
from viewcurve.features import extraction, registry
from viewcurve.store import index
from viewcurve.store.cache import Store


def main() -> None:
    store = Store()
    stored = extraction.extract_missing(sources.read(paths.CATALOG), registry.from_params(), store)
    index.write(paths.FEATURE_INDEX, extraction.export(stored, store, paths.FEATURES, link=True))
