"""Find videos and precomputed features, give them ids, and probe them."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from viewcurve import errors, files, memo, parallel
from viewcurve.errors import BadVideoError, InputError
from viewcurve.features import imported
from viewcurve.media import container, isolation, probe
from viewcurve.sources import Media, Precomputed, Source

NO_VIDEOS = ".viewcurve"  # marks a folder of previews and thumbnails
_NPZ = ".npz"


def of_data_folder(folder: Path) -> list[Source]:
    media = _by_id(_below(folder / "videos", container.SUFFIXES))
    precomputed = _by_id(_below(folder / "features", {_NPZ}))
    if not media and not precomputed:
        raise InputError(
            f"{folder} holds no videos. Put them in {folder / 'videos'}, "
            f"or precomputed .npz files in {folder / 'features'}."
        )
    return _probe(media, precomputed)


def digests_of_tables(folder: Path) -> dict[str, str]:
    """Of every file that labels may come from."""
    found = [
        *folder.glob("*"),
        *(folder / "audience").rglob("*"),
        *(folder / "videos").rglob("*.json"),
    ]
    tables = [
        p for p in sorted(found) if p.suffix.lower() not in container.SUFFIXES and p.is_file()
    ]
    return {path.relative_to(folder).as_posix(): memo.digest(path) for path in tables}


def refuse_linked_folders(folder: Path) -> None:
    """DVC does not look into a linked folder, so it would miss a new or changed file there."""
    for parent, folders, _ in os.walk(folder):
        if link := next((p for name in folders if (p := Path(parent, name)).is_symlink()), None):
            raise InputError(
                f"{link} is a link to a folder, in which DVC would see no changes. Link the files "
                "instead (cp -rs /full/path/. NEW_FOLDER), or set data_dir to where they are."
            )


def of_paths(paths: Iterable[Path]) -> list[Source]:
    """Files, whose ids are their names, and folders, whose ids are the paths below them."""
    found: list[tuple[str, Path]] = []
    for path in paths:
        if path.is_file():
            found.append((path.stem, path))
        elif not path.is_dir():
            raise InputError(f"{path}: there is no such file or folder. Check the path.")
        elif inside := list(_below(path, container.SUFFIXES | {_NPZ})):
            found += inside
        else:
            raise InputError(f"{path} holds no videos. Name a folder that does, or a file.")
    media = _by_id(pair for pair in found if pair[1].suffix.lower() != _NPZ)
    return _probe(media, _by_id(pair for pair in found if pair[1].suffix.lower() == _NPZ))


def _below(folder: Path, suffixes: Collection[str]) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        if NO_VIDEOS in names:
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        moving = {
            p.stem for p in paths if p.suffix.lower() in container.SUFFIXES - container.STILLS
        }
        for path in paths:
            thumbnail = path.suffix.lower() in container.STILLS and path.stem in moving
            if path.suffix.lower() in suffixes and not thumbnail:  # as yt-dlp leaves them
                yield path.relative_to(folder).with_suffix("").as_posix(), path


def _by_id(found: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for name, path in found:
        id = unicodedata.normalize("NFC", name)  # macOS spells accents in file names its own way
        if paths.setdefault(id, path) != path and paths[id].resolve() != path.resolve():
            errors.report(
                InputError(f"{paths[id]} and {path} both have the id '{id}'. Rename one.")
            )
    return paths


def _probe(media: Mapping[str, Path], precomputed: Mapping[str, Path]) -> list[Source]:
    """A bad video is noted in its source, so that work on the others can go on."""

    def source(id: str) -> Source | InputError:
        try:
            return Source(
                id,
                _media(media[id]) if id in media else None,
                _precomputed(precomputed[id]) if id in precomputed else None,
            )
        except BadVideoError as error:
            return Source(id, problem=str(error))
        except InputError as error:
            return error

    with isolation.interruptible():
        probed = parallel.each(source, sorted({*media, *precomputed}), "probe")
    for error in probed.values():
        if isinstance(error, InputError):
            errors.report(error)
    return [found if isinstance(found, Source) else Source(id) for id, found in probed.items()]


def _media(path: Path) -> Media:
    try:
        return Media(path.as_posix(), **memo.of(path, f"media {probe.REVISION}", probe.facts))
    except OSError as error:
        if str(error.filename) != str(path):
            raise
        raise container.unreadable(path, f"it cannot be read ({error.strerror})") from None


def _precomputed(path: Path) -> Precomputed:
    return Precomputed(path.as_posix(), **memo.of(path, "npz", _npz_facts))


def _npz_facts(path: Path) -> dict[str, Any]:
    spans = imported.stated_spans(path)
    times = [spans.start_s.tolist(), spans.end_s.tolist()] if spans else None
    return {"sha256": files.digest_file(path), "names": imported.names(path), "times": times}
