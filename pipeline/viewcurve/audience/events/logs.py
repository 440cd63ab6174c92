"""Read event logs as one, in bounded memory: DuckDB sorts a share of the viewers at a time."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from viewcurve import console, errors
from viewcurve.audience import ids
from viewcurve.audience.events import loading
from viewcurve.audience.events.counting import Counter
from viewcurve.audience.events.format import Event, LogFormat
from viewcurve.audience.events.loading import Log
from viewcurve.audience.exports import NoCurveError
from viewcurve.audience.ids import Videos
from viewcurve.errors import InputError

_EVENTS_AT_ONCE = 3_000_000
_DAY_MS = 24 * 3600 * 1000
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "memory_limit": "1GB",  # the rest goes to a temporary folder
    "threads": 4,
    "autoinstall_known_extensions": False,
}
_FAULTS = {
    "viewer": ("viewer IS NULL", "it names no viewer."),
    "time": ("time IS NULL", "its time is none we can read. Use ISO 8601, or Unix time."),
    "position": ("position IS NULL OR position < 0", "its position is not in seconds from 0."),
    "origin": ("from_position < 0", "its from_position is not in seconds from 0."),
}


def read(logs: Sequence[Log], videos: Videos, form: LogFormat) -> pd.DataFrame:
    """Views and the nine indicators, for each second of each video in the logs."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(Path(scratch, "events.duckdb"), config=_CONFIG) as database,
    ):
        database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false;" + loading.SCHEMA)
        usable = []
        for log in logs:
            with errors.carrying_on():
                usable.append(_load_checked(database, log, videos, form, Path(scratch)))
        if not any(map(len, usable)):
            return pd.DataFrame()
        return _count(
            database, pd.concat(usable), videos, errors.some(str(log.path) for log in logs)
        )


def _load_checked(
    database: duckdb.DuckDBPyConnection, log: Log, videos: Videos, form: LogFormat, scratch: Path
) -> pd.DataFrame:
    """Load a log, and return a row for each pair of video and event name that can be counted."""
    start = len(database.table("events"))
    line_of = loading.load(database, log, form, scratch)
    faults = ", ".join(
        f"min(rowid) FILTER ({test}) AS {name}" for name, (test, _) in _FAULTS.items()
    )
    pairs = database.execute(
        f"""SELECT coalesce(video, '') AS video, coalesce(event, '') AS event, count(*) AS events,
            min(rowid) AS first, max(furthest) AS last_ms, arg_max(rowid, furthest) AS last,
            {faults}
        FROM (SELECT rowid, *, greatest(position, from_position) AS furthest FROM events)
        WHERE rowid >= ? AND (viewer IS NOT NULL OR event <> '') GROUP BY ALL ORDER BY first""",
        [start],
    ).df()

    if pairs.empty:
        raise NoCurveError(log.path, "it has no events")

    def refuse(row: int, message: str) -> None:
        errors.report(InputError(f"{log.path}, line {line_of(int(row) - start)}: {message}"))

    pairs["code"] = pairs["event"].map(form.meanings)
    for name, rows in pairs[pairs["code"].isna()].groupby("event", sort=False):
        # Anything but a plain word could be a viewer's comment in the wrong column.
        shown = repr(name) if re.fullmatch(r"[a-z_.:-]{0,30}", name) else "here"
        refuse(
            rows["first"].min(),
            f"the event {shown} is not play, pause, seek, exit, comment or like. List it in "
            "params.yaml under event_logs.events, as one of those or under `ignore`.",
        )
    pairs = pairs[pairs["code"] < Event.IGNORE]
    for name, (_, message) in _FAULTS.items():
        if pairs[name].notna().any():
            refuse(pairs[name].min(), f"{message} Mend or remove the row.")

    ids_by_name = {}
    placed = pairs.dropna(subset="last_ms")
    strangers = [name for name in placed["video"].unique() if not videos.id(name)]
    placed = placed[~placed["video"].isin(strangers[ids.MOST_NAMED :])]
    for name, rows in placed.groupby("video", sort=False):
        last = rows.loc[rows["last_ms"].idxmax()]
        if not name or not (id := videos.id(name)):
            refuse(rows["first"].min(), videos.unknown(name, quoted=False))  # it may be a viewer
        elif last["last_ms"] > _limit_ms(duration_s := videos.duration_s(id)):
            why = "that looks like milliseconds. Convert positions to seconds."
            if duration_s:
                why = ids.past_the_end(id, last["last_ms"] / 1000, duration_s)
            refuse(last["last"], f"the position is {last['last_ms'] / 1000:g} s, but {why}")
        else:
            ids_by_name[name] = id
    return pairs.assign(id=pairs["video"].map(ids_by_name)).dropna(subset="id")


def _limit_ms(duration_s: float | None) -> float:
    return 1000 * (duration_s + ids.END_TOLERANCE_S) if duration_s else _DAY_MS


def _count(
    database: duckdb.DuckDBPyConnection, pairs: pd.DataFrame, videos: Videos, where: str
) -> pd.DataFrame:
    # A video of unknown length ends at the furthest position that anyone reached.
    furthest_ms = pairs.groupby("id")["last_ms"].max()
    durations_ms = [1000 * (videos.duration_s(id) or 0) or ms for id, ms in furthest_ms.items()]
    counter = Counter(np.maximum(np.ceil(np.round(durations_ms, 3)), 1).astype(np.int64))
    meanings = pairs.assign(number=furthest_ms.index.get_indexer(pairs["id"]))
    meanings = meanings[["video", "event", "number", "code"]].drop_duplicates()
    database.register("meanings", meanings.astype({"video": object, "event": object}))

    shares = -(-int(pairs["events"].sum()) // _EVENTS_AT_ONCE)
    with console.progress("events", shares, "share") as bar:
        for share in range(shares):
            events = database.execute(
                """SELECT viewer, number::INTEGER AS video, time, code::TINYINT AS event, position,
                    coalesce(from_position, -1) AS from_position
                FROM events JOIN meanings USING (video, event)
                WHERE viewer % ?::UBIGINT = ?::UBIGINT AND time IS NOT NULL AND position >= 0
                ORDER BY ALL""",
                [shares, share],
            ).fetchnumpy()
            counter.add({name: np.asarray(column) for name, column in events.items()})
            bar.update()

    if doubt := counter.doubt_about_times():
        errors.report(
            InputError(
                f"{where}: {doubt}. Give times as ISO 8601 or Unix time, to the second or finer. "
                "A spreadsheet rounds them, so use the log as the player wrote it."
            )
        )

    tables = []
    for number, id in enumerate(furthest_ms.index):
        counts = counter.of_video(number)
        edges = np.arange(len(counts["views"]) + 1.0)
        tables.append(
            pd.DataFrame({"video": id, "start_s": edges[:-1], "end_s": edges[1:]} | counts)
        )
    return pd.concat(tables, ignore_index=True)
