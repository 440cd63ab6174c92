"""Load logs into one DuckDB table. Viewers are hashed on the way, and no other text is read."""

import json
import re
import shutil
import uuid
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from viewcurve.audience.events.format import LogFormat
from viewcurve.errors import InputError
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

JSON_LINES = (".jsonl", ".ndjson")
_STREAMED_BYTES = 8 << 20  # a smaller table may have been through a spreadsheet
_HEAD_BYTES = 1 << 16

SCHEMA = """
    CREATE TABLE events (viewer UBIGINT, video VARCHAR, time BIGINT, event VARCHAR,
                         position INTEGER, from_position INTEGER);
    -- Unix time in seconds, milliseconds, microseconds or nanoseconds, by its size.
    CREATE MACRO unix_ms(t) AS try_cast(
        t * CASE WHEN t < 1e11 THEN 1e3 WHEN t < 1e14 THEN 1 WHEN t < 1e17 THEN 1e-3 ELSE 1e-6 END
        AS BIGINT);
    CREATE MACRO text_time_ms(t) AS CASE WHEN contains(t, '-') AND contains(t, ':')
        THEN epoch_ms(try_cast(t AS TIMESTAMPTZ)) ELSE unix_ms(try_cast(t AS DOUBLE)) END;
    CREATE MACRO clock_s(parts) AS try_cast(parts[-1] AS DOUBLE) + 60 * try_cast(parts[-2] AS INT)
        + 3600 * try_cast(coalesce(parts[-3], '0') AS INT);
    CREATE MACRO text_s(p) AS CASE WHEN contains(p, ':')
        THEN clock_s(string_split(p, ':')) ELSE try_cast(p AS DOUBLE) END;
"""


@dataclass(frozen=True)
class Log:
    path: Path
    name: str  # of its video, if it has no column for that
    table: Table | None = None  # if the table reader has read it; else it is streamed


def is_streamed(path: Path, form: LogFormat) -> bool:
    """Whether this is a log as a program writes it, which may be larger than memory."""
    kind = reader.suffix(path)
    if kind in JSON_LINES:
        return True
    if kind in reader.TEXT and path.suffix != ".gz" and path.stat().st_size < _STREAMED_BYTES:
        return False
    if kind == ".parquet":
        try:
            with reader.opened(path) as file:
                names = pq.read_schema(file).names
        except (pa.ArrowException, OSError, EOFError, zlib.error):
            return False  # the table reader says what is wrong
    elif kind == ".json":
        names = _json_keys(path)
    else:
        header = reader.find_header(_head(path), form.known) if kind in reader.TEXT else None
        names = header.names if header else []
    return form.describes(list(map(reader.column_name, names)))


def load(
    database: duckdb.DuckDBPyConnection, log: Log, form: LogFormat, scratch: Path
) -> Callable[[int], int]:
    """Append a log to `events`, in order. Returns the line of its nth row."""
    try:
        if log.table:
            source, lines = database.from_arrow(_tidied(log.table, form)), log.table.cells.index
            _insert(database, source, log, form, decimal_comma=False)
            return lambda row: int(lines[row])
        source, header = _stream(database, log.path, form, scratch)
        _insert(database, source, log, form, decimal_comma=header.delimiter != ",")
        return lambda row: header.line + 1 + row
    except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException) as error:
        # DuckDB's own message would quote the line, with its viewer and any comment.
        line = re.search(r"(?i)line:? (\d+)", str(error))
        raise InputError(
            f"{log.path}{f', line {line[1]}' if line else ''}: this cannot be read as part of an "
            "event log. Check that the file is whole and in UTF-8, and that each row has the "
            "header's cells."
        ) from None


