"""The kinds of closed question. A new one is a file here and an entry in `KINDS`."""

from reasonpath.study.kinds import choice, multi, number, rank, scale
from reasonpath.study.kinds.kind import Kind

KINDS: dict[str, Kind] = {
    "scale": scale.KIND,
    "choice": choice.KIND,
    "multi": multi.KIND,
    "rank": rank.KIND,
    "number": number.KIND,
}
