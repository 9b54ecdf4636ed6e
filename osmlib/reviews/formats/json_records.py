"""Finding the reviews inside JSON values, and their fields inside each review."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

import polars as pl

from osmlib.errors import InputError
from osmlib.reviews.columns import Layout, roles_named
from osmlib.reviews.formats.json_values import Value, document_values, is_json_lines, line_values
from osmlib.reviews.formats.table import BATCH_CHARACTERS, SAMPLE_ROWS, Row, Table, batched, distinct_names, frame_of
from osmlib.settings.reading import ReadSettings

Keys = tuple[Any, ...]
_EACH = object()  # The step of a path that leads to every item of a list.
_SAMPLE_FIELDS = 2_000


class _AllKeysBut(frozenset):
    """The step of a path that leads to every value of an object, except under these keys."""


def json_table(text: TextIO, head: str, settings: ReadSettings) -> Table:
    """Open JSON or JSON lines whose first characters are `head`."""
    by_line = is_json_lines(head)
    values = line_values(text) if by_line else document_values(text)
    first = _first(values)
    if len(first) == 1 and (rows := _table_rows(first[0][2])) is not None:
        first = [(first[0][0], first[0][1], rows)]
    _, path = _path_to_reviews([value for _, _, value in first], settings)
    # A lone value that wraps all reviews has no lines to tell them apart, and nor has a list on one line.
    counted = len({line for line, _, _ in first}) == 1 and bool(path or len(first) > 1)
    values = _unwrapped(chain(first, values), path, counted) if path or counted else chain(first, values)
    first = _first(values)
    records = [record for _, _, record in first if isinstance(record, dict)]
    if not records:
        raise InputError("The JSON holds no reviews. Each must be an object with a date, a rating and a text.")
    paths = _fields(records)
    fields = dict(zip(distinct_names(".".join(map(str, keys)) for keys in paths), paths, strict=True))
    sample = frame_of(list(fields), [[_cell(record, keys) for keys in paths] for record in records])

    def batches(layout: Layout) -> Iterator[pl.DataFrame]:
        return batched(layout.columns, _rows(chain(first, values), [fields[name] for name in layout.columns]))

    kind = "JSON, with reviews counted in place of lines" if counted else "JSON lines" if by_line else "JSON"
    return Table(kind, sample, batches)


def _first(values: Iterator[Value]) -> list[Value]:
    first, characters = [], 0
    for value in islice(values, SAMPLE_ROWS):
        first.append(value)
        characters += value[1]
        if characters > BATCH_CHARACTERS and len(first) > 1:
            break
    return first


def _table_rows(value: Any) -> list[Any] | None:
    """The rows of a table that pandas or R saved as one object: split, by column, or keyed by row."""
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else None for row in value["data"]]
    parts = list(value.values())
    if len(parts) >= 3 and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        is_flat = any(part and not isinstance(part[0], dict) for part in parts)
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)] if is_flat else None
    if all(isinstance(part, dict) for part in parts):
        if parts[0] and all(str(key).isdigit() for key in parts[0]):
            return [{name: column.get(key) for name, column in value.items()} for key in parts[0]]
        if len(parts) > 1 and len(parts[0].keys() & parts[1].keys()) >= 3:
            return parts
    return _table_rows(parts[0]) if len(parts) == 1 else None


def _path_to_reviews(nodes: list[Any], settings: ReadSettings) -> tuple[int, Keys]:
    """The roles named at the best place for reviews, and the path there. A shop's reviews beat the shop itself."""
    objects = [node for node in nodes if isinstance(node, dict)]
    lists = [node for node in nodes if isinstance(node, list)]
    if len(lists) > len(objects):
        roles, path = _path_to_reviews(list(islice(chain.from_iterable(lists), SAMPLE_ROWS)), settings)
        return roles, (_EACH, *path)
    best: tuple[int, Keys] = roles_named((".".join(map(str, keys)) for keys in _fields(objects)), settings), ()
    inner: dict[Any, list[Any]] = {}
    for key, value in chain.from_iterable(node.items() for node in objects):
        if isinstance(value, dict | list):
            inner.setdefault(key, []).append(value)
    below = {key: _path_to_reviews(values, settings) for key, values in inner.items()}
    for key, (roles, path) in below.items():
        if _EACH in path and (roles > best[0] or (roles == best[0] and not best[1] and _is_wrapper(key, roles, nodes))):
            best = roles, (key, *path)
    if not best[1]:
        return best
    # Reviews can be filed under several keys, such as one a product. Where some keys say so, only those count.
    alike = [key for key, found in below.items() if found == below[best[1][0]]]
    alike = [key for key in alike if "review" in str(key).lower()] or alike
    step = _AllKeysBut(below.keys() - alike) if len(alike) > 1 else alike[0]
    return best[0], (step, *best[1][1:])


def _is_wrapper(key: Any, roles: int, nodes: list[Any]) -> bool:
    return "review" in str(key).lower() or (len(nodes) == 1 and roles < 3)


def _unwrapped(values: Iterator[Value], path: Keys, counted: bool) -> Iterator[Value]:
    count = 0
    for line, size, value in values:
        nodes = [value]
        for step in path if value is not None else ():
            if step is _EACH:
                nodes = [item for node in nodes if isinstance(node, list) for item in node]
            elif isinstance(step, _AllKeysBut):
                nodes = [node[key] for node in nodes if isinstance(node, dict) for key in node if key not in step]
            else:
                nodes = [node.get(step) for node in nodes if isinstance(node, dict)]
        for node in nodes:
            count += 1
            yield count if counted else line, size // len(nodes), node


def _fields(records: list[dict[Any, Any]]) -> list[Keys]:
    """The paths to the fields that any of the records has, in nested objects too."""

    def leaves(record: dict[Any, Any], above: Keys) -> Iterator[Keys]:
        for key, value in record.items():
            if isinstance(value, dict):
                yield from leaves(value, (*above, key))
            elif not (isinstance(value, list) and value and isinstance(value[0], dict)):
                yield (*above, key)

    paths = dict.fromkeys(keys for record in records for keys in leaves(record, ()))
    return sorted(paths, key=len)[:_SAMPLE_FIELDS]


def _rows(values: Iterator[Value], paths: list[Keys]) -> Iterator[Row]:
    for line, size, record in values:
        if isinstance(record, dict):
            # Most fields are strings at the top level, and a call for each would show in the reading time.
            yield line, size, [top if type(top := record.get(k[0])) is str else _cell(top, k[1:]) for k in paths]
        else:
            yield line, size, None


def _cell(value: Any, keys: Keys) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str):
        return value
    if isinstance(value, list):  # R wraps single values in lists, and scrapers keep paragraphs in them.
        return "\n".join(filter(None, (_cell(item, ()) for item in value)))
    return str(value) if isinstance(value, int | float) and value == value else None
