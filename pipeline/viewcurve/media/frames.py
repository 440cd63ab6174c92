"""Decode the frame on screen at each second, and as little else as possible."""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from viewcurve.media import container as media
from viewcurve.media.clock import Clock


def each_second(clock: Clock, threads: int = 1) -> Iterator[av.VideoFrame]:
    """One frame a row. A frame that stays on screen is the same object each time."""
    done = 0
    if clock.timed:
        for frame in by_skipping(clock, threads):
            yield frame
            done += 1
    if done < clock.rows:
        yield from islice(by_decoding_all(clock, threads), done, None)


def by_decoding_all(clock: Clock, threads: int = 1) -> Iterator[av.VideoFrame]:
    """Every row. Where a frame cannot be decoded the one before stays on screen, as in a player."""
    done, on_screen = 0, None
    with media.opened(clock.path) as container:
        stream = media.picture_stream(container, clock.path)
        decoder = _decoder(stream, threads)
        packets = chain(media.packets(container, stream), [None])
        for index, frame in enumerate(
            f for packet in packets for f in media.decode(decoder, packet)
        ):
            pts = frame.pts if clock.timed else clock.shown_pts.take(index, mode="clip")
            if on_screen is not None:
                due = min(clock.rows_before(clock.seconds(pts)), clock.rows)
                yield from repeat(on_screen, due - done)
                done = max(done, due)
            on_screen = frame
    if on_screen is None:
        raise media.unreadable(clock.path, "none of its pictures can be decoded")
    yield from repeat(on_screen, clock.rows - done)


def by_skipping(clock: Clock, threads: int = 1) -> Iterator[av.VideoFrame]:
    """The same frames as `by_decoding_all`, but it stops at the first that fails to arrive.

    That happens where a key frame is no clean entry point, or the file is damaged.
    """
    wanted_pts = clock.wanted_pts()
    done = 0
    for frame in _needed_frames(clock, wanted_pts, threads):
        if frame.is_corrupt or frame.pts is None or frame.pts > wanted_pts[done]:
            return
        while frame.pts == wanted_pts[done]:
            yield frame
            done += 1
            if done == clock.rows:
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
                yield from media.decode(decoder, packet)
            elif running:  # To the decoder a gap is a seek: it must give up what it holds.
                yield from media.decode(decoder, None)
                decoder.flush_buffers()
            running = needed[index]
        yield from media.decode(decoder, None)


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
