"""What an extractor is: its settings, the stream that it needs, and what it makes of that.

The fields are both its section of params.yaml and part of its key in the store. It never opens a
video or touches the store. Batch size and device are not fields.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from viewcurve.media.streams import Stream, Timed
from viewcurve.settings import Settings

Precision = Literal["fast", "exact"]
Rows = NDArray[np.float32]


@dataclass(frozen=True)
class Caption:
    """One item for the whole video: its caption."""


Needs = Stream | Caption


class Network(Protocol):
    @property
    def dtype(self) -> str: ...

    @property
    def batch_size(self) -> int: ...

    def __call__(self, batch: NDArray[Any], /) -> Rows:
        """(batch, width) for a row an input, or (batch, seconds, width) for a row a second."""


class Extractor(Settings):
    name: ClassVar[str]
    revision: ClassVar[int]  # raise it when the numbers change, by way of decoding too

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    @abstractmethod
    def needs(self) -> Needs: ...

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        """What the network takes; or if there is none, the rows.

        This runs in the decoding process, so it imports no Keras. The other extractors' items are
        held while it reads ahead, so it reads no more than a minute or so for each that it yields.
        """
        return items

    def network(self, precision: Precision) -> Network | None:
        """Loaded once, and shared between threads."""
        return None

    def recipe(self, precision: Precision) -> dict[str, Any]:
        """All that decides the numbers, apart from the video."""
        return {"name": self.name, "revision": self.revision, "settings": self.model_dump()}
