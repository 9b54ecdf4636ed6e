"""From parameters, any of which may be a list, to the settings of every run."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from osmlib.errors import InputError, unknown
from osmlib.runs.study import Study
from osmlib.settings.parts import is_own
from osmlib.settings.preparing import listed
from osmlib.settings.runs import RunSettings, is_week

MOST_RUNS = 20_000
PLURALS = {
    "learners": "learner",
    "strategies": "strategy",
    "availabilities": "availability",
    "variants": "variant",
    "sizes": "size",
    "triggers": "trigger",
    "seeds": "seed",
}


def values_of(name: str, value: Any) -> list:
    """The values that a parameter stands for. `seeds` may be a count, and a list of weeks is one trigger."""
    if isinstance(value, range) and len(value) > MOST_RUNS:
        raise _too_large(len(value))
    if name == "seeds" and str(value).isdecimal():
        return values_of(name, range(int(value)))
    if name == "seeds" and isinstance(value, int | float):
        raise InputError(f"Parameter seeds cannot be {value!r}: give a count, or a list of seeds.")
    values = listed(value)
    if PLURALS.get(name, name) == "trigger" and all(map(is_week, values)):
        return [tuple(values)]
    if not values:
        raise InputError(f"Parameter {name} is empty.")
    return values


def expand(study: Study, parameters: Mapping[str, Any]) -> list[RunSettings]:
    """Every combination of the parameters, each once. Those not given take the paper's values."""
    fields = study.settings.model_fields
    typed_as: dict[str, str] = {}
    axes = {name: list(values) for name, values in study.grid.items()}
    for typed, value in parameters.items():
        name = PLURALS.get(typed, typed)
        if name not in fields:
            raise unknown("parameter", typed, [*fields, *(plural for plural in PLURALS if PLURALS[plural] in fields)])
        if value is None:
            continue
        if name in typed_as:
            raise InputError(f"Give either {typed_as[name]} or {typed}, not both.")
        typed_as[name], axes[name] = typed, values_of(typed, value)
    if (size := prod(map(len, axes.values()))) > MOST_RUNS:
        raise _too_large(size)

    try:
        runs = [study.settings.checked(**dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
    except InputError as error:
        message = str(error)
        for name, typed in typed_as.items():
            message = message.replace(f"Parameter {name} ", f"Parameter {typed} ")
        raise InputError(message) from None
    return distinct(runs)


def _too_large(size: int) -> InputError:
    return InputError(f"The grid has {size:,} runs, and the limit is {MOST_RUNS:,}. Run it in parts.")


def distinct(runs: Sequence[RunSettings]) -> list[RunSettings]:
    return list({(type(run), identity(run)): run for run in runs}.values())


def identity(run: RunSettings) -> str:
    """The settings that differ from the defaults, as text. A later release's new setting leaves it unchanged."""
    return json.dumps(run.changed(), sort_keys=True, default=lambda v: v.isoformat() if is_week(v) else id(v))


def has_own_part(run: RunSettings) -> bool:
    return any(is_own(value) for _, value in run)


def names_in_tables(values: Sequence[Any]) -> list[Any]:
    """What a table shows for each value of a setting. Different objects get different names."""
    owners: dict[str, list[int]] = {}

    def name(value: Any) -> Any:
        if isinstance(value, tuple):
            return ", ".join(map(str, value)) or "never"
        if isinstance(value, str) or not is_own(value):
            return value
        plain = getattr(value, "__name__", type(value).__name__)
        namesakes = owners.setdefault(plain, [])
        if id(value) not in namesakes:
            namesakes.append(id(value))
        return plain if namesakes[0] == id(value) else f"{plain} ({namesakes.index(id(value)) + 1})"

    names = [name(value) for value in values]
    # Parquet cannot store a column such as [5, "all"].
    return list(map(str, names)) if len({isinstance(each, str) for each in names}) > 1 else names
