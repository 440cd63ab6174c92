"""What an extractor is: its settings, plus one method.

The fields are both its section of params.yaml and part of its key in the store. It never opens a
video or touches the store. Batch size and device are not fields.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from viewcurve.settings import Settings

Precision = Literal["fast", "exact"]
Rows = NDArray[np.float32]  # (seconds, width)


class Extractor(Settings):
    name: ClassVar[str]
    needs: ClassVar[Literal["pictures", "sound"]]
    revision: ClassVar[int]  # raise it when the numbers change, by way of decoding too

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def extract(self, seconds: Iterator[Any], precision: Precision) -> Iterator[Rows]:
        """One row for each second of `media.pictures` or `media.sound`, a few at a time."""

    def recipe(self, precision: Precision) -> dict[str, Any]:
        """All that decides the numbers, apart from the video."""
        return {"name": self.name, "revision": self.revision, "settings": self.model_dump()}

    def prepare(self, precision: Precision) -> str:
        """Load what `extract` needs, or fail now. Returns the arithmetic that it will use."""
        return "float32"
