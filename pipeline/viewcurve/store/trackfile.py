"""The Parquet form of a feature track: `start_s`, `end_s`, `vector` and `present`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from viewcurve.errors import InputError
from viewcurve.spans import Spans, Track

FORMAT_VERSION = 1
_METADATA = b"viewcurve"
_COLUMNS = ["start_s", "end_s", "vector", "present"]
_GROUP_BYTES = 4 << 20


class Writer:
    """Writes a track as its rows arrive."""

    def __init__(self, path: Path, width: int, metadata: dict[str, Any]) -> None:
        types = pa.float64(), pa.float64(), pa.list_(pa.float32(), width), pa.bool_()
        self._schema = pa.schema(
            zip(_COLUMNS, types, strict=True),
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
        self._held: list[Track] = []
        self._held_bytes = self.rows = 0

    def append(self, rows: Track) -> None:
        self._held.append(rows)
        self._held_bytes += rows.vectors.nbytes
        self.rows += len(rows.spans)
        if self._held_bytes >= _GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._held:
            parts = ((*vars(t.spans).values(), t.vectors, t.present) for t in self._held)
            start_s, end_s, vectors, present = map(np.concatenate, zip(*parts, strict=True))
            lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            self._file.write_table(pa.table([start_s, end_s, lists, present], schema=self._schema))
        self._held, self._held_bytes = [], 0

    def close(self) -> None:
        self._file.close()


def width(path: Path) -> int:
    return int(pq.read_schema(path).field("vector").type.list_size)


def is_sound(path: Path, key: str) -> bool:
    """Whether this is the track with that key, and every page of it matches its checksum."""
    with pa.OSFile(str(path)) as opened:  # that we may not open it says nothing of its state
        try:
            file = pq.ParquetFile(opened, page_checksum_verification=True, pre_buffer=False)
            groups = range(file.num_row_groups)
            rows = sum(len(file.read_row_group(n, use_threads=False)) for n in groups)
            about, columns = _about(file.schema_arrow), file.schema_arrow.names
            found = about["key"], about["format_version"], columns, rows
            return rows > 0 and found == (key, FORMAT_VERSION, _COLUMNS, file.metadata.num_rows)
        except (OSError, pa.ArrowException, LookupError, TypeError, ValueError):
            return False


def read(path: Path) -> Track:
    try:
        file = pq.ParquetFile(path, page_checksum_verification=True)
        table = file.read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        distrust(path)
        raise InputError(
            f"{path} cannot be read ({error}). `dvc repro --force extract` computes it again."
        ) from None
    if (version := _about(file.schema_arrow)["format_version"]) > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, which is newer than us. Upgrade viewcurve.")
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return Track(Spans.of(table), vectors, table["present"].to_numpy())


def distrust(path: Path) -> None:
    """DVC's cache may share a damaged file's bytes. It checks again any that is not read-only."""
    with suppress(OSError):
        path.chmod(0o644)


def _about(schema: Any) -> Any:
    return json.loads(schema.metadata[_METADATA])
