"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from reasonpath.errors import InputError

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WESTERN = "cp1252"
_SAMPLE_BYTES = 400_000
_FIX = "Save it as UTF-8, or name its encoding, as in {file: ..., encoding: cp1251}."


def decode(path: Path, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The file's text, and a note where the encoding was a guess."""
    used = encoding or _detected(data) or "UTF-8"
    try:
        text = data.decode(used)
    except LookupError:
        raise InputError(f"{path}: '{encoding}' is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: not {used} text. {_FIX}") from None
    if text.count("\0") > len(text) / 100:
        raise InputError(f"{path} is not a table. Use CSV, TSV, xlsx, SPSS, Stata or Parquet.")
    notes = [_guess_note(path, text)] if used == _WESTERN and not encoding else []
    return text.lstrip("\ufeff").replace("\0", ""), notes


def _detected(data: bytes) -> str | None:
    # The library is offered only what the bytes allow: given the choice, it reads some short
    # UTF-8 files as Windows-1252, and some short Windows-1252 files as UTF-16.
    if data[:400].count(0) > len(data[:400]) / 10 or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        found = from_bytes(data[:400], cp_isolation=_WIDE, threshold=10).best()
    elif data.isascii() or not data.decode("utf-8", "ignore").isascii():
        return None
    else:
        lines = b"\n".join(line for line in data.splitlines() if not line.isascii())
        found = from_bytes(lines[:_SAMPLE_BYTES], cp_isolation=[_WESTERN]).best()
    return found.encoding if found else None


def _guess_note(path: Path, text: str) -> str:
    letters = " ".join(sorted(one for one in set(text) if not one.isascii())[:20])
    return (
        f"{path} is not UTF-8 and was read as Windows-1252, which gives the characters {letters}. "
        f"If those look wrong: {_FIX}"
    )
