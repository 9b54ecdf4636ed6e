"""Telling a file's format from its first bytes, since names mislead, and saying why a file cannot be opened."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import chardet
import pyarrow as pa

from osmlib.errors import InputError
from osmlib.reviews import limits
from osmlib.reviews.formats.delimited import delimited_table
from osmlib.reviews.formats.json_records import json_table
from osmlib.reviews.formats.json_values import is_json
from osmlib.reviews.formats.table import Table
from osmlib.reviews.formats.typed import parquet_table
from osmlib.reviews.formats.workbook import workbook_table
from osmlib.settings.reading import ReadSettings

_HEAD_BYTES = 2_000_000
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ARCHIVE = re.compile("tar|zip|xz|7z|rar|zstd")
_UNPACK = "This is an archive. Unpack it and give the review file inside."
_AGAIN = "Download or export it again."


@contextmanager
def open_table(path: Path, settings: ReadSettings) -> Iterator[Table]:
    """Open a review file, gzipped or not. Faults of the file, now or while it is read, become an `InputError`."""
    try:
        with path.open("rb") as raw:
            packed = raw.peek(2).startswith(b"\x1f\x8b")
            with cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw as file:
                yield _table(file, settings)
    except EOFError:
        raise InputError(f"The gzip file is cut off before its end. {_AGAIN}") from None
    except (gzip.BadGzipFile, zlib.error):
        raise InputError(f"The gzip file is damaged. {_AGAIN}") from None
    except zipfile.BadZipFile:
        raise InputError(f"The workbook or zip archive is cut off or damaged. {_AGAIN}") from None
    except UnicodeError:
        raise InputError(
            "The text is not all in one encoding. Set encoding, such as cp1252, or save as UTF-8."
        ) from None
    except (OSError, pa.ArrowException) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"The file cannot be read: {reason}.") from None
        raise InputError(f"The Parquet file is cut off or damaged. {_AGAIN}") from None


def _table(file: IO[bytes], settings: ReadSettings) -> Table:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(b"PAR1"):
        return parquet_table(file)
    if head.startswith(b"PK\x03\x04"):
        _check_workbook(zipfile.ZipFile(file))
        file.seek(0)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # The second is the older .xls.
        return workbook_table(file.read(limits.WORKBOOK_BYTES), settings)
    found = chardet.detect(head, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS, prefer_superset=False)
    if not found["encoding"]:
        archive = _ARCHIVE.search(found["mime_type"] or "")
        raise InputError(_UNPACK if archive else "This is a binary file, not CSV, JSON, Parquet or Excel.")
    # ASCII so far says nothing about the rest of the file.
    encoding = settings.encoding or found["encoding"].replace("ascii", "utf-8")
    text = io.TextIOWrapper(file, encoding)
    start = text.read(_HEAD_BYTES // 4) + text.readline(_HEAD_BYTES)
    text.seek(0)
    if not start.strip():
        raise InputError("The file is empty.")
    if re.match(r"\s*<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise InputError(f"This is a web page or XML, not a table of reviews. {_AGAIN}")
    if start.startswith("version https://git-lfs"):
        raise InputError("This is a Git LFS pointer, not the data. Run `git lfs pull` where it came from.")
    if is_json(start):
        return json_table(text, start, settings)
    return delimited_table(text, start, encoding.upper().removesuffix("-SIG"), settings)


def _check_workbook(archive: zipfile.ZipFile) -> None:
    if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
        raise InputError(_UNPACK)
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InputError(f"The workbook unpacks to more than the limit of {limits.WORKBOOK_BYTES:,} bytes. Use CSV.")
