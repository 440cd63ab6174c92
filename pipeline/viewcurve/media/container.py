"""Open a media file and choose its streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from viewcurve.errors import InputError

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


def unreadable(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: {reason}. Check that it plays; then replace, convert or remove it.")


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


def packets(container: InputContainer, stream: Stream) -> Iterator[Any]:
    """The packets of one stream, in decoding order. The others' bytes are not read."""
    for other in container.streams:
        if other.index != stream.index:
            other.discard = Discard.all
    return (packet for packet in container.demux(stream) if packet.size)


def decode(decoder: Any, packet: Any) -> list[Any]:
    """The frames that a packet completes; for None, all that the decoder still holds.

    Real files often hold a bad packet. Players carry on, and so do we.
    """
    try:
        return list(decoder.decode(packet))
    except av.FFmpegError:
        return []
