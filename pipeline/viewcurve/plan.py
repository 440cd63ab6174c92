"""The `runs` and `ensembles` of params.yaml."""

import difflib
from dataclasses import dataclass

from pydantic import Field

from viewcurve import params, settings
from viewcurve.errors import InputError
from viewcurve.models import registry
from viewcurve.models.base import Model
from viewcurve.settings import Settings


class _Entry(Settings):
    task: str
    model: str
    features: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class PlannedRun:
    task: str
    features: list[str]
    model: Model


class PlannedEnsemble(Settings):
    task: str
    members: list[str] = Field(min_length=2)


def run(name: str) -> PlannedRun:
    """An entry's other params are its model's."""
    where, values = params.place(f"runs.{name}"), params.section(f"runs.{name}")
    own = {key: value for key, value in values.items() if key in _Entry.model_fields}
    rest = {key: value for key, value in values.items() if key not in own}
    for key in rest:
        if close := difflib.get_close_matches(key, _Entry.model_fields, cutoff=0.75):
            raise InputError(f"{where}: there is no param '{key}'. Did you mean '{close[0]}'?")
    entry = settings.parse(_Entry, own, where)
    model = registry.named(entry.model, rest, entry.features, where)
    return PlannedRun(entry.task, entry.features, model)


def runs() -> dict[str, PlannedRun]:
    return {name: run(name) for name in params.section("runs")}


def ensemble(name: str) -> PlannedEnsemble:
    return params.read(f"ensembles.{name}", PlannedEnsemble)


def ensembles() -> dict[str, PlannedEnsemble]:
    return {name: ensemble(name) for name in params.section("ensembles")}


def features(name: str) -> list[str]:
    """All that a run or an ensemble takes in."""
    members = [name] if name in params.section("runs") else ensemble(name).members
    return list(dict.fromkeys(feature for member in members for feature in run(member).features))
