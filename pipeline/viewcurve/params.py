"""Read sections of params.yaml."""

from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewcurve import settings
from viewcurve.errors import InputError

FILE = Path("params.yaml")


def load(path: Path) -> dict[str, Any]:
    return parse(path.read_bytes(), path)


def parse(content: bytes, path: Path | str) -> dict[str, Any]:
    try:
        values = _parsed(content)
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Mend it here:\n{error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no params. docs/params.md shows its form.")
    return values


@cache
def _parsed(content: bytes) -> Any:
    return YAML(typ="safe").load(content)  # DVC's own parser, so both read 5e-4 as a number


def place(key: str) -> str:
    return f"{FILE}, {key}"


def get(key: str) -> Any:
    """The value at a dotted key, as written."""
    value: Any = load(FILE)
    for part in key.split("."):
        if not isinstance(value, dict) or part not in value:
            raise InputError(f"{place(key)} is missing. Add it; docs/params.md shows its form.")
        value = value[part]
    return value


def flag(key: str) -> bool:
    if not isinstance(value := get(key), bool):
        raise InputError(f"{place(key)} is {value!r}. Write true or false.")
    return value


def section(key: str) -> dict[str, Any]:
    """The named entries at a dotted key."""
    entries = get(key)
    if not isinstance(entries, dict):
        raise InputError(
            f"{place(key)} is {entries!r}. Write `name: value` lines, or {{}} for none."
        )
    if bad := [name for name in entries if not settings.is_name(name)]:
        raise InputError(f"{place(key)}: {bad[0]!r} cannot be a name. {settings.NAME_RULE}")
    return entries


def read(key: str, kind: type[settings.S]) -> settings.S:
    return settings.parse(kind, get(key), place(key))
