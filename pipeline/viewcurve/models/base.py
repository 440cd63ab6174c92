"""What a model kind is. Its fields are the params that a run of that kind takes."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from viewcurve.episodes import Episode, Inputs
from viewcurve.evaluation.metrics import Metrics
from viewcurve.settings import Settings
from viewcurve.spans import Array

Arrays = dict[str, Array]
Predictor = Callable[[Inputs], Array]  # a score for each step


@dataclass(frozen=True)
class Lesson:
    """All that a model may learn from. Test videos are not in it."""

    train: Sequence[Episode]
    val: Sequence[Episode]
    per_video: bool  # whether each video's targets are standardised by themselves
    metrics: Metrics


@dataclass(frozen=True)
class Fitted:
    arrays: Arrays
    notes: dict[str, Any] = field(default_factory=dict)  # for people: what training chose and saw


class Model(Settings):
    kind: ClassVar[str]
    min_features: ClassVar[int] = 1  # 0 for a model that takes none
    stops_early: ClassVar[bool] = False  # whether it needs validation videos

    @abstractmethod
    def fit(self, lesson: Lesson) -> Fitted: ...

    @abstractmethod
    def predictor(self, arrays: Arrays) -> Predictor: ...
