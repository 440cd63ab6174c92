"""Tracks that `dvc pull` brought. DVC deletes them before `extract`, but its cache has them."""

from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewcurve import files, machine, paths
from viewcurve.store import index


def by_key() -> dict[str, Path]:
    """The cached files of the last extraction that dvc.lock records, if there is one."""
    root, cache = paths.project_root(), machine.dvc_cache()
    if not (root and cache):
        return {}

    def cached(md5: str) -> Path:
        return cache / "files" / "md5" / md5[:2] / md5[2:]

    try:
        outs = YAML(typ="safe").load(root / "dvc.lock")["stages"]["extract"]["outs"]
        (md5,) = (out["md5"] for out in outs if Path(out["path"]) == paths.FEATURES)
        listed = {
            paths.FEATURES / f["relpath"]: cached(f["md5"]) for f in files.read_json(cached(md5))
        }
        features = index.read(listed[paths.FEATURE_INDEX]).values()
        return {key: listed[f.paths[video]] for f in features for video, key in f.keys.items()}
    except (OSError, LookupError, TypeError, ValueError, YAMLError):  # no lock, or none of use
        return {}
