"""The catalog's record of one video: its files, what they hold, and the times of its rows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from viewcurve import files
from viewcurve.spans import Spans


@dataclass(frozen=True)
class Media:
    path: str
    sha256: str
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


def write(path: Path, sources: Iterable[Source]) -> None:
    files.write_json(path, [asdict(source) for source in sources])


def read(path: Path) -> list[Source]:
    return [
        Source(
            record["id"],
            record["media"] and Media(**record["media"]),
            record["precomputed"] and Precomputed(**record["precomputed"]),
        )
        for record in files.read_json(path)
    ]
