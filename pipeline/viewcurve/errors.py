"""Mistakes that the user can mend, and how a process reports them."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(Exception):
    """Bad input. The message says where, what, and what to do next."""


class BadVideoError(InputError):
    """One video cannot be used. Work on the others goes on."""


_problems: ContextVar[list[str] | None] = ContextVar("problems", default=None)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Within this, `report` notes a problem and returns, so that one pass finds them all."""
    problems: list[str] = []
    token = _problems.set(problems)
    try:
        yield problems
    finally:
        _problems.reset(token)


def report(error: InputError) -> None:
    """Raise it, unless problems are being collected. The caller then goes on without that input."""
    if (problems := _problems.get()) is None:
        raise error
    if str(error) not in problems:
        problems.append(str(error))


@contextmanager
def carrying_on() -> Iterator[None]:
    """A step that later ones can do without."""
    try:
        yield
    except InputError as error:
        report(error)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists some."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {some(names, most=15)}." if names else ""


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


@contextmanager
def reported() -> Iterator[None]:
    """End the process with one message for a user's mistake. Our own bugs keep their traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
