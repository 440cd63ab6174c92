"""Load logs into one DuckDB table. Viewers are hashed on the way, and no other text is read."""

import json
import re
import shutil
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from viewcurve.audience import ids
from viewcurve.audience.events.format import Event, LogFormat
from viewcurve.errors import InputError
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

JSON_LINES = (".jsonl", ".ndjson")
_STREAMED_BYTES = 8 << 20  # a smaller table may have been through a spreadsheet
_HEAD_BYTES = 1 << 20

SCHEMA = """
    CREATE TABLE events (viewer UBIGINT, video VARCHAR, time BIGINT, event VARCHAR,
                         position INTEGER, from_position INTEGER);
    -- Unix time in seconds, milliseconds, microseconds or nanoseconds, by its size.
    CREATE MACRO unix_ms(t) AS try_cast(
        t * CASE WHEN t < 1e11 THEN 1e3 WHEN t < 1e14 THEN 1 WHEN t < 1e17 THEN 1e-3 ELSE 1e-6 END
        AS BIGINT);
    CREATE MACRO text_time_ms(t) AS CASE WHEN t LIKE '____-%:%'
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
            name if name and header.names.index(name) == n else f"_{n}"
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
    # Only seeks have a from_position, so the first lines may lack it.
    if not (keys := _json_keys(path)):
        raise InputError(f"{path} has no line that is a JSON object. Write one event a line.")
    named = {reader.column_name(key): key for key in [form.columns.from_position, *keys]}
    columns = dict.fromkeys(named.values(), "VARCHAR")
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
    for ours, theirs in form.headers.items():
        if ours not in found and (ours != theirs or ours not in ("video", "from_position")):
            raise InputError(
                f"{log.path} is an event log with no column '{theirs}'. Name its "
                f"{ours} column in params.yaml, under event_logs.columns.{ours}."
            )

    if "video" not in found:
        cure = "Name it in params.yaml, under event_logs.columns.video."
        ids.refuse_other_id_column(log.path, number, cure)

    def text(ours: str) -> str:
        return f"trim(#{found[ours] + 1}::VARCHAR)"

    def number_text(ours: str) -> str:
        return f"replace({text(ours)}, ',', '.')" if decimal_comma else text(ours)

    def kind(ours: str) -> str:
        return str(source.types[found[ours]])

    def place(ours: str) -> str:
        seconds = f"text_s({number_text(ours)})"
        if kind(ours) in ("DOUBLE", "FLOAT", "BIGINT", "INTEGER"):
            seconds = f"#{found[ours] + 1}::DOUBLE"
        elif kind(ours) == "INTERVAL":
            seconds = f"epoch(#{found[ours] + 1})"
        return f"try_cast({seconds} * 1000 AS INTEGER)"

    origin = "NULL"
    if "from_position" in found:  # negative, and so refused, if it is there but unreadable
        given = f"{text('from_position')} NOT IN ('', 'nan')"
        origin = f"coalesce({place('from_position')}, CASE WHEN {given} THEN -1 END)"

    time = f"text_time_ms({number_text('time')})"
    if kind("time").startswith("TIMESTAMP"):
        time = f"epoch_ms(#{found['time'] + 1})"
    database.register("log", source)
    database.execute(
        f"""INSERT INTO events SELECT
            CASE WHEN {text("viewer")} <> '' THEN hash({text("viewer")}) END,
            {text("video") if "video" in found else "$name"}, {time}, lower({text("event")}),
            {place("position")}, {origin}
        FROM log""",
        {} if "video" in found else {"name": log.name},
    )


def _tidied(table: Table, form: LogFormat) -> pa.Table:
    """The log with its numbers read as in any other table."""
    headers, cells = form.headers, table.cells
    if headers["event"] in table:
        ignored = cells[headers["event"]].str.lower().map(form.meanings) == Event.IGNORE
        cells = cells.assign(
            **{c: cells[c].mask(ignored, "") for c in cells if c != headers["event"]}
        )
    table = replace(table, cells=cells, private=True)
    places = [headers[ours] for ours in ("position", "from_position") if headers[ours] in table]
    times = [
        name for name in [headers["time"]] if name in table and values.holds_numbers(table, name)
    ]
    numbers = values.numbers(table, times, places)
    return pa.Table.from_pandas(cells.assign(**numbers), preserve_index=False)


def _head(path: Path) -> list[str]:
    try:
        with reader.opened(path) as file:
            return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()
    except (OSError, EOFError, zlib.error):
        return []


def _json_keys(path: Path) -> list[str]:
    """Those of the first lines. An event may leave out what does not apply to it."""
    keys: dict[str, None] = {}
    for line in _head(path):
        with suppress(ValueError, AttributeError):
            keys |= dict.fromkeys(json.loads(line).keys())
    return list(keys)
