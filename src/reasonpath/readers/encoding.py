"""Bytes to text, where the encoding can be told."""

import codecs
import re
from pathlib import Path

from reasonpath.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# What other code pages look like when they are read as Western European.
_NOT_WESTERN = re.compile(r"[\xa1-\xff]{4}|[a-z][ŽŠŸƒˆ‡†‰‚„‹›¹³¿¾¼±¤¥][a-z]")
_FIX = "Save it as UTF-8, or name its encoding, as in {file: ..., encoding: cp1251}."


def decode(path: Path, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The file's text, and a note where the encoding was a guess."""
    known = encoding or _evident_encoding(data)
    try:
        text, notes = data.decode(known or "utf-8"), []
    except LookupError:
        raise InputError(f"{path}: '{encoding}' is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        western = None if known else _as_western(data)
        if western is None:
            raise InputError(f"{path}, line {line}: not {known or 'UTF-8'} text. {_FIX}") from None
        text = western
        notes = [f"{path} is not UTF-8 and was read as Windows-1252. If accents look wrong: {_FIX}"]
    if text.count("\0") > len(text) / 100:
        raise InputError(f"{path} is not a table. Use CSV, TSV, xlsx, SPSS, Stata or Parquet.")
    return text.lstrip("\ufeff").replace("\0", ""), notes


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    start = data[:400]
    for zeros, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2:
            return encoding
    return None


def _as_western(data: bytes) -> str | None:
    if _UTF8_LETTER.search(data):
        return None
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return None
    return None if _NOT_WESTERN.search(text) else text
