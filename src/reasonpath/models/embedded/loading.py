"""Finding a model's files, and choosing its device and number format."""

import json
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reasonpath.errors import InputError
from reasonpath.models.embedded.deberta import skip_unused_distances
from reasonpath.models.revisions import repository_of, revision_of

logger = logging.getLogger(__name__)

_loaded: dict[tuple[str, str, bool], tuple[Any, Any]] = {}
# A Dask worker runs tasks on several threads, and neither loading nor a tokenizer allows that.
exclusive = threading.RLock()


def require_extra(name: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"{name} runs on this machine, which needs the embedded extra: "
            'pip install "reasonpath[embedded]". Without it, use endpoints (--base-url and '
            "--model; models.embedder for embeddings), the llm coder or coded_reasons."
        )


@dataclass(frozen=True)
class Hardware:
    threads: int | None = None
    device: str | None = None


def load(name: str, auto_class: str, hardware: Hardware, half: bool) -> tuple[Any, Any]:
    """A model and its tokenizer, kept until `unload`. `half` allows 16 bits where they are fast."""
    require_extra(name)
    import torch

    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    with exclusive:
        if (name, auto_class, half) not in _loaded:
            _loaded[name, auto_class, half] = _from_pretrained(name, auto_class, hardware, half)
        return _loaded[name, auto_class, half]


def unload() -> None:
    _loaded.clear()


def model_file(name: str, filename: str) -> Any:
    """The content of a JSON file that is published with the model; None if there is none."""
    from transformers.utils import cached_file

    try:
        path = _cached_first(
            partial(cached_file, repository_of(name), filename, revision=revision_of(name))
        )
    except OSError:
        return None
    return json.loads(Path(path).read_bytes())


def _from_pretrained(name: str, auto_class: str, hardware: Hardware, half: bool) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    device = _device(hardware.device)
    dtype = torch.bfloat16 if half and _has_bfloat16(device) else torch.float32
    logger.info("Loading %s on %s (downloaded on first use)", name, device)

    source = repository_of(name)

    def fetch(**where: bool) -> tuple[Any, Any]:
        options = {"trust_remote_code": False, "revision": revision_of(name), **where}
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        # Without its files a tokenizer still loads, and reads every word as unknown.
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
            raise OSError("its tokenizer's files are missing.")
        model = getattr(transformers, auto_class).from_pretrained(source, dtype=dtype, **options)
        return model, tokenizer

    try:
        model, tokenizer = _cached_first(fetch)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The model {name} could not be loaded: {cause} Name a model on "
            "Hugging Face or a folder that holds one; the first use needs the network. For a "
            "model behind an endpoint, give its address too (--base-url)."
        ) from None
    skip_unused_distances(model)
    return model.to(device).eval().requires_grad_(False), tokenizer


def _cached_first(fetch: Callable[..., Any]) -> Any:
    """Touch the network only for what is not on disk."""
    from transformers.utils import logging as bars

    shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        return fetch(local_files_only=True)
    except (OSError, ValueError):
        pass
    finally:
        if shown:
            bars.enable_progress_bar()
    return fetch()


def _device(chosen: str | None) -> str:
    """Apple's and Intel's GPUs are untested, so they are used only on request."""
    import torch

    if chosen and not getattr(torch, chosen).is_available():
        raise InputError(f"models.device is {chosen}, which PyTorch does not find here. Set cpu.")
    return chosen or ("cuda" if torch.cuda.is_available() else "cpu")


def _has_bfloat16(device: str) -> bool:
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return device == "cpu" and torch.backends.mkldnn.is_available() and native()
