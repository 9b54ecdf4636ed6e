"""The parameters cell of the notebooks, and reading it back."""

import ast
from collections.abc import Mapping
from typing import Any

from osmlib.runs.experiments.beyond import KEPT
from osmlib.runs.grid import PLURALS
from osmlib.settings.everything import Settings, SourceSettings
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.preparing import StreamSettings
from osmlib.settings.runs import AcquisitionSettings, AvailabilitySettings, LabelSettings

GRID = {
    "seeds": "The seeds: a list, or a count. By default all that are recorded, and one on your own reviews.",
    "strategies": "The query strategies. By default the 2018 paper's four.",
    "availabilities": "The oracle's availabilities. By default the 2018 paper's 19, and fewer on the simulator.",
    "variants": "The ways to renew the feature space. By default the 2019 paper's five, and their controls.",
    "sizes": "The sizes of the feature space. By default the 2019 paper's five, and fewer on the simulator.",
}
_PLURAL_OF = {singular: plural for plural, singular in PLURALS.items() if plural in GRID}
_FIELDS = {
    "availability": list(AvailabilitySettings.model_fields),
    "acquisition": [
        name for name in AcquisitionSettings.model_fields if name not in ("learner", *LabelSettings.model_fields)
    ],
}
_FIELDS["beyond"] = [name for names in _FIELDS.values() for name in names if name not in KEPT]


def declared(*studies: str) -> dict[str, tuple[Any, str]]:
    """The default and the meaning of each parameter of a notebook about the given studies."""
    of_runs = [_PLURAL_OF.get(name, name) for study in studies for name in _FIELDS[study]]
    names = [*SourceSettings.model_fields, "start", "end", *(name for name in GRID if name in of_runs), *of_runs]
    names += [*StreamSettings.model_fields, *(ExecutionSettings.model_fields if studies else ())]
    fields = Settings.model_fields
    parameters = {
        name: (None, GRID[name]) if name in GRID else (fields[name].default, fields[name].description or "")
        for name in names
    }
    if "sgd_alpha" in parameters:
        papers = (settings().sgd_alpha for settings in (AvailabilitySettings, AcquisitionSettings))
        parameters["sgd_alpha"] = (
            None,
            "{} By default {} in the 2018 study and {} in 2019.".format(fields["sgd_alpha"].description, *papers),
        )
    return parameters


def parameters_cell(*studies: str) -> str:
    lines = (f"{name} = {default!r}  # {meaning}" for name, (default, meaning) in declared(*studies).items())
    return "\n".join(line.replace("'", '"', 2) if "= '" in line else line for line in lines)


def given_in(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a notebook's user changed, or that papermill injected, misspelt ones included."""
    defaults = declared(*_FIELDS)
    changed = [name for name, (default, _) in defaults.items() if repr(namespace.get(name, default)) != repr(default)]
    cells = [ast.parse(cell) for cell in namespace.get("In", ()) if cell.startswith("# Parameters\n")]
    injected = [
        node.id
        for cell in cells
        for node in ast.walk(cell)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    return {name: namespace[name] for name in (*changed, *injected)}
