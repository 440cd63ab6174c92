"""Column names that mean something. In our own tables the column to predict is `target`."""

from collections.abc import Iterable

SPAN = ["video", "start_s", "end_s"]
TARGET = "target"
POSITION, TREND = "position", "trend"  # of a span: where it is, and what that alone predicts
KIND = "kind"  # of the task
FILM = "film"  # what a span is scored within: its video, or for shots that are files, their group
MEMBER = "score:"  # then a name, for the scores of one of the models within a run

# The paper's nine, in the order of its Table 1.
INDICATORS = (
    "exits",
    "fast_forward_starts",
    "fast_forward_ends",
    "rewind_starts",
    "rewind_ends",
    "bullet_screens",
    "bullet_screen_likes",
    "fast_forward_skips",
    "rewind_skips",
)
ENGAGEMENT = "engagement"  # the indicators, as a run's input


def indicators(columns: Iterable[str]) -> list[str]:
    present = set(columns)
    return [name for name in INDICATORS if name in present]


def raters(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name.startswith("rater_")]


def members(columns: Iterable[str]) -> dict[str, str]:
    """Their columns, by name."""
    return {name.removeprefix(MEMBER): name for name in columns if name.startswith(MEMBER)}
