"""Concept images, as keys and endpoints need them."""

import base64
import hashlib
import re
from pathlib import Path

from reasonpath.errors import InputError

# The kinds that OpenAI's API takes, by their first bytes: a file's name can mislead.
_KINDS = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
}
NEEDS_VISION = (
    "Choose a model that reads images, behind an endpoint (--base-url and --model), or remove "
    "`image` from the study's concepts and describe them in `text`"
)


def digest(path: str) -> str:
    return hashlib.sha256(_read(path)[1]).hexdigest()


def data_url(path: str) -> str:
    kind, content = _read(path)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _read(path: str) -> tuple[str, bytes]:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(
            f"The image {path} cannot be read ({error.strerror}). Correct `image` in the study."
        ) from None
    for kind, start in _KINDS.items():
        if re.match(start, content, re.DOTALL):
            return kind, content
    raise InputError(f"{path} is not a PNG, JPEG, GIF or WebP image. Save it as one of these.")
