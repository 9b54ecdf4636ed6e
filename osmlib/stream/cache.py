"""The disposable cache: where it is, how its entries are named, and files that are whole or absent."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs
import pyarrow as pa
import xxhash

PACKAGE = Path(__file__).parents[1]
SECTIONS = {"streams": "prepared streams", "weeks": "weeks of text and their features", "runs": "finished runs"}
CHECKSUM_BYTES = 8


def home() -> Path:
    return Path(os.environ.get("OSMLIB_HOME") or platformdirs.user_cache_path("osmlib")).expanduser().absolute()


def usage() -> dict[str, tuple[int, int]]:
    """The number of files and of bytes in each section of the cache."""
    sizes = {name: [file.stat().st_size for file in (home() / name).rglob("*") if file.is_file()] for name in SECTIONS}
    return {name: (len(files), sum(files)) for name, files in sizes.items()}


def clear() -> None:
    """Remove the cache's own sections, and nothing else that the folder may hold."""
    for name in SECTIONS:
        if (home() / name).exists():
            shutil.rmtree(home() / name)


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


class Code:
    """Names the code behind a cache entry: some of this package's files, and the libraries that they rest on."""

    def __init__(self, *patterns: str, libraries: tuple[str, ...] = ()) -> None:
        self._patterns = patterns
        self.as_loaded = digest(self._on_disk(), [version(library) for library in libraries])

    def _on_disk(self) -> str:
        return digest([file.read_bytes() for pattern in self._patterns for file in sorted(PACKAGE.glob(pattern))])

    def current(self) -> str:
        """Changes too when a file is edited under a running kernel, which may or may not have reloaded it."""
        return digest(self.as_loaded, self._on_disk())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, arrays: Mapping[str, Any], compress: bool = False) -> None:
    """Store named one-dimensional arrays, followed by a checksum."""
    columns = {name: values if isinstance(values, pa.Array) else pa.array(values) for name, values in arrays.items()}
    row = pa.record_batch({name: pa.LargeListArray.from_arrays([0, len(c)], c) for name, c in columns.items()})
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4" if compress else None, use_threads=False)
    with pa.ipc.new_stream(sink, row.schema, options=options) as writer:
        writer.write_batch(row)
    payload = sink.getvalue()
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(payload)
        file.write(xxhash.xxh3_64_digest(payload))


def _payload(path: Path) -> pa.Buffer | None:
    try:
        with pa.memory_map(str(path)) as file:
            content = file.read_buffer()
    except FileNotFoundError:
        return None
    end = max(0, content.size - CHECKSUM_BYTES)
    return content[:end] if xxhash.xxh3_64_digest(content[:end]) == content[end:].to_pybytes() else None


def is_whole(path: Path) -> bool:
    return _payload(path) is not None


def load(path: Path) -> dict[str, pa.Array] | None:
    """The stored arrays, mapped so that processes share them; None if the file is missing or damaged."""
    payload = _payload(path)
    if payload is None:
        return None
    row = pa.ipc.open_stream(payload, options=pa.ipc.IpcReadOptions(use_threads=False)).read_next_batch()
    return {name: column.values for name, column in zip(row.schema.names, row.columns, strict=True)}
