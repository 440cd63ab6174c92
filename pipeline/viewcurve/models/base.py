"""What a model kind is. Its fields are the params that a run of that kind takes."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, get_args

import numpy as np

from viewcurve.audience.kinds import Kind
from viewcurve.episodes import Episode, Inputs
from viewcurve.errors import InputError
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
    per_video: bool  # whether only differences within a video count
    metrics: Metrics
    kind: Kind
    features: Sequence[str]  # the names of the episodes' tracks

    def folds(self, count: int, seed: int = 0) -> Array:
        """The fold of each training video. A group stays whole, so there may be fewer folds."""
        units = [f"group {e.group}" if e.group else f"video {e.id}" for e in self.train]
        names, unit_of = np.unique(units, return_inverse=True)
        if len(names) < 2:
            raise InputError(
                "A model tunes itself on two training videos or groups at least. Label more videos."
            )
        return np.asarray(np.random.default_rng(seed).permutation(len(names))[unit_of] % count)


@dataclass(frozen=True)
class Fitted:
    arrays: Arrays
    notes: dict[str, Any] = field(default_factory=dict)  # for people: what training chose and saw


class Model(Settings):
    kind: ClassVar[str]
    tasks: ClassVar[tuple[Kind, ...]] = get_args(Kind)
    min_features: ClassVar[int] = 1  # 0 for a model that takes none
    only_features: ClassVar[tuple[str, ...]] = ()  # for a model that takes just these
    stops_early: ClassVar[bool] = False  # whether it needs validation videos

    def check_task(self, task: Kind) -> None:
        if task not in self.tasks:
            raise InputError(
                f"{self.kind} is a model for {' and '.join(self.tasks)} tasks, but these labels "
                f"make a {task} task. Choose another model, such as linear."
            )

    @abstractmethod
    def fit(self, lesson: Lesson) -> Fitted: ...

    @abstractmethod
    def predictor(self, arrays: Arrays) -> Predictor: ...

    def members(self, arrays: Arrays, features: Sequence[str]) -> dict[str, Predictor]:
        """Models within this one, whose figures are shown beside its own."""
        return {}
