import gzip
import json
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import viewcurve
from viewcurve.audience.events import counting, loading, logs
from viewcurve.audience.events.format import Event
from viewcurve.errors import InputError

COLUMNS = ["viewer", "video", "time", "event", "position"]
START = 1_700_000_000
SESSIONS = [
    ("ann", "007", START + 0, "play", 0),
    ("ann", "007", START + 2.5, "seek", 6),  # from 2.5
    ("ann", "007", START + 3, "comment", 6.5),
    ("ann", "007", START + 4.7, "seek", 5),  # from 8.2
    ("ann", "007", START + 6.2, "exit", 6.5),
    ("bob", "007", START + 0, "play", 0),
    ("bob", "007", START + 1.5, "pause", 1.5),
    ("bob", "007", START + 50, "like", 1.5),
    ("bob", "007", START + 60, "play", 1.5),
    ("bob", "007", START + 68.5, "exit", 10),  # the end
    ("cy", "007", START + 0, "play", 0),
    ("cy", "007", START + 3.2, "pause", 3.2),  # and no exit
]
EXPECTED = {
    "views": [3, 3, 3, 2, 1, 2, 3, 2, 2, 1],
    "exits": [0, 0, 0, 1, 0, 0, 1, 0, 0, 0],
    "fast_forward_starts": [0, 0, 1, 0, 0, 0, 0, 0, 0, 0],
    "fast_forward_ends": [0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    "fast_forward_skips": [0, 0, 0, 1, 1, 1, 0, 0, 0, 0],
    "rewind_starts": [0, 0, 0, 0, 0, 0, 0, 0, 1, 0],
    "rewind_ends": [0, 0, 0, 0, 0, 1, 0, 0, 0, 0],
    "rewind_skips": [0, 0, 0, 0, 0, 1, 1, 1, 1, 0],
    "bullet_screens": [0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    "bullet_screen_likes": [0, 1, 0, 0, 0, 0, 0, 0, 0, 0],
}


def log(rows=SESSIONS):
    return pd.DataFrame(rows, columns=COLUMNS).assign(text="my secret words")


def save(table, name):
    kind = name.removesuffix(".gz").rpartition(".")[2]
    content = {
        "csv": lambda: table.to_csv(index=False).encode(),
        "tsv": lambda: table.to_csv(index=False, sep="\t").encode(),
        "parquet": table.to_parquet,
    }.get(kind, lambda: table.to_json(orient="records", lines=True, date_format="iso").encode())()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return name


def assert_expected(*files, **options):
    counts = viewcurve.labels(files, 10, **options)

    assert set(counts) == {"video", "start_s", "end_s", *EXPECTED}
    assert counts[list(EXPECTED)].to_dict("list") == EXPECTED
    assert set(counts["video"]) == {"007"}


@pytest.mark.parametrize("time", ["seconds", "milliseconds", "timestamps"])
@pytest.mark.parametrize(
    "name",
    ["a.csv", "a[1]*'.csv.gz", "a.tsv.gz", "a.jsonl", "a.json.gz", "a.parquet", "a.parquet.gz"],
)
def test_every_form_of_a_shuffled_log_with_repeats_gives_the_known_counts(name, time):
    table = log(SESSIONS + SESSIONS[1:5]).sample(frac=1, random_state=0)
    if time != "seconds":
        table["time"] = (table["time"] * 1000).round().astype(int)
    if time == "timestamps":
        table["time"] = pd.to_datetime(table["time"], unit="ms", utc=True).dt.tz_convert("+02:00")

    assert_expected(save(table, name))


def test_a_session_may_span_files_and_viewers_may_be_counted_in_shares(monkeypatch):
    monkeypatch.setattr(logs, "_EVENTS_AT_ONCE", 2)

    assert_expected(save(log()[::2], "a.csv"), save(log()[1::2], "b.parquet"))


@pytest.mark.parametrize(("encoding", "streamed"), [("utf-16", False), ("utf-8-sig", True)])
def test_a_log_that_went_through_a_spreadsheet_reads_the_same(encoding, streamed, monkeypatch):
    monkeypatch.setattr(loading, "_STREAMED_BYTES", 0 if streamed else 1 << 20)
    table = log().rename(columns=lambda name: f" {name.title()}")
    table[" Position"] = [f"0:{s:04.1f}".replace(".", ",") for s in table[" Position"]]
    text = table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    Path("a.csv").write_bytes(f"Player log\r\n\r\n{text}\r\n".encode(encoding))

    assert_expected("a.csv")


def test_columns_and_events_may_have_the_players_own_names():
    table = log([*SESSIONS, ("bob", "007", None, "buffering", None)])
    table["event"] = table["event"].replace({"play": "Resume", "exit": "close"})
    table = table.rename(columns={"viewer": "User ID", "position": 'at"); --'})
    columns = {"viewer": "User ID", "position": 'at"); --'}
    events = {"play": ["resume"], "exit": ["close"], "ignore": ["buffering"]}
    Path("params.yaml").write_text(
        json.dumps({"event_logs": {"columns": columns, "events": events}})
    )

    for name in ("a.csv", "a.csv.gz", "a.jsonl"):
        assert_expected(save(table, name))


def test_a_logged_origin_of_a_seek_beats_the_inferred_one():
    table = log().assign(from_position=[None, 2.5, None, 8.2, *[None] * 8])
    table.loc[1:4, "time"] += 3  # as if the player had stalled

    assert_expected(save(table, "a.csv"))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("event", "scrub", "line 4: the event 'scrub' is not .*event_logs.events"),
        ("event", "my secret words", "line 4: the event here is not"),
        ("position", 6500, "line 4: the position is 6500 s, but 007 lasts 10 s.*milliseconds"),
        ("position", None, "line 4: its position is not in seconds"),
        ("time", "03/04/2024 10:00", "line 4: .*time is"),
        ("position", "my secret words", "line 4: .*position is"),
        ("position", "50%", "line 4: .*position is"),
        ("time", "31-01-24 23:59:59", "line 4: .*time is"),
        ("viewer", None, "line 4: it names no viewer"),
    ],
)
def test_a_bad_row_is_named_without_its_viewer_or_their_words(name, column, value, message):
    table = log().astype(object)
    table.loc[2, column] = value

    with pytest.raises(InputError, match=f"{name}, {message}") as caught:
        viewcurve.labels(save(table, name), 10)
    assert "secret" not in str(caught.value)
    assert "ann" not in str(caught.value).split()


