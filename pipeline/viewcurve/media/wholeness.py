"""Tell a file that was cut short, or has a hole, from a whole one. FFmpeg plays both happily."""

import os
import struct
from pathlib import Path
from typing import IO

from viewcurve.media import container as media

_SLACK_S = 1.0
_STATING_DURATION = ("mov", "matroska", "avi", "flv", "asf", "mxf")


def check(path: Path, form: str, short_s: float, longest_gap_s: float) -> None:
    """`short_s` is how much sooner than the header says the pictures end."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        due = _due_size(file, form, size)
    if due and due > size:
        raise media.unreadable(path, f"it is truncated: {size:,} bytes of {due:,} or more")
    # Both can be innocent: the sound may run on, a header may be wrong, a picture may stand still.
    ends_early = short_s > _SLACK_S and form.startswith(_STATING_DURATION)
    if ends_early or (longest_gap_s > _SLACK_S and form.startswith("matroska")):
        _check_packets(path, size, sized=due is not None)


def _check_packets(path: Path, size: int, sized: bool) -> None:
    with media.opened(path) as container:
        stated_s = (container.duration or 0) / 1e6
        end_s, reached, skipped = 0.0, 0, 0
        for packet in media.packets(container):
            if packet.pts is not None and packet.time_base:
                end_s = max(end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.pos is not None:
                skipped = max(skipped, packet.pos - reached if reached else 0)
                reached = max(reached, packet.pos + packet.size)
        skips_damage = container.format.name.startswith(("matroska", "avi"))
    if end_s < stated_s - _SLACK_S and (not sized or size - reached > max(size / 10, 2048)):
        raise media.unreadable(
            path, f"it is truncated or corrupt: it holds {end_s:.1f} s of a stated {stated_s:.1f}"
        )
    if skips_damage and skipped > max(size / 10, 2048):
        raise media.unreadable(path, f"it is corrupt: {skipped:,} bytes in a row hold nothing")


def _due_size(file: IO[bytes], form: str, size: int) -> int | None:
    """The size that the container's own structure calls for, if it says."""

    def read(position: int, count: int) -> bytes:
        file.seek(max(position, 0))
        return file.read(count).ljust(count, b"\0")

    position = 0
    if form.startswith("mov"):  # boxes, each with its length
        while position + 8 <= size:
            length, kind, long_length = struct.unpack(">I4sQ", read(position, 16))
            length = long_length if length == 1 else length
            if length < 8 or (position + length > size and kind not in (b"mdat", b"moov", b"moof")):
                return None  # it runs to the end, or is what a phone has appended
            position += length
        return position
    if form == "avi":  # RIFF chunks, whose length a streamed file leaves unset
        while (chunk := struct.unpack("<4sI", read(position, 8)))[0] == b"RIFF":
            if chunk[1] in (0, 0xFFFFFFFF):
                return None
            position += 8 + chunk[1]
        return position
    if form.startswith("matroska"):  # a header, then the segment
        for _ in range(2):
            digits = 9 - read(position + 4, 1)[0].bit_length()
            unknown = (1 << 7 * digits) - 1
            length = int.from_bytes(read(position + 4, digits)) & unknown
            if length == unknown:
                return None
            position += 4 + digits + length
        return position
    if form == "mpegts":  # packets of one size, each of which starts with 0x47
        ends = ((188, 188), (188, 192), (204, 204))
        whole = any(read(size - n, 1) + read(size - n - step, 1) == b"GG" for n, step in ends)
        return size if whole else size + 1
    return None
