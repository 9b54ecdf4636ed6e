"""JSON text as a stream of values, each with its line: one value a line, or the items of one long document."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

from pydantic_core import from_json

from osmlib.errors import InputError
from osmlib.reviews import limits
from osmlib.reviews.formats.table import cut_off, lines_of

# A value's line, its size in characters, and the value, or None if it is malformed.
Value = tuple[int, int, Any]

_CHUNK = 4_000_000
# Comment lines, and the fence around a file that was copied from a page.
_REMARK = r"(?://|#|```).*"
_JSON_START = re.compile(rf"(?:\s|{_REMARK}\n)*+(\{{|\[\s*[\[\]{{])")
_BETWEEN_VALUES = re.compile(rf"(?:[\s,]+|{_REMARK}\n|```)*+")
_NO_VALUE = re.compile(rf"\s*+(?:{_REMARK}\n?)?")
_DECODER = json.JSONDecoder(strict=False)


def is_json(head: str) -> bool:
    return _JSON_START.match(head) is not None


def is_json_lines(head: str) -> bool:
    """Whether most of the first lines look like whole objects. One long line is a document."""
    lines = [line.strip() for line in head.split("\n") if not _NO_VALUE.fullmatch(line)]
    if lines[0] == "{" or lines[0][0] == "[" or (len(lines) == 1 and len(head) > 100_000):
        return False
    return 2 * sum(line[0] == "{" and line.endswith(("}", "},")) for line in lines) >= len(lines)


def line_values(text: TextIO) -> Iterator[Value]:
    for number, line in enumerate(lines_of(text), 1):
        try:
            value = from_json(line, cache_strings="keys")
        except ValueError as error:
            if _NO_VALUE.fullmatch(line):
                continue
            if "recursion limit" in str(error):
                raise _too_deep(number) from None
            value = _leniently(line.strip().removesuffix(","), number)
            if value is None and not line.endswith("\n") and not line.rstrip().endswith("}"):
                raise cut_off(number) from None
        yield number, len(line), value


def _leniently(line: str, number: int) -> Any:
    """Read JSON with raw tabs or half an emoji, or the Python literals of the older Amazon files."""
    try:
        try:
            return _DECODER.decode(line)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):  # An unknown escape such as \/ stays as it is.
                return ast.literal_eval(line)
    except (RecursionError, MemoryError):
        raise _too_deep(number) from None
    except (ValueError, SyntaxError, TypeError) as error:
        if "too many nested" in str(error):
            raise _too_deep(number) from None
        return None


def document_values(text: TextIO) -> Iterator[Value]:
    """The items of top-level lists and any other top-level values, holding only one of them at a time."""
    buffer, position, line, in_list, exhausted = "", 0, 1, False, False
    while True:
        start = _BETWEEN_VALUES.match(buffer, position).end()  # type: ignore[union-attr]
        line, position = line + buffer.count("\n", position, start), start
        if buffer.startswith("]" if in_list else "[", position):
            position, in_list = position + 1, not in_list
            continue
        if exhausted and position == len(buffer):
            if in_list:
                raise cut_off(line)
            return
        try:
            value, end = _DECODER.raw_decode(buffer, position)
        except RecursionError:
            raise _too_deep(line) from None
        except json.JSONDecodeError as error:
            at = line + buffer.count("\n", position, error.pos)
            # An error at the buffer's end, or an open string, only means that the value goes on.
            if len(buffer) - error.pos > 16 and not error.msg.startswith("Unterminated"):
                raise InputError(f"Line {at} is not valid JSON: {error.msg}.") from None
            if exhausted:
                raise cut_off(at) from None
            held = len(buffer) - position
            if held > limits.JSON_VALUE_CHARACTERS:
                advice = "Save the reviews as JSON lines or as a top-level list, which can be of any size."
                raise limits.too_long("JSON value", line, limits.JSON_VALUE_CHARACTERS, advice) from None
            more = text.read(min(max(_CHUNK, 2 * held), limits.JSON_VALUE_CHARACTERS + 1 - held))
            buffer, position, exhausted = buffer[position:] + more, 0, not more
            continue
        except ValueError:
            raise InputError(f"The JSON value at line {line} holds a number with thousands of digits.") from None
        if buffer.count("{", position, end) + buffer.count("[", position, end) > limits.JSON_NESTING:
            _check_depth(value, line)
        yield line, end - position, value
        line, position = line + buffer.count("\n", position, end), end


def _check_depth(value: Any, line: int) -> None:
    level = [value]
    for _ in range(limits.JSON_NESTING):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for family in children for child in family if isinstance(child, dict | list)]
    if level:
        raise _too_deep(line)


def _too_deep(line: int) -> InputError:
    return InputError(f"The JSON at line {line} is nested deeper than the limit of {limits.JSON_NESTING} levels.")
