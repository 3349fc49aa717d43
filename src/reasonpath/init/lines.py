"""Values as lines of YAML that people will edit."""

import json
import re
from typing import Any

_PLAIN = re.compile(r"[^\W\d][\w./]*( [\w./]+)*|[1-9]\d{0,8}")


def guessed(key: str, value: Any, remark: str = "") -> str:
    return f"{key}: {inline(value)}  # guess{': ' if remark else ''}{remark}"


def inline(value: Any) -> str:
    """One line of YAML. Text is quoted unless it is plainly safe."""
    if isinstance(value, dict):
        pairs = (f"{inline(key)}: {inline(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() != "null":
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
