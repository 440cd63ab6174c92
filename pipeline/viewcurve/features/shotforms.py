"""In a project, a feature that a shot task takes has a form of its own, divided at the cuts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from viewcurve.features.registry import Feature
from viewcurve.store.index import for_task


def added(features: Sequence[Feature], tasks: Mapping[str, Any]) -> list[Feature]:
    """`tasks` has each shot task's `cuts`, its `features`, and those that it takes `alone`."""
    forms = []
    for feature in features:
        taking = {t: of for t, of in tasks.items() if feature.name in of["features"]}
        if not feature.takes_cuts or not any(feature.name in of["alone"] for of in taking.values()):
            forms.append(feature)
        for task, of in taking.items() if feature.takes_cuts else ():
            forms.append(replace(feature, name=for_task(feature.name, task), cuts=of["cuts"]))
    return forms
