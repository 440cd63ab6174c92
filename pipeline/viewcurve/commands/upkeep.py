"""Look after a feature store."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from viewcurve import parallel, paths
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.store import index, trackfile
from viewcurve.store.cache import Store
from viewcurve.store.contents import Contents, File

_DAY_S = 24 * 3600


def store_status(store: AnyPath | None = None) -> pd.DataFrame:
    """`tracks` and `bytes` by `extractor`. The table's `attrs["store"]` says where the store is."""
    contents = _opened(store)
    return _tally(contents, contents.files())


def store_verify(store: AnyPath | None = None, *, remove: bool = False) -> list[str]:
    """Read every entry against its checksums, and return the damaged ones, or `remove` them too."""
    contents = _opened(store)
    entries = {file.key: file for file in contents.files() if file.key}
    sound = parallel.each(contents.is_sound, entries, "verify")
    damaged = [file for key, file in entries.items() if not sound[key]]
    for file in damaged if remove else ():
        trackfile.distrust(Path(file.path))
        contents.remove(file)
    return [file.path for file in damaged]


def store_prune(
    projects: Iterable[AnyPath] = (),
    *,
    older_than_days: float | None = None,
    remove: bool = False,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """Tally, as `store_status` does, the entries that neither this project nor `projects` uses.

    They are removed only with `remove`. `older_than_days` spares those that were written since.
    """
    roots = [root for root in (paths.project_root(), *map(Path, projects)) if root]
    if not roots and older_than_days is None:
        raise InputError(
            "Outside a project, nothing says which entries to keep. Name the projects that use "
            "this store, or give --older-than DAYS."
        )
    used = {key for root in roots for key in _used(root)}
    contents, now_s = _opened(store), time.time()
    unused = [
        file
        for file in contents.files()
        # A young scratch file may belong to an extraction that is running.
        if file.key not in used
        and now_s - file.written_s >= ((older_than_days or 0) if file.key else 1) * _DAY_S
    ]
    if remove:
        parallel.each(contents.remove, unused, "prune")
    return _tally(contents, unused)


def _opened(store: AnyPath | None) -> Contents:
    contents = Contents(Store(store))
    if store and not contents.store.remote and not contents.store.folder.root.is_dir():
        raise InputError(f"There is no store at {store}. Check the path.")
    return contents


def _used(project: Path) -> list[str]:
    if not (listing := project / paths.FEATURE_INDEX).exists():
        raise InputError(
            f"There is no {listing}, so it is unknown which entries that project uses. Run "
            "`dvc repro extract` or `dvc checkout` there first."
        )
    return [key for feature in index.read(listing).values() for key in feature.keys.values()]


def _tally(contents: Contents, files: Sequence[File]) -> pd.DataFrame:
    sizes = pd.DataFrame([(f.extractor, f.size) for f in files], columns=["extractor", "size"])
    table = sizes.groupby("extractor")["size"].agg(tracks="count", bytes="sum").reset_index()
    table.attrs["store"] = contents.name
    return table
