"""Turns the setting that names a part (a strategy, say) into a fresh part."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from inspect import isclass
from pkgutil import resolve_name
from typing import Any

from osmlib.errors import InputError, unknown


def is_own(value: Any) -> bool:
    """Whether a setting is the user's own object, or the `module:attribute` of one."""
    if isinstance(value, str):
        return ":" in value
    return not isinstance(value, int | float | tuple | None)


def fresh(kind: str, value: Any, built_in: Mapping[str, Callable[..., Any]], *arguments: Any) -> Any:
    """A part that no other run shares. Built-in parts are made from `arguments`; a user's is made or copied."""
    if isinstance(value, str) and not is_own(value):
        if value not in built_in:
            raise unknown(kind, value, built_in)
        return built_in[value](*arguments)
    if isinstance(value, str):
        try:
            value = resolve_name(value)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"The {kind} {value!r} cannot be imported: {error}.") from error
    return value() if isclass(value) else deepcopy(value)


def unfit(kind: str, part: Any, needs: str) -> InputError:
    return InputError(f"{part!r} cannot serve as the {kind}, which needs {needs}.")
