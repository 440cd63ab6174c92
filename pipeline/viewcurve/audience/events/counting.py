"""From events in order to counts a second. docs/audience.md gives these definitions in words."""

import collections
from collections.abc import Mapping

import numpy as np

from viewcurve.audience.columns import INDICATORS
from viewcurve.audience.events.format import Event
from viewcurve.spans import Array

COUNTS = ("views", *INDICATORS)
LOST_MS = 60_000  # a player that would have run this far past the end was closed unseen


class Counter:
    """Each video has a row a second, and one spare. Times are whole milliseconds."""

    def __init__(self, durations_ms: Array) -> None:
        self._durations_ms = durations_ms
        self._seconds = -(-durations_ms // 1000)
        self._offsets = np.concatenate([[0], np.cumsum(self._seconds + 1)])
        self._counts = {name: np.zeros(self._offsets[-1], np.int64) for name in COUNTS}
        self._evidence: collections.Counter[str] = collections.Counter()

    def doubt_about_times(self) -> str | None:
        """Why the times cannot be trusted for the order of events, or for seeks' origins."""
        seen = self._evidence
        wrong = seen["unlikely"] if seen["inferred"] else seen["instant"]
        if wrong > seen["stretches"] / 2:
            return "the times do not advance with the positions while the player plays"
        if seen["inferred"] and seen["whole_minutes"] == seen["events"] > 2:
            return "the times are all whole minutes"
        return None

    def of_video(self, video: int) -> dict[str, Array]:
        rows = slice(self._offsets[video], self._offsets[video + 1] - 1)
        return {name: counts[rows] for name, counts in self._counts.items()}

    def add(self, events: Mapping[str, Array]) -> None:
        """Take all events of some viewers, sorted by viewer, video, time, event and position.

        `video` indexes the durations, and `from_position` is -1 where the log does not say.
        """
        fresh = _changes(*events.values())
        for name, kind in ("bullet_screens", Event.COMMENT), ("bullet_screen_likes", Event.LIKE):
            self._mark(name, events["video"], events["position"], fresh & (events["event"] == kind))
        playback = np.flatnonzero(fresh & (events["event"] <= Event.EXIT))

        # A pause at the same instant as a play, but further on, came after it.
        viewer, video, time, event, position, _ = (column[playback] for column in events.values())
        pair = (event[:-1] == Event.PAUSE) & (event[1:] == Event.PLAY) & (np.diff(position) < 0)
        swap = np.flatnonzero(pair & ~_changes(viewer, video, time)[1:])
        playback[swap], playback[swap + 1] = playback[swap + 1], playback[swap]
        self._add_playback(**{name: column[playback] for name, column in events.items()})

    def _add_playback(
        self,
        viewer: Array,
        video: Array,
        time: Array,
        event: Array,
        position: Array,
        from_position: Array,
    ) -> None:
        end = self._durations_ms[video]
        position = np.minimum(position, end)
        first, seek = _changes(viewer, video), event == Event.SEEK

        # A seek leaves the player playing or paused as it was. Before any event it is closed.
        latest = np.maximum.accumulate(np.where(~seek | first, np.arange(len(event)), 0))
        state = np.where(seek, Event.EXIT, event)[latest]
        before = np.where(first, Event.EXIT, np.roll(state, 1))
        playing, previous = before == Event.PLAY, np.roll(position, 1)

        # Where the player had got to when the event came.
        elapsed = playing * (time - np.roll(time, 1))
        origin = np.where(seek & (from_position >= 0), from_position, previous + elapsed)
        stop = (event == Event.PAUSE) | (event == Event.EXIT)
        seen = stop | (origin <= end + LOST_MS)
        reached = np.where(seek, np.minimum(origin, end), position)
        self._cover("views", video, previous, reached, playing & seen)

        jump = seek & seen & (before != Event.EXIT)
        for kind, chosen, low, high in (
            ("fast_forward", jump & (position > reached), reached, position),
            ("rewind", jump & (position < reached), position, reached),
        ):
            self._mark(f"{kind}_starts", video, reached, chosen)
            self._mark(f"{kind}_ends", video, position, chosen)
            self._cover(f"{kind}_skips", video, low, high, chosen)

        said = (event == Event.EXIT) & (first | (np.roll(event, 1) != Event.EXIT))
        unsaid = np.roll(first, -1) & (state != Event.EXIT)
        self._mark("exits", video, position, (said | unsaid) & (position < end))
        self._mark("exits", video, previous, ~seen & (previous < end))

        played = position - previous
        stretch = playing & stop & (played >= 2000) & (position < end)
        evidence = {
            "events": np.ones_like(first),
            "whole_minutes": time % 60_000 == 0,
            "inferred": playing & seek & (from_position < 0),
            "stretches": stretch,
            "instant": stretch & (elapsed == 0),
            "unlikely": stretch & ((elapsed < played / 5) | (elapsed > played * 20)),
        }
        self._evidence.update({name: int(found.sum()) for name, found in evidence.items()})

    def _mark(self, name: str, video: Array, at: Array, chosen: Array) -> None:
        """Count one in the second that holds `at`. The very end counts as the last second."""
        video = video[chosen]
        self._counts[name] += self._tally(
            video, np.minimum(at[chosen] // 1000, self._seconds[video] - 1)
        )

    def _cover(self, name: str, video: Array, low: Array, high: Array, chosen: Array) -> None:
        """Count one in each second that starts in [low, high)."""
        chosen = chosen & (high > low)
        starts, stops = (self._tally(video[chosen], -(-ms[chosen] // 1000)) for ms in (low, high))
        self._counts[name] += np.cumsum(starts - stops)

    def _tally(self, video: Array, second: Array) -> Array:
        return np.bincount(self._offsets[video] + second, minlength=self._offsets[-1])


def _changes(*columns: Array) -> Array:
    """Whether each row differs from the one before."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed
