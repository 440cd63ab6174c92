"""Where a stage finds the data folder, also in an experiment that DVC runs in a temporary copy.

Such a copy has the files that git tracks, and lacks the ignored ones: the videos above all.
"""

import os
from pathlib import Path

from viewcurve import params, paths


def is_temporary() -> bool:
    return _real_root() != Path.cwd().resolve()


def data_folder() -> Path:
    """In a temporary copy: links to its own tables, and to the real project's folders."""
    folder = Path(str(params.get("data_dir")))
    if folder.is_absolute() or not is_temporary():
        return folder
    # Not inside the data folder, all of which DVC would commit with the experiment.
    view = paths.OUT / "data"
    if not view.exists():
        view.mkdir(parents=True)
        real = {entry.name: entry for entry in (_real_root() / folder).glob("*")}
        own = {e.name: e for e in folder.glob("*") if e.is_file() or _is_versioned(e)}
        for name, entry in (real | own).items():
            (view / name).symlink_to(entry.absolute())
    return view


def _is_versioned(folder: Path) -> bool:
    """DVC has checked it out, as it was when the experiment was queued."""
    return folder.with_name(f"{folder.name}.dvc").exists()


def _real_root() -> Path:
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()
