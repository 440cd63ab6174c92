"""Decode the frames that are on screen at given times, and as little else as possible."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from viewcurve.media import container as media
from viewcurve.media.clock import EPSILON_S, Clock


@dataclass(frozen=True)
class Shown:
    """A frame's time on screen. The first is there from 0, and the last stays for ever."""

    start_s: float
    end_s: float
    frame: av.VideoFrame

    def outlasts(self, time_s: float) -> bool:
        return self.end_s >= time_s + EPSILON_S


def at(clock: Clock, times_s: NDArray[np.float64], threads: int = 1) -> Iterator[Shown]:
    """The frames on screen at these times, which are in order. Each comes once."""
    done = 0

    def wanted(frames: Iterator[Shown]) -> Iterator[Shown]:
        nonlocal done
        for shown in frames:
            if shown.outlasts(times_s[done]):
                yield shown
                done = int(np.searchsorted(times_s, shown.end_s - EPSILON_S, side="right"))
                if done == len(times_s):
                    return

    if clock.timed:
        yield from wanted(by_skipping(clock, times_s, threads))
    if done < len(times_s):
        yield from wanted(every(clock, threads))


def every(clock: Clock, threads: int = 1) -> Iterator[Shown]:
    """Where a frame cannot be decoded the one before stays on screen, as in a player."""
    start_s, on_screen = 0.0, None
    with media.opened(clock.path) as container:
        stream = media.picture_stream(container, clock.path)
        _decoder(stream, threads)
        for index, frame in enumerate(
            media.frames(container, stream, clock.path, clock.duration_s)
        ):
            pts = frame.pts if clock.timed else clock.shown_pts.take(index, mode="clip")
            if on_screen is not None and (end_s := float(clock.seconds(pts))) > start_s:
                yield Shown(start_s, end_s, on_screen)
                start_s = end_s
            on_screen = frame
    if on_screen is None:
        raise media.unreadable(clock.path, "none of its pictures can be decoded")
    yield Shown(start_s, math.inf, on_screen)


def by_skipping(clock: Clock, times_s: NDArray[np.float64], threads: int = 1) -> Iterator[Shown]:
    """The frames that `every` has at these times, but it stops at the first that fails to arrive.

    That happens where a key frame is no clean entry point, or the file is damaged.
    """
    wanted_pts = np.unique(clock.pts_at(times_s))
    starts_pts = np.unique(clock.shown_pts)
    edges_s = np.r_[0, clock.seconds(starts_pts[1:]), math.inf]
    done = 0
    for frame in _needed_frames(clock, wanted_pts, threads):
        if frame.is_corrupt or frame.pts is None or frame.pts > wanted_pts[done]:
            return
        if frame.pts == wanted_pts[done]:
            index = np.searchsorted(starts_pts, frame.pts)
            yield Shown(float(edges_s[index]), float(edges_s[index + 1]), frame)
            done += 1
            if done == len(wanted_pts):
                return


def _needed_frames(
    clock: Clock, wanted_pts: NDArray[np.int64], threads: int
) -> Iterator[av.VideoFrame]:
    wanted = np.isin(clock.packets["pts"], wanted_pts) & clock.packets["shown"]
    needed = needed_packets(clock.packets["pts"], clock.packets["key"], wanted)
    with media.opened(clock.path) as container:
        stream = media.picture_stream(container, clock.path)
        decoder = _decoder(stream, threads)
        unwanted = "NONREF" if _marks_its_references(decoder) else "DEFAULT"
        running = False
        for index, packet in enumerate(islice(media.packets(container, stream), len(needed))):
            if needed[index]:
                decoder.skip_frame = "DEFAULT" if wanted[index] else unwanted
                yield from media.decode(decoder, packet) or ()
            elif running:  # To the decoder a gap is a seek: it must give up what it holds.
                yield from media.decode(decoder, None) or ()
                decoder.flush_buffers()
            running = needed[index]
        yield from media.decode(decoder, None) or ()


def needed_packets(
    pts: NDArray[np.int64], key: NDArray[np.bool_], wanted: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Each wanted packet, and those before it back to the key frame that it can be decoded from."""
    keys = np.union1d([0], np.flatnonzero(key))
    last = np.flatnonzero(wanted)
    gop = np.searchsorted(keys, last, side="right") - 1
    # In an open GOP, frames shown before their key frame also refer to the GOP before.
    gop = np.maximum(gop - (pts[last] < pts[keys[gop]]), 0)
    edges = np.zeros(len(pts) + 1, int)
    np.add.at(edges, keys[gop], 1)
    np.add.at(edges, last + 1, -1)
    return edges.cumsum()[:-1] > 0


def _marks_its_references(decoder: Any) -> bool:
    """Whether nothing depends on a frame that this stream marks as no reference."""
    if decoder.name == "hevc":
        # The mark holds only within a temporal layer. The hvcC record counts the layers.
        record = decoder.extradata or b""
        return len(record) > 21 and record[0] == 1 and record[21] >> 3 & 7 == 1
    return decoder.name in ("h264", "mpeg1video", "mpeg2video")


def _decoder(stream: av.VideoStream, threads: int) -> Any:
    stream.codec_context.thread_type = "AUTO"
    stream.codec_context.thread_count = threads
    return stream.codec_context
