"""Open a media file and choose its streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from viewcurve.errors import BadVideoError

# fmt: off
STILLS = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
SUFFIXES = STILLS | {
    ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg",
    ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
}
# fmt: on

_OPTIONS = {
    # No playlist formats: whatever its name, a playlist would make FFmpeg open other files.
    "format_whitelist": "asf,avi,dv,flv,matroska,mov,mpeg,mpegts,mxf,ogg,yuv4mpegpipe,"
    "apng,gif,image2,bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe",
    "protocol_whitelist": "file",
    "pattern_type": "none",  # "%d" in a picture's name is no sequence
}


_MOST_LOST_S = 15  # a bad key frame can take its whole GOP with it

packets_read = 0  # by this process: the sign of life that tells a slow file from a hanging one


def unreadable(path: Path, reason: str) -> BadVideoError:
    return BadVideoError(f"{path}: {reason}. Replace, convert or remove it.")


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        with av.open(
            f"file:{path}", container_options=dict(_OPTIONS), metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise unreadable(path, f"FFmpeg cannot read it as a video ({error.strerror})") from None


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The first picture stream, cover art aside."""
    for stream in container.streams.video:
        if not stream.disposition & Disposition.attached_pic:
            if stream.codec_context is None:
                raise unreadable(path, "FFmpeg has no decoder for its pictures")
            return stream
    raise unreadable(path, "it has no picture stream")


def packets(container: InputContainer, stream: Stream | None = None) -> Iterator[Any]:
    """The packets of all streams or one, in decoding order. The others' bytes are not read."""
    global packets_read
    for other in container.streams:
        if stream and other.index != stream.index:
            other.discard = Discard.all
    for packet in container.demux(stream) if stream else container.demux():
        packets_read += 1
        if packet.size:
            yield packet


def decode(decoder: Any, packet: Any) -> list[Any] | None:
    """The frames that a packet completes, or None if it is bad. No packet drains the decoder."""
    try:
        return list(decoder.decode(packet))
    except av.FFmpegError:
        return None


def frames(container: InputContainer, stream: Stream, path: Path, whole_s: float) -> Iterator[Any]:
    """All of a stream's frames.

    Real files often hold a bad packet, or start before a key frame. Players carry on, and so do we,
    unless so much is lost that the file is corrupt.
    """
    lost, lost_s, started = 0, 0.0, False
    for packet in chain(packets(container, stream), [None]):
        decoded = decode(stream.codec_context, packet)
        if decoded is None and packet is not None:
            lost += 1
            lost_s += float((packet.duration or 0) * packet.time_base) or 0.04
        if decoded and not started:
            lost, lost_s, started = 0, 0.0, True
        allowed_s = min(whole_s / 10, _MOST_LOST_S) if started or packet is None else _MOST_LOST_S
        if lost > 2 and lost_s > allowed_s:
            what = "sound" if stream.type == "audio" else "pictures"
            raise unreadable(path, f"it is corrupt: over {allowed_s:.2g} s of its {what} are lost")
        yield from decoded or ()
