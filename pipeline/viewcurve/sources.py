"""The catalog's record of one video: its files, what they hold, and the times of its rows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from viewcurve import files
from viewcurve.spans import Spans


@dataclass(frozen=True)
class Media:
    path: str
    sha256: str
    size: int
    duration_s: float
    rows: int
    has_sound: bool


@dataclass(frozen=True)
class Precomputed:
    path: str
    sha256: str
    names: list[str]
    times: list[list[float]] | None  # the starts, then the ends; None until the labels give them


@dataclass(frozen=True)
class Source:
    """A video file, precomputed features that stand in for one, or both."""

    id: str
    media: Media | None = None
    precomputed: Precomputed | None = None
    caption: str = ""
    problem: str = ""  # why its video cannot be used

    @property
    def precomputed_spans(self) -> Spans | None:
        if not (self.precomputed and self.precomputed.times):
            return None
        return Spans.of(dict(zip(("start_s", "end_s"), self.precomputed.times, strict=True)))

    @property
    def duration_s(self) -> float | None:
        if self.media:
            return self.media.duration_s
        spans = self.precomputed_spans
        return float(spans.end_s.max()) if spans else None

    def as_clip(self) -> Self:
        """Where only the whole clip matters, precomputed features need no times."""
        if not self.precomputed or self.precomputed.times:
            return self
        times = [[0.0], [self.duration_s or 1.0]]
        return replace(self, precomputed=replace(self.precomputed, times=times))


def write(path: Path, sources: Iterable[Source], folder: Path) -> None:
    """Paths are saved as they are below the data folder, so that it can lie anywhere."""
    moved = (_moved(source, f"{folder.as_posix()}/", "") for source in sources)
    lines = ",\n".join(json.dumps(source, default=vars) for source in moved)
    files.write_text(path, f"[\n{lines}\n]\n")


def read(path: Path, folder: Path) -> list[Source]:
    sources = []
    for record in files.read_json(path):
        record["media"] = record["media"] and Media(**record["media"])
        record["precomputed"] = record["precomputed"] and Precomputed(**record["precomputed"])
        sources.append(_moved(Source(**record), "", f"{folder.as_posix()}/"))
    return sources


def _moved(source: Source, old: str, new: str) -> Source:
    media, npz = source.media, source.precomputed
    return replace(
        source,
        media=media and replace(media, path=new + media.path.removeprefix(old)),
        precomputed=npz and replace(npz, path=new + npz.path.removeprefix(old)),
        problem=source.problem and new + source.problem.removeprefix(old),
    )
