"""What a reader must know beside the figures."""

from typing import NamedTuple


class Note(NamedTuple):
    topic: str  # blend, history, forecast or repair
    kind: str
    sentence: str
    warning: bool = False
    concept: str = ""
