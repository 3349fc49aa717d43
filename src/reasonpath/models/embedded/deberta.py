"""DeBERTa without its work on distances that the input does not contain."""

from copy import copy
from functools import partial
from typing import Any


def skip_unused_distances(model: Any) -> None:
    """Each layer scores all 512 relative positions; n tokens span only 2n. Results are the same."""
    for layer in model.modules():
        if ".deberta_v2." in type(layer).__module__ and hasattr(layer, "pos_ebd_size"):
            layer.disentangled_attention_bias = partial(_near_bias, layer)


def _near_bias(layer: Any, query: Any, key: Any, distances: Any, table: Any, scale: Any) -> Any:
    middle, narrow = layer.pos_ebd_size, copy(layer)
    narrow.pos_ebd_size = span = min(middle, key.shape[-2])
    near = table[middle - span : middle + span]
    return type(layer).disentangled_attention_bias(narrow, query, key, distances, near, scale)
