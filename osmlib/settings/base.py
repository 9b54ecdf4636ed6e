"""What all groups of settings share: strict names, and one plain message for a bad value."""

from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from osmlib.errors import InputError, unknown


class Group(BaseModel):
    """A frozen group of settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Validate what a user typed, or raise an `InputError` that names the parameter."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown("parameter", name, cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            if not problem["loc"]:
                raise InputError(reason) from None
            parameter, *inside = problem["loc"]
            where = f" ({inside[-1]})" if inside and problem["type"] in ("missing", "extra_forbidden") else ""
            raise InputError(f"Parameter {parameter} cannot be {problem['input']!r}: {reason}{where}.") from None

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        fields = type(self).model_fields
        return {name: value for name, value in self if value != fields[name].default}


def from_text(value: Any) -> Any:
    """Read a list or mapping that arrived as text, as it does from papermill and the command line.

    >>> from_text("[0.1, 1]"), from_text("random")
    ([0.1, 1], 'random')
    """
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return yaml.safe_load(value)
    except (yaml.YAMLError, ValueError):
        return value  # Validation then refuses it under the parameter's name.
