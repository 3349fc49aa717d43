"""DeBERTa without the work that cannot change its result."""

from copy import copy
from functools import partial
from typing import Any


def skip_unused_work(model: Any) -> None:
    for part in model.modules():
        if ".deberta_v2." in type(part).__module__ and hasattr(part, "pos_ebd_size"):
            part.disentangled_attention_bias = partial(_near_bias, part, {})
    if type(model).__name__ == "DebertaV2ForSequenceClassification":
        model.deberta.encoder.layer[-1].attention.output.register_forward_pre_hook(_first_token)


def _first_token(_: Any, states: tuple[Any, ...]) -> tuple[Any, ...]:
    """A classifier reads nothing else of the last layer."""
    return tuple(state[:, :1] for state in states)


def _near_bias(
    layer: Any, kept: dict[str, Any], query: Any, key: Any, distances: Any, table: Any, scale: Any
) -> Any:
    """Each layer scores all 512 relative positions, and n tokens span only 2n."""
    middle, narrow = layer.pos_ebd_size, copy(layer)
    narrow.pos_ebd_size = span = min(middle, key.shape[-2])
    near = slice(middle - span, middle + span)
    # The positions' projections are the same for every input.
    for name in ("query_proj", "key_proj") if layer.share_att_key else ():
        if name not in kept:
            kept[name] = getattr(layer, name)(table[None])
        vars(narrow)[name] = lambda _, rows=kept[name][:, near]: rows
    return type(layer).disentangled_attention_bias(
        narrow, query, key, distances, table[near], scale
    )
