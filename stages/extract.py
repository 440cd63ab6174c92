"""Compute the features that the store lacks, and link all of them into place."""

from viewcurve import files, params, paths, sources, workspace
from viewcurve.features import extraction, registry, shotforms
from viewcurve.store import index
from viewcurve.store.cache import Store


def main() -> None:
    store, found = Store(), sources.read(paths.CATALOG, workspace.data_folder())
    # An .npz file with neither times nor labels has no clock to be put on.
    timed = [source for source in found if source.duration_s or source.problem]
    features = shotforms.added(registry.from_params(), files.read_json(paths.CUTS))
    extracted = extraction.extract_good(timed, features, store)
    extracted.settle(
        params.flag("skip_bad_videos") and bool(extracted.index),
        "To go on without these, set skip_bad_videos: true in params.yaml. To try an unchanged "
        "file again, first run `dvc repro --force --single-item catalog`.",
    )
    exported = extraction.export(extracted.index, store, paths.FEATURES, link=True)
    index.write(paths.FEATURE_INDEX, exported)
    files.write_json(paths.LEFT_OUT, extracted.bad)