@pytest.mark.parametrize(
    ("name", "line"),
    [("a.csv.gz", "ann,007,1,play,0,my,secret,words"), ("a.jsonl", '{"ann": secret')],
)
def test_a_broken_line_is_not_quoted(name, line):
    with Path(save(log(), name)).open("ab") as file:
        file.write(gzip.compress(line.encode()) if name.endswith(".gz") else line.encode())

    with pytest.raises(InputError, match=rf"^{name}, line 1\d: this cannot be read") as caught:
        viewcurve.labels(name, 10)
    assert "secret" not in str(caught.value)


def test_a_missing_column_is_named_with_its_param():
    with pytest.raises(InputError, match=r"no column 'time'.*event_logs\.columns\.time"):
        viewcurve.labels(save(log().drop(columns="time"), "a.csv"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(time=(t["time"] - START) * 1000), "times do not advance"),
        (lambda t: t.assign(time=t["time"] / 86400 + 25569), "times do not advance"),
        (lambda t: t.assign(time=t["time"] // 60 * 60), "A spreadsheet rounds them"),
        (lambda t: t.assign(from_position=2500), "looks like milliseconds"),
        (lambda t: t.rename(columns={"video": "video_id"}), "'video_id' may be meant"),
        (lambda t: t.set_axis(["u", "video", "time", "a", "p", "x"], axis=1), "like an event log"),
    ],
)
def test_a_log_that_would_be_misread_is_refused(change, message):
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        viewcurve.labels(save(change(log()), "a.csv"), 10)


def test_json_lines_may_leave_out_what_does_not_apply():
    text = log().to_json(orient="records", lines=True)
    Path("a.jsonl").write_text('{"viewer": "ann", "event": "ignore"}\n' + text)

    assert_expected("a.jsonl")


def test_logs_joined_end_to_end_read_as_one():
    halves = [part.to_csv(index=False) for part in (log()[:5], log()[5:])]
    Path("a.csv.gz").write_bytes(gzip.compress(",,,,,\n".join(halves).encode()))

    assert_expected("a.csv.gz")


def naive(rows, end):
    """The definitions in docs/audience.md, one viewer and one second at a time. In milliseconds."""
    counts, seconds = Counter(), range(-(-end // 1000))
    streams = defaultdict(list)
    for viewer, video, time, event, position in set(rows):
        streams[viewer, video].append((time, Event[event.upper()], position))

    for (_, video), events in streams.items():

        def mark(name, at, video=video):
            counts[video, name, min(at // 1000, seconds[-1])] += 1

        def cover(name, low, high, video=video):
            counts.update((video, name, t) for t in seconds if low <= 1000 * t < high)

        state, last, at, since = "closed", None, 0, 0
        events = sorted(events, key=lambda e: (e[1] > Event.EXIT, *e))
        for n, (one, two) in enumerate(pairwise(list(events))):
            if (one[0], one[1], two[1]) == (two[0], Event.PAUSE, Event.PLAY) and one[2] > two[2]:
                events[n : n + 2] = two, one
        for time, event, position in events:
            position = min(position, end)
            if event in (Event.COMMENT, Event.LIKE):
                mark(
                    "bullet_screens" if event == Event.COMMENT else "bullet_screen_likes", position
                )
                continue
            origin = at + (time - since if state == "playing" else 0)
            lost = event in (Event.PLAY, Event.SEEK) and origin > end + 60_000
            if lost and at < end:
                mark("exits", at)
            if event != Event.SEEK:
                if state == "playing" and not lost:
                    cover("views", at, position)
                if event == Event.EXIT and last != Event.EXIT and position < end:
                    mark("exits", position)
                state = {Event.PLAY: "playing", Event.PAUSE: "paused", Event.EXIT: "closed"}[event]
            elif state != "closed" and not lost:
                origin = min(origin, end)
                cover("views", at, origin)
                if position != origin:
                    kind = "fast_forward" if position > origin else "rewind"
                    mark(f"{kind}_starts", origin)
                    mark(f"{kind}_ends", position)
                    cover(f"{kind}_skips", *sorted([origin, position]))
            last, at, since = event, position, time
        if state != "closed" and at < end:
            mark("exits", at)
    return counts


@settings(max_examples=80)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["ann", "bob"]),
            st.sampled_from(["a", "b"]),
            st.one_of(st.integers(0, 2), st.integers(0, 30), st.integers(0, 400)).map(
                lambda n: 250 * n
            ),
            st.sampled_from(["play", "play", "pause", "seek", "seek", "exit", "comment", "like"]),
            st.integers(0, 26).map(lambda n: 250 * n),
        ),
        min_size=8,
        max_size=60,
    ),
    end=st.sampled_from([6000, 6400]),
)
def test_counts_agree_with_a_naive_count_viewer_by_viewer(rows, end):
    table = pd.DataFrame(rows + rows[:3], columns=COLUMNS)
    table[["time", "position"]] /= 1000

    with mock.patch.object(
        counting.Counter, "doubt_about_times", return_value=None
    ):  # they are random
        counts = viewcurve.labels(save(table, "a.parquet"), end / 1000)

    expected = naive(rows, end)
    for name in counting.COUNTS:
        spans = zip(counts["video"], counts["start_s"], strict=True)
        np.testing.assert_array_equal(counts[name], [expected[v, name, t] for v, t in spans], name)
