"""The Parquet form of a feature track: `start_s`, `end_s`, `vector` and `present`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from viewcurve.errors import InputError
from viewcurve.spans import Array, Spans, Track

FORMAT_VERSION = 1
_METADATA = b"viewcurve"
_GROUP_BYTES = 4 << 20


class Writer:
    """Writes a track as its rows arrive."""

    def __init__(self, path: Path, spans: Spans, width: int, metadata: dict[str, Any]) -> None:
        self._schema = pa.schema(
            {
                "start_s": pa.float64(),
                "end_s": pa.float64(),
                "vector": pa.list_(pa.float32(), width),
                "present": pa.bool_(),
            },
            metadata={_METADATA: json.dumps({"format_version": FORMAT_VERSION} | metadata)},
        )
        self._file = pq.ParquetWriter(
            path,
            self._schema,
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )
        self._spans, self._width = spans, width
        self._held: list[Array] = []
        self._written = self._received = 0

    def append(self, vectors: Array, present: bool = True) -> None:
        self._held.append(vectors)
        self._received += len(vectors)
        held_bytes = (self._received - self._written) * self._width * 4
        if held_bytes < _GROUP_BYTES and self._received < len(self._spans):
            return
        rows = slice(self._written, self._received)
        columns = [
            self._spans.start_s[rows],
            self._spans.end_s[rows],
            pa.FixedSizeListArray.from_arrays(np.concatenate(self._held).ravel(), self._width),
            np.full(self._received - self._written, present),
        ]
        self._file.write_table(pa.table(columns, schema=self._schema))
        self._held, self._written = [], self._received

    def close(self) -> None:
        self._file.close()


def metadata(path: Path) -> dict[str, Any] | None:
    """What a track says of itself, and its width; None if the file is missing or is no track."""
    try:
        schema = pq.read_schema(path)
        width = schema.field("vector").type.list_size
        return {"width": width, **json.loads((schema.metadata or {})[_METADATA])}
    except (FileNotFoundError, pa.ArrowException, KeyError, AttributeError):
        return None


def read(path: Path) -> Track:
    try:
        table = pq.ParquetFile(path, page_checksum_verification=True).read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        entry = (metadata(path) or {}).get("key", "its entry")
        raise InputError(
            f"{path} cannot be read ({error}). Delete it, and {entry} in the store, and run again."
        ) from None
    version = json.loads(table.schema.metadata[_METADATA])["format_version"]
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, which is newer than us. Upgrade viewcurve.")
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return Track(Spans.of(table), vectors, table["present"].to_numpy())
