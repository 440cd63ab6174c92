"""Where in a data folder the audience files are."""

import re
from collections.abc import Sequence
from pathlib import Path

from viewcurve.audience.exports import INFO
from viewcurve.errors import InputError
from viewcurve.sources import Source
from viewcurve.tables import reader

AUDIENCE = "audience"


def table(folder: Path, stem: str) -> Path | None:
    """labels.csv or videos.csv, in whichever form it was saved."""
    found = [p for p in sorted(folder.glob(f"{stem}.*")) if name(p, folder) == stem]
    found = [path for path in found if reader.suffix(path) in reader.SUFFIXES]
    if len(found) > 1:
        raise InputError(f"There are both {found[0]} and {found[1]}. Keep one in that folder.")
    return found[0] if found else None


def name(path: Path, below: Path) -> str:
    """The file's path without its extension, which may be a video's id."""
    text = path.relative_to(below).as_posix()
    text = text[:-3] if text.lower().endswith(".gz") else text
    return text[: -len(INFO)] if text.lower().endswith(INFO) else text.rpartition(".")[0] or text


def is_captions(path: Path) -> bool:
    """MediaEval calls them dev-set_video-captions.txt."""
    return path.suffix.lower() in (".txt", ".tsv") and path.stem.lower().endswith("captions")


def audience_files(folder: Path) -> dict[Path, str]:
    """Each with its name. Notes, and what systems and spreadsheets leave behind, are none."""
    root = folder / AUDIENCE
    return {
        path: name(path, root)
        for path in sorted(root.rglob("*"))
        if path.is_file()
        and not re.fullmatch(r"(?i).*\.md|readme.*|thumbs\.db|desktop\.ini", path.name)
        and not any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)
    }


def info_files(sources: Sequence[Source]) -> dict[Path, str]:
    """What yt-dlp left beside the videos, each with its video's id."""
    beside = {Path(s.media.path).with_suffix(INFO): s.id for s in sources if s.media}
    return {path: id for path, id in beside.items() if path.is_file()}
