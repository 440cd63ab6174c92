"""Tell a file that was cut short, or has a hole, from a whole one. FFmpeg plays both happily."""

import os
import struct
from array import array
from pathlib import Path
from typing import IO

import numpy as np

from viewcurve.media import container as media

_SLACK_S = 1.0
_STATING_DURATION = ("mov", "matroska", "avi", "flv", "asf", "mxf")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def check(path: Path, form: str, short_s: float, longest_gap_s: float) -> None:
    """`short_s` is how much sooner than the header says the pictures end."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        due = _due_size(file, form, size)
    if due and due > size:
        raise media.unreadable(path, f"it is truncated: {size:,} bytes of {due:,} or more")
    # Both can be innocent: the sound may run on, a header may be wrong, a picture may stand still.
    ends_early = short_s > _SLACK_S and form.startswith(_STATING_DURATION)
    # FFmpeg steps over damage in these two, and in AVI it closes up the times too.
    may_have_hole = form == "avi" or (form.startswith("matroska") and longest_gap_s > _SLACK_S)
    if ends_early or may_have_hole:
        _check_packets(path, size, due is not None, may_have_hole)


def _check_packets(path: Path, size: int, sized: bool, may_have_hole: bool) -> None:
    end_s, edges = 0.0, array("q")
    with media.opened(path) as container:
        stated_s = (container.duration or 0) / 1e6
        for packet in media.packets(container):
            if packet.pts is not None and packet.time_base:
                end_s = max(end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.pos is not None:
                edges.extend((packet.pos, packet.pos + packet.size))
    starts, ends = np.sort(np.reshape(edges, (-1, 2)), axis=0).T
    much = max(size / 10, 2048)
    if end_s < stated_s - _SLACK_S and (not sized or size - ends.max(initial=0) > much):
        raise media.unreadable(
            path, f"it is truncated or corrupt: it holds {end_s:.1f} s of a stated {stated_s:.1f}"
        )
    if may_have_hole and (hole := (starts[1:] - ends[:-1]).max(initial=0)) > much:
        raise media.unreadable(path, f"it is corrupt: {hole:,} bytes in a row hold nothing")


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
    if form == "asf":  # its File Properties, which a broadcast leaves unset
        position = read(0, 1 << 16).find(_ASF_FILE_PROPERTIES)
        stated, flags = struct.unpack("<40xQ40xI", read(position, 92))
        return None if position < 0 or flags & 1 else int(stated)
    if form == "mpegts":  # packets of one size, each of which starts with 0x47
        ends = ((188, 188), (188, 192), (204, 204))
        whole = any(read(size - n, 1) + read(size - n - step, 1) == b"GG" for n, step in ends)
        return size if whole else size + 1
    return None
