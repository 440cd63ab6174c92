"""The base of every section of params.yaml, and how a section is checked."""

import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from viewcurve.errors import InputError, suggest

NAME_RULE = "Names become file and stage names: use letters, digits, _ and -, and no - first."


def is_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name) is not None


class Settings(BaseModel):
    """Immutable, and strict about names, so that a misspelt param never passes for a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                cure = suggest(str(name), cls.model_fields) or "This takes no params: remove it."
                raise ValueError(f"there is no param '{name}'. {cure}")
        return {} if values is None else values


S = TypeVar("S", bound=Settings)


def parse(kind: type[S], values: object, where: str) -> S:
    """Check `values`, which the user wrote at `where`."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = where + "".join(f".{part}" for part in first["loc"])
        if first["type"] == "value_error":
            raise InputError(f"{place}: {first['ctx']['error']}") from None
        if first["type"] == "missing":
            raise InputError(f"{place} is missing. Add it.") from None
        raise InputError(f"{place} is {first['input']!r}. {first['msg']}.") from None
