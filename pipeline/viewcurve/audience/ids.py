"""Which videos the labels may speak of, and how long those are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self
from unicodedata import normalize

import pandas as pd

from viewcurve.errors import InputError, suggest
from viewcurve.media.container import SUFFIXES
from viewcurve.sources import Source
from viewcurve.tables.reader import Table

END_TOLERANCE_S = 1.0  # platforms round a video's length
MOST_NAMED = 20


@dataclass(frozen=True)
class Videos:
    """A data folder's videos; or with no `ids`, any video, all of one given length or none."""

    ids: Mapping[str, str] | None = None  # by each way to write them
    durations_s: Mapping[str, float | None] | None = None
    any_duration_s: float | None = None
    bad: frozenset[str] = frozenset()  # cannot be decoded, so their labels are passed over

    @classmethod
    def of(cls, sources: Sequence[Source]) -> Self:
        ids = {s.id + PurePosixPath(s.media.path).suffix: s.id for s in sources if s.media}
        ids |= {source.id: source.id for source in sources}
        pasted = {name.replace(" ", "\u00a0"): id for name, id in ids.items()}
        bad = frozenset(source.id for source in sources if source.problem)
        return cls(pasted | ids, {source.id: source.duration_s for source in sources}, bad=bad)

    def id(self, name: str) -> str | None:
        """A name is an id, with or without a video's extension."""
        name = normalize("NFC", name)
        stem, dot, extension = name.rpartition(".")
        bare = stem if f"{dot}{extension.lower()}" in SUFFIXES else name
        return bare if self.ids is None else self.ids.get(name, self.ids.get(bare))

    def duration_s(self, id: str) -> float | None:
        return (self.durations_s or {}).get(id, self.any_duration_s)

    def unknown(self, name: str, quoted: bool = True) -> str:
        video = f"video {name!r}" if quoted else "such video"
        return (
            f"there is no {video} under videos/ or features/. Add the file, or mend or "
            f"remove its labels. {suggest(name, self.durations_s or ())}"
        ).strip()

    def named_by(self, name: str) -> str | None:
        """The video that a file is named after. `pilot.studio` names `pilot`, if it must."""
        while name and not self.id(name):
            name = name.rpartition(".")[0]
        return self.id(name) if name else None

    def of_file(self, path: Path, name: str) -> str:
        if not (id := self.named_by(name)):
            raise InputError(f"{path} is named after its video, but {self.unknown(name)}")
        return id

    def of_rows(self, table: Table, column: str = "video") -> pd.Series:
        written = table.text(column)
        table.refuse(written == "", column, "Every row needs its video's id.")
        ids = {name: self.id(name) for name in written.unique() if name}
        unknown = [name for name, id in ids.items() if id is None]
        for name in unknown[:MOST_NAMED]:
            table.refuse_lines(written.index[written == name], self.unknown(name))
        table.refuse(written.isin(unknown), column, "There is no such video either.")
        return written.map(ids).astype(str)


def refuse_other_id_column(path: Path, columns: Iterable[str], cure: str) -> None:
    """Or a file about many videos would pass for one about the video that it is named after."""
    for name in columns:
        if re.fullmatch(r"(video|episode|content|media|clip|file)_?(id|name|title)?", name):
            raise InputError(f"{path} has no column 'video', but '{name}' may be meant. {cure}")


def past_the_end(id: str, last_s: float, duration_s: float) -> str:
    """Why times that run to `last_s` may be too late."""
    ratio = last_s / duration_s
    cure = "Times are seconds from 0: mend or remove what lies past the end."
    if ratio > 10:
        unit = "milliseconds" if ratio > 200 else "frame numbers"
        cure = f"Its times run to {last_s:g}, which looks like {unit}. Convert them to seconds."
    return f"{id} lasts {duration_s:g} s. {cure}"
