"""Reading files of any kind as text, to search them."""

import gzip
import html
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

MAX_FILES = 20_000
MAX_FILE_BYTES = 200_000_000
MAX_BYTES = 2_000_000_000
_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp"}
_PROGRAMS = {".py", ".pyc", ".so", ".safetensors", ".gguf"}
_HIDDEN_OUTPUTS = {".staging", ".ipynb_checkpoints", ".viz"}
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_NESTING = 3
_PIECE_BYTES, _OVERLAP_BYTES = 16_000_000, 1000
_PARQUET, _PACKED, _UTF_16 = b"PAR1", (b"PK\x03\x04", b"\x1f\x8b"), (b"\xff\xfe", b"\xfe\xff")


@dataclass
class Listing:
    """The files under some folders, as far as a search can go in a few minutes."""

    files: dict[Path, None] = field(default_factory=dict)
    passed_over: list[Path] = field(default_factory=list)

    def add(self, root: Path) -> None:
        size = 0
        for count, path in enumerate(files_under(root)):
            if count >= MAX_FILES or size > MAX_BYTES:
                self.passed_over.append(root)
                return
            if (own := path.stat().st_size) > MAX_FILE_BYTES:
                self.passed_over.append(path)
            else:
                self.files[path] = None
                size += own


def files_under(root: Path) -> Iterator[Path]:
    """Leaves out pictures, programs, virtual environments and tools' hidden folders."""
    for folder, inner, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names
        inner[:] = [] if is_environment else sorted(filter(_may_hold_data, inner))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (p for p in paths if p.suffix not in _PICTURES | _PROGRAMS and p.is_file())


def _may_hold_data(folder: str) -> bool:
    return folder in _HIDDEN_OUTPUTS or not folder.startswith((".", "__pycache__", "node_modules"))


def texts_in(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        piece = file.read(_PIECE_BYTES)
        if piece.startswith((_PARQUET, *_PACKED, *_UTF_16)):
            yield from _texts(piece + file.read(), _NESTING)
            return
        while piece:
            yield from _decoded(piece)
            more = file.read(_PIECE_BYTES)
            piece = more and piece[-_OVERLAP_BYTES:] + more


def _texts(data: bytes, depth: int) -> Iterator[str]:
    try:
        if data.startswith(_PARQUET):
            yield from _columns(data)
        elif depth and data.startswith(_PACKED):
            for member in _members(data):
                yield from _texts(member, depth - 1)
        else:
            yield from _decoded(data)
    except (pa.ArrowException, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError):
        yield from _decoded(data)  # half-written or encrypted


def _members(data: bytes) -> Iterator[bytes]:
    if not data.startswith(b"PK"):
        yield gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES)
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if Path(name).suffix not in _PICTURES:
                yield archive.open(name).read(MAX_FILE_BYTES)


def _columns(data: bytes) -> Iterator[str]:
    for column in pq.read_table(io.BytesIO(data)).columns:
        if "string" in str(column.type):
            yield from _unescaped("\n".join(map(str, column.to_pylist())))


def _decoded(data: bytes) -> Iterator[str]:
    if data.startswith(_UTF_16):
        encodings = ["utf-16"]
    else:
        encodings = ["utf-8"] if data.isascii() else ["utf-8", "cp1252"]
    for encoding in encodings:
        yield from _unescaped(data.decode(encoding, errors="replace"))


def _unescaped(text: str) -> Iterator[str]:
    """As it stands, and without the escapes of HTML, XML and JSON."""
    yield text
    bare = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    if (bare := html.unescape(bare)) != text:
        yield bare
