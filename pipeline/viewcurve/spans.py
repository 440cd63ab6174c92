"""Values over half-open time spans. Features, labels and predictions all have this shape."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]


@dataclass(frozen=True)
class Spans:
    """Spans [start_s, end_s) of one video, in order of their starts. They may overlap."""

    start_s: Array
    end_s: Array

    @classmethod
    def regular(cls, count: int, step_s: float = 1.0) -> Self:
        edges = np.arange(count + 1) * step_s
        return cls(edges[:-1], edges[1:])

    @classmethod
    def of(cls, table: Any) -> Self:
        """The spans of a table with `start_s` and `end_s` columns."""
        return cls(np.asarray(table["start_s"], float), np.asarray(table["end_s"], float))

    def __len__(self) -> int:
        return len(self.start_s)

    def same_as(self, other: "Spans") -> bool:
        return np.array_equal(self.start_s, other.start_s) and np.array_equal(
            self.end_s, other.end_s
        )


@dataclass(frozen=True)
class Track:
    """A vector for each span. Rows that are not `present` hold zeros."""

    spans: Spans
    vectors: Array  # (rows, width)
    present: Array  # (rows,)

    def aligned(self, to: Spans) -> "Track":
        """For each span of `to`, the mean of the present rows, weighted by overlap.

        A span that is exactly one of the rows takes that row alone: otherwise rows that overlap
        each other would blur.
        """
        if self.spans.same_as(to):
            return self
        weights = overlaps(self.spans, to, self.present)
        vectors = weights.astype(self.vectors.dtype) @ self.vectors
        return Track(to, vectors, np.diff(weights.indptr) > 0)


@dataclass(frozen=True)
class Curve:
    """One number for each span, or NaN where it is not known."""

    spans: Spans
    values: Array

    def aligned(self, to: Spans) -> "Curve":
        known = ~np.isnan(self.values)
        track = Track(self.spans, np.where(known, self.values, 0.0)[:, None], known).aligned(to)
        return Curve(to, np.where(track.present, track.vectors[:, 0], np.nan))


def overlaps(source: Spans, to: Spans, present: Array) -> Any:
    """A sparse (to, source) matrix whose rows sum to 1, or are empty."""
    first = np.searchsorted(np.maximum.accumulate(source.end_s), to.start_s, side="right")
    counts = np.maximum(np.searchsorted(source.start_s, to.end_s) - first, 0)
    row = np.repeat(np.arange(len(to)), counts)
    column = np.arange(counts.sum()) + np.repeat(first - counts.cumsum() + counts, counts)

    start, end = source.start_s[column], source.end_s[column]
    seconds = np.minimum(end, to.end_s[row]) - np.maximum(start, to.start_s[row])
    exact = (start == to.start_s[row]) & (end == to.end_s[row])
    keep = (seconds > 1e-9) & present[column] & (exact | ~np.isin(row, row[exact]))

    row, column, seconds = row[keep], column[keep], seconds[keep]
    shares = seconds / np.bincount(row, seconds)[row]
    return sparse.csr_array((shares, (row, column)), shape=(len(to), len(source)))
