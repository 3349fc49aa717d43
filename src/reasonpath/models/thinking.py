"""Telling a model's thinking from its answer."""

import json
import re

# How each family of models opens and closes its thinking.
_MARKS = [
    *((f"<{tag}>", f"</{tag}>") for tag in ("think", "thinking", "thought", "reasoning")),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel>thought", "<channel|>"),
]
_OPEN, _CLOSE = ("|".join(map(re.escape, marks)) for marks in zip(*_MARKS, strict=True))
_MARK = re.compile(f"(?P<open>{_OPEN})|{_CLOSE}", re.IGNORECASE)


def shows_thinking(text: str) -> bool:
    return bool(_MARK.search(text)) and not _is_json(text)


def without_thinking(text: str) -> str:
    """A closing mark alone ends thinking that the prompt opened. An opening one alone, the rest."""
    if not shows_thinking(text):
        return text
    answer, start, thinking = "", 0, False
    for mark in _MARK.finditer(text):
        if not thinking:
            answer = answer + text[start : mark.start()] if mark["open"] else ""
        start, thinking = mark.end(), bool(mark["open"])
    return (answer if thinking else answer + text[start:]).strip()


def closing_mark(prompt: str) -> str:
    """What ends the thinking that a chat template has opened; "" if it has opened none."""
    return next((close for start, close in _MARKS if prompt.rstrip().endswith(start)), "")


def _is_json(text: str) -> bool:
    """A mark inside JSON is a quotation."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
