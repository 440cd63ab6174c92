"""What the catalog records of a media file."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from viewcurve.media import clock, container, isolation

REVISION = 2  # raise it when the clock or its checks change, since the answers are remembered


def facts(path: Path) -> Any:
    *_, found = isolation.each(_facts, path)
    return found


def _facts(path: Path) -> Iterator[dict[str, Any] | None]:
    digest, size = hashlib.sha256(), 0
    with path.open("rb") as file:
        if not file.peek(1):
            raise container.unreadable(path, "it is empty")
        video = clock.read(path)
        while block := file.read(4 << 20):
            digest.update(block)
            size += len(block)
            yield None  # a sign of life
    yield {
        "sha256": digest.hexdigest(),
        "size": size,
        "duration_s": video.length_s,
        "rows": video.rows,
        "has_sound": video.has_sound,
    }
