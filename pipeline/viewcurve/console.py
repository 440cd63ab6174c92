"""Notes and progress bars. They go to standard error, so results can be piped."""

import sys
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress(description: str, total: int, unit: str) -> Any:
    """A bar with a time estimate. Short work shows none, and a log gets a line every 30 s."""
    interactive = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        delay=1 if interactive else 5,
        mininterval=0.2 if interactive else 30,
        maxinterval=60,
        smoothing=0.05,
        dynamic_ncols=True,
    )