def _stream(
    database: duckdb.DuckDBPyConnection, path: Path, form: LogFormat, scratch: Path
) -> tuple[duckdb.DuckDBPyRelation, reader.Header]:
    kind, zipped = reader.suffix(path), path.suffix.lower() == ".gz"
    link = scratch / uuid.uuid4().hex  # DuckDB would take * or [ in a name for a pattern
    if kind == ".parquet" and zipped:
        with reader.opened(path) as packed, link.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    else:
        link.symlink_to(path.resolve())
    if kind == ".parquet":
        return database.read_parquet(str(link)), reader.Header(0, [])

    compression: Literal["gzip", "none"] = "gzip" if zipped else "none"
    if kind in reader.TEXT:
        header = reader.find_header(_head(path), form.known)
        assert header
        names = [
            name if name in form.headers.values() else f"_{n}"
            for n, name in enumerate(header.names)
        ]
        source = database.read_csv(
            str(link),
            auto_detect=False,
            columns=dict.fromkeys(names, "VARCHAR"),
            sep=header.delimiter,
            quotechar='"',
            escapechar='"',
            header=False,
            skiprows=header.line,
            compression=compression,
        )
        return source, header
    # Only seeks have a from_position, so the first line may lack it.
    keys = {reader.column_name(key): key for key in [form.columns.from_position, *_json_keys(path)]}
    columns = {key: "VARCHAR" for name, key in keys.items() if name in form.headers.values()}
    source = database.read_json(
        str(link), columns=columns, format="newline_delimited", compression=compression
    )
    return source, reader.Header(0, [])


def _insert(
    database: duckdb.DuckDBPyConnection,
    source: duckdb.DuckDBPyRelation,
    log: Log,
    form: LogFormat,
    decimal_comma: bool,
) -> None:
    # Columns go by their number, so that no name of the user's enters the query.
    number = {reader.column_name(name): n for n, name in enumerate(source.columns)}
    found = {ours: number[theirs] for ours, theirs in form.headers.items() if theirs in number}
    for ours in ("viewer", "time", "event", "position"):
        if ours not in found:
            raise InputError(
                f"{log.path} is an event log with no column '{form.headers[ours]}'. Name its "
                f"{ours} column in params.yaml, under event_logs.columns.{ours}."
            )

    def text(ours: str) -> str:
        return f"trim(#{found[ours] + 1}::VARCHAR)"

    def number_text(ours: str) -> str:
        return f"replace({text(ours)}, ',', '.')" if decimal_comma else text(ours)

    def kind(ours: str) -> str:
        return str(source.types[found[ours]])

    def place(ours: str) -> str:
        if ours not in found:
            return "NULL"
        seconds = f"text_s({number_text(ours)})"
        if kind(ours) in ("DOUBLE", "FLOAT", "BIGINT", "INTEGER"):
            seconds = f"#{found[ours] + 1}::DOUBLE"
        return f"try_cast({seconds} * 1000 AS INTEGER)"

    time = f"text_time_ms({number_text('time')})"
    if kind("time").startswith("TIMESTAMP"):
        time = f"epoch_ms(#{found['time'] + 1})"
    database.register("log", source)
    database.execute(
        f"""INSERT INTO events SELECT
            CASE WHEN {text("viewer")} <> '' THEN hash({text("viewer")}) END,
            {text("video") if "video" in found else "$name"}, {time}, lower({text("event")}),
            {place("position")}, {place("from_position")}
        FROM log""",
        {} if "video" in found else {"name": log.name},
    )


def _tidied(table: Table, form: LogFormat) -> pa.Table:
    """The log's columns, with numbers and times read as in any other table."""
    present = {ours: name for ours, name in form.headers.items() if name in table}
    times = [present[ours] for ours in ("position", "from_position") if ours in present]
    if "time" in present and not table.text(present["time"]).str.contains(r"\d[-/]\d").any():
        times.append(present["time"])
    cells = table.cells[list(present.values())].assign(**values.numbers(table, [], times))
    return pa.Table.from_pandas(cells, preserve_index=False)


def _head(path: Path) -> list[str]:
    try:
        with reader.opened(path) as file:
            return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()
    except (OSError, EOFError, zlib.error):
        return []


def _json_keys(path: Path) -> list[str]:
    try:
        return list(json.loads(next(filter(str.strip, _head(path)), "{}")).keys())
    except (ValueError, AttributeError):
        return []
