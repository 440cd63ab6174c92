"""Predictions as the run files that MediaEval's organisers and trec_eval read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import numpy as np
import pandas as pd

from viewcurve import files
from viewcurve.audience import columns
from viewcurve.audience.kinds import Kind
from viewcurve.errors import InputError
from viewcurve.evaluation import ranking
from viewcurve.sources import Source


@dataclass(frozen=True)
class RunFiles:
    """Where to write them, for those that are wanted."""

    mediaeval: Path | None
    trec: Path | None
    kind: Kind

    @classmethod
    def of(
        cls, mediaeval: str | PathLike[str] | None, trec: str | PathLike[str] | None, kind: Kind
    ) -> Self:
        """Checked, before the work starts."""
        if mediaeval and kind == "curve":
            raise InputError("MediaEval has no run file for curves. Leave out --mediaeval.")
        if trec and kind != "shot":
            raise InputError(
                f"A TREC run ranks shots, but this is a {kind} task. Leave out --trec."
            )
        if trec and Path(trec).suffix == ".qrels":
            raise InputError(f"{trec} is what the labels are called. Name the run otherwise.")
        return cls(Path(mediaeval) if mediaeval else None, Path(trec) if trec else None, kind)

    def write(self, table: pd.DataFrame, sources: Sequence[Source], run: str) -> None:
        """From spans with `score` and, for shots, `film`. A `target` goes beside a TREC run."""
        if not (self.mediaeval or self.trec):
            return
        suffixes = {s.id: Path(s.media.path).suffix for s in sources if s.media}
        if self.mediaeval and self.kind == "clip":
            clips = table[["video", "score"]].itertuples(index=False)
            lines = [f"{quote(id + suffixes.get(id, '.webm'))},{s:.9g},1" for id, s in clips]
            _write(self.mediaeval, lines)
            return
        shots = list(_ranked(table, suffixes))
        if self.mediaeval:
            _write(self.mediaeval, [f"{s.film},{s.item},{s.above:d},{s.score:.9g}" for s in shots])
        if self.trec:
            lines = [f"{s.film} 0 {s.item} {s.rank} {s.score:.9g} {quote(run)}" for s in shots]
            _write(self.trec, lines)
        if self.trec and columns.TARGET in table:
            lines = [f"{s.film} 0 {s.item} {s.target:.0f}" for s in shots]
            _write(self.trec.with_suffix(".qrels"), lines)


def _ranked(table: pd.DataFrame, suffixes: Mapping[str, str]) -> Iterator[Any]:
    """Held-out shots with no label are left out, or trec_eval would count them as misses."""
    for film, shots in table.groupby(columns.FILM):
        of_files = not shots["video"].duplicated().any()
        ends = [suffixes.get(id, ".mp4") if of_files else ".mp4" for id in shots["video"]]
        named = shots.assign(
            film=quote(film),
            item=[name + end[1:] for name, end in zip(ranking.names(shots), ends, strict=True)],
            above=shots["score"] > shots["score"].mean(),
            score=shots["score"].astype(np.float32),
        )
        known = named.dropna(subset=named.columns.intersection([columns.TARGET]))
        ordered = known.sort_values(["score", "item"], ascending=False)
        yield from ordered.assign(rank=range(1, len(ordered) + 1)).itertuples(index=False)


def _write(path: Path, lines: Sequence[str]) -> None:
    files.write_text(path, "".join(f"{line}\n" for line in lines))
