"""Remember what was learnt from a file until it changes, so that an archive is read only once."""

import json
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from viewcurve import files, machine

_lock = threading.Lock()


def of(path: Path, question: str, answer: Callable[[Path], Any]) -> Any:
    """`answer(path)`, which is JSON. A memo that cannot be read or written costs only time."""
    key, state = json.dumps([question, str(path.resolve())]), _state(path)
    with _lock, suppress(sqlite3.Error, OSError):
        query = "select answer from memo where key = ? and state = ?"
        if row := _database(machine.cache_folder()).execute(query, (key, state)).fetchone():
            return json.loads(row[0])
    found = answer(path)
    with _lock, suppress(sqlite3.Error, OSError):
        values = key, state, json.dumps(found)
        _database(machine.cache_folder()).execute("replace into memo values (?, ?, ?)", values)
    return found


def digest(path: Path, algorithm: str = "sha256") -> str:
    return str(of(path, algorithm, lambda file: files.digest_file(file, algorithm)))


def _state(path: Path) -> str:
    """ctime too, since copying and editing tools often keep a file's mtime."""
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def _database(folder: Path) -> sqlite3.Connection:
    folder.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(
        folder / "files.sqlite", isolation_level=None, check_same_thread=False
    )
    database.execute("pragma synchronous = off")
    database.execute("create table if not exists memo (key primary key, state, answer)")
    return database
