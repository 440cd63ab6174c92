"""What a log calls its columns and its events."""

import re
from enum import IntEnum
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from viewcurve.settings import Settings
from viewcurve.tables.reader import column_name


class Event(IntEnum):
    """Events at one instant are taken in this order, which is that of a drag on the seek bar."""

    PAUSE = 0
    SEEK = 1
    PLAY = 2
    EXIT = 3
    COMMENT = 4
    LIKE = 5
    IGNORE = 6


class Columns(Settings):
    viewer: str = "viewer"
    video: str = "video"
    time: str = "time"
    event: str = "event"
    position: str = "position"
    from_position: str = "from_position"


class Names(Settings):
    """Further names for each event. Its own name always works."""

    play: list[str] = Field(default_factory=list)
    pause: list[str] = Field(default_factory=list)
    seek: list[str] = Field(default_factory=list)
    exit: list[str] = Field(default_factory=list)
    comment: list[str] = Field(default_factory=list)
    like: list[str] = Field(default_factory=list)
    ignore: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        names = [name.lower() for _, given in self for name in given]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"'{twice}' is listed twice. Give it one meaning.")
        return self


class LogFormat(Settings):
    columns: Columns = Field(default_factory=Columns)
    events: Names = Field(default_factory=Names)

    @property
    def headers(self) -> dict[str, str]:
        """The log's name for each of our columns, as the table reader spells it."""
        return {ours: column_name(theirs) for ours, theirs in self.columns}

    @property
    def known(self) -> str:
        return "|".join(map(re.escape, self.headers.values()))

    @property
    def meanings(self) -> dict[str, Event]:
        given = {name.lower(): Event[ours.upper()] for ours, names in self.events for name in names}
        own = {event.name.lower(): event for event in Event}
        return {self.columns.event.lower(): Event.IGNORE} | own | given  # first, a repeated header

    def describes(self, names: list[str]) -> bool:
        """Whether a table with these columns is meant as a log."""
        return sum(self.headers[ours] in names for ours in ("viewer", "event", "position")) > 1

    def event_column(self, cells: pd.DataFrame) -> str | None:
        """A column that gives a table away as a log whose names we have not been told."""
        playback = {name for name, event in self.meanings.items() if event <= Event.EXIT}
        top = cells.head(1000)
        return next((c for c in top if len(playback.intersection(top[c].str.lower())) > 1), None)
