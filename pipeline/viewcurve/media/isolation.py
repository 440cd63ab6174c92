"""Read media in child processes, so that a file which hangs or crashes FFmpeg costs only itself.

`multiprocessing` would import the caller's script again in each child, and cannot tell a slow file
from a stuck one. Here a child that has read no packet for a while is ended by its own alarm.
"""

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import av

from viewcurve import machine
from viewcurve.errors import BadVideoError
from viewcurve.media import container

T = TypeVar("T")
_AHEAD = 64  # items that a child may have ready
_idle: list["subprocess.Popen[bytes]"] = []
_busy: set["subprocess.Popen[bytes]"] = set()


def each(function: Callable[..., Iterator[T]], path: Path, *more: Any) -> Generator[T, None, None]:
    """The items of `function(path, *more)`, computed in a child while the caller works."""
    child, patience_s = _child(), machine.patience_s()
    assert child.stdin
    assert child.stdout
    kind = None
    _busy.add(child)
    try:
        try:
            _send(child.stdin, (Path.cwd(), patience_s, function, (path, *more)))
            while (message := pickle.load(child.stdout))[0] == "item":
                yield message[1]
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise _death(path, child.wait(), patience_s) from None
        kind, error = message
        if error:
            raise error
    finally:
        _busy.discard(child)
        if kind == "end":
            _idle.append(child)
        else:
            _end(child)


@contextmanager
def interruptible() -> Iterator[None]:
    """Around waiting for threads that call `each`, so that Ctrl-C need not wait for their files."""
    try:
        yield
    except KeyboardInterrupt:
        for child in list(_busy):
            child.kill()
        raise


def _child() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # The same library as ours, and one core, since there is a child for each.
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(sys.path)}
        | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        process_group=0,  # Ctrl-C is for us to handle
    )


def _death(path: Path, status: int, patience_s: int) -> Exception:
    if status == -signal.SIGALRM:
        reason = f"reading it hung for {patience_s} s (on a slow disk, raise VIEWCURVE_PATIENCE_S)"
        return container.unreadable(path, reason)
    if status in (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE):
        return container.unreadable(path, f"it crashes the decoder ({signal.strsignal(-status)})")
    if status == -signal.SIGKILL:
        return BadVideoError(
            f"{path}: its decoder was killed, perhaps for lack of memory. Run again, with fewer "
            "VIEWCURVE_WORKERS."
        )
    return OSError(f"The process that was reading {path} stopped with status {status}. Run again.")


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(BrokenPipeError), child:  # closes the pipes, and waits
        pass


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """The child's life: it answers requests until its parent is gone."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # or a library's stray print would be taken for an answer
    with suppress(EOFError, BrokenPipeError):
        while True:
            folder, patience_s, function, arguments = pickle.load(sys.stdin.buffer)
            os.chdir(folder)
            ready: queue.Queue[tuple[str, Any]] = queue.Queue(_AHEAD)
            threading.Thread(target=_work, args=(function, arguments, ready), daemon=True).start()
            while (message := _awaited(ready, patience_s))[0] == "item":
                _send(answers, message)
            _send(answers, message)
    os._exit(0)


def _work(function: Any, arguments: Any, ready: "queue.Queue[tuple[str, Any]]") -> None:
    try:
        for item in function(*arguments):
            ready.put(("item", item))
        ready.put(("end", None))
    except av.FFmpegError as error:
        reason = f"FFmpeg cannot convert its pictures or sound ({error.strerror})"
        ready.put(("end", container.unreadable(arguments[0], reason)))
    except Exception as error:
        error.add_note(f"In the decoding process:\n{traceback.format_exc()}")
        ready.put(("end", error))


def _awaited(ready: "queue.Queue[T]", patience_s: int) -> T:
    """The alarm has no handler, so it ends the process even while C code holds the interpreter."""
    seen = None
    try:
        while True:
            if seen != container.packets_read:
                seen = container.packets_read
                signal.alarm(patience_s)
            with suppress(queue.Empty):
                return ready.get(timeout=0.25)
    finally:
        signal.alarm(0)


if __name__ == "__main__":
    _serve()
