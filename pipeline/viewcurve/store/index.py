"""Which track files hold which feature of which video. Training finds its inputs through this."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from viewcurve import files


@dataclass(frozen=True)
class FeatureIndex:
    recipe: dict[str, Any] | None  # None if no extractor of ours made any of it
    width: int
    row_s: list[float]  # the shortest and longest typical row of any video
    keys: dict[str, str]  # by video
    paths: dict[str, Path]
    files: dict[str, str] = field(default_factory=dict)  # weights that a trained run must carry


Index = dict[str, FeatureIndex]


def for_task(feature: str, task: str) -> str:
    """The name of a feature's form that is divided at one task's cuts."""
    return f"{feature}@{task}"


def select(index: Index, features: Iterable[str], task: str, videos: Collection[str]) -> Index:
    """Those of the features that are stored, in the form that the task takes."""
    found = {name: index.get(for_task(name, task), index.get(name)) for name in features}
    return {
        name: replace(
            feature,
            keys={video: feature.keys[video] for video in videos},
            paths={video: feature.paths[video] for video in videos},
        )
        for name, feature in found.items()
        if feature
    }


def write(path: Path, index: Index) -> None:
    records = {
        name: {
            "recipe": feature.recipe,
            "width": feature.width,
            "row_s": feature.row_s,
            "files": feature.files,
            "tracks": {v: [key, feature.paths[v].as_posix()] for v, key in feature.keys.items()},
        }
        for name, feature in index.items()
    }
    files.write_json(path, records)


def read(path: Path) -> Index:
    return {
        name: FeatureIndex(
            record["recipe"],
            record["width"],
            record["row_s"],
            {video: key for video, (key, _) in record["tracks"].items()},
            {video: Path(file) for video, (_, file) in record["tracks"].items()},
            record["files"],
        )
        for name, record in files.read_json(path).items()
    }
