"""Typed access to a TOML table, with errors that name the key at fault."""
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, TypeVar, cast

from .errors import LabError, unknown

T = TypeVar("T")


@dataclass(frozen=True)
class Kind(Generic[T]):
    description: str
    accepts: Callable[[Any], bool]


def _list_of(kind: Kind[T], items: str) -> Kind[list[T]]:
    return Kind(f"a list of {items}", lambda value: isinstance(value, list) and all(map(kind.accepts, value)))


def _sweep_of(kind: Kind[T], items: str) -> Kind[list[T]]:
    plain = _list_of(kind, f"one or more different {items}")
    return Kind(plain.description, lambda value: plain.accepts(value) and 0 < len(value) == len(set(value)))


TEXT: Kind[str] = Kind("a string", lambda value: isinstance(value, str) and "\0" not in value)
BOOLEAN: Kind[bool] = Kind("true or false", lambda value: isinstance(value, bool))
COUNT: Kind[int] = Kind("a positive whole number", lambda value: type(value) is int and value > 0)
NUMBER: Kind[float] = Kind("a positive number", lambda value: type(value) in (int, float) and 0 < value < math.inf)
TABLE: Kind[dict[str, Any]] = Kind("a table", lambda value: isinstance(value, dict))
TEXT_TABLE: Kind[dict[str, str]] = Kind(
    "a table of strings", lambda value: isinstance(value, dict) and all(map(TEXT.accepts, value.values())))
TEXTS = _list_of(TEXT, "strings")
TABLES = _list_of(TABLE, "tables")
COUNTS = _sweep_of(COUNT, "positive whole numbers")
NUMBERS = _sweep_of(NUMBER, "positive numbers")


class Table:
    def __init__(self, where: str, values: Any, keys: Collection[str]) -> None:
        self.where = where
        if not TABLE.accepts(values):
            self.fail(f"expected a table, not {values!r}")
        self.values: dict[str, Any] = values
        for key in values:
            if key not in keys:
                self.fail(unknown("key", key, keys))

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fail(self, message: str) -> NoReturn:
        raise LabError(f"{self.where}: {message}")

    def child(self, name: str, values: Any, keys: Collection[str]) -> "Table":
        return Table(f"{self.where}, [{name}]", values, keys)

    def require(self, key: str, kind: Kind[T]) -> T:
        if key not in self:
            self.fail(f"'{key}' is missing")
        if not kind.accepts(self.values[key]):
            self.fail(f"'{key}' must be {kind.description}, not {self.values[key]!r}")
        return cast(T, self.values[key])

    def get(self, key: str, kind: Kind[T], default: Any) -> T:
        return self.require(key, kind) if key in self else cast(T, default)

    def optional(self, key: str, kind: Kind[T]) -> T | None:
        return self.require(key, kind) if key in self else None

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.require(key, TEXT) if default is None else self.get(key, TEXT, default)
        if value not in choices:
            self.fail(unknown(key, value, choices))
        return value

    def at_most_one(self, *keys: str) -> None:
        present = [key for key in keys if key in self]
        if len(present) > 1:
            self.fail(f"'{present[0]}' and '{present[1]}' cannot be used together")

    def refuse(self, key: str, reason: str) -> None:
        if key in self:
            self.fail(f"'{key}' does not apply: {reason}")
