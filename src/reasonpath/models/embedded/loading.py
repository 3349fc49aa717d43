"""Finding a model's files, and choosing its device and number format."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reasonpath.errors import InputError
from reasonpath.models.embedded.deberta import skip_unused_work
from reasonpath.models.revisions import repository_of, revision_of

logger = logging.getLogger(__name__)

EMBEDDER = "SentenceTransformer"  # any other kind is the name of a class in transformers
CLASSIFIER = "AutoModelForSequenceClassification"

_loaded: dict[tuple[str, str, bool], tuple[Any, Any]] = {}
# A Dask worker runs tasks on several threads, and neither loading nor a tokenizer allows that.
exclusive = threading.RLock()


def require_extra(name: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "sentence_transformers"))):
        raise InputError(
            f"{name} runs on this machine, which needs the embedded extra: "
            'pip install "reasonpath[embedded]". Without it, use endpoints (--base-url and '
            "--model; models.embedder for embeddings), the llm coder or coded_reasons."
        )


@dataclass(frozen=True)
class Hardware:
    threads: int | None = None
    device: str | None = None


def load(name: str, kind: str, hardware: Hardware, half: bool) -> tuple[Any, Any]:
    """A model and its tokenizer, kept until `unload`. `half` allows 16 bits where they are fast."""
    require_extra(name)
    import torch

    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    with exclusive:
        if (name, kind, half) not in _loaded:
            _loaded[name, kind, half] = _from_pretrained(name, kind, hardware, half)
        return _loaded[name, kind, half]


def unload() -> None:
    _loaded.clear()


def _from_pretrained(name: str, kind: str, hardware: Hardware, half: bool) -> tuple[Any, Any]:
    import torch

    device = _device(hardware.device)
    dtype = torch.bfloat16 if half and _has_bfloat16(device) else torch.float32
    logger.info("Loading %s on %s (downloaded on first use)", name, device)
    try:
        with _quiet():
            if kind == EMBEDDER:
                _fetch_pooling(name)
            wanted = "auto" if kind == CLASSIFIER else dtype
            model, tokenizer = _cached_first(partial(_fetch, name, kind, wanted))
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The model {name} could not be loaded: {cause} Name a model on "
            "Hugging Face or a folder that holds one; the first use needs the network. For a "
            "model behind an endpoint, give its address too (--base-url)."
        ) from None
    if kind == CLASSIFIER:
        _convert_all_but_words(model, dtype)
    skip_unused_work(model)
    return model.to(device).eval().requires_grad_(False), tokenizer


def _convert_all_but_words(model: Any, dtype: Any) -> None:
    """The table of words is most of a classifier. Left as stored, it is read only where used."""
    words = model.get_input_embeddings()
    table, words.weight = words.weight, None
    model.to(dtype)
    words.weight = table
    words.register_forward_hook(lambda _, __, vectors: vectors.to(dtype))


def _fetch(name: str, kind: str, dtype: Any, **where: bool) -> tuple[Any, Any]:
    import transformers

    source = repository_of(name)
    options = {"trust_remote_code": False, "revision": revision_of(name), **where}
    if kind == EMBEDDER:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(source, device="cpu", model_kwargs={"dtype": dtype}, **options)
        tokenizer = model.tokenizer
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        model = getattr(transformers, kind).from_pretrained(source, dtype=dtype, **options)
    # Without its files a tokenizer still loads, and reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise OSError("its tokenizer's files are missing.")
    return model, tokenizer


def _fetch_pooling(name: str) -> None:
    """With only its weights on disk, an embedder would load, and pool in the wrong way."""
    for module in _published(name, "modules.json") or []:
        if module["type"].endswith("Pooling"):
            _published(name, f"{module['path']}/config.json")
            _published(name, "sentence_bert_config.json")


def _published(name: str, filename: str) -> Any:
    """The content of a JSON file that is published with the model; None if there is none."""
    from transformers.utils import cached_file

    try:
        path = _cached_first(
            partial(cached_file, repository_of(name), filename, revision=revision_of(name))
        )
    except OSError:
        return None
    return json.loads(Path(path).read_bytes())


def _cached_first(fetch: Callable[..., Any]) -> Any:
    """Touch the network only for what is not on disk."""
    from huggingface_hub import constants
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
    constants.HF_HUB_DISABLE_TELEMETRY = True
    return fetch()


@contextmanager
def _quiet() -> Iterator[None]:
    from transformers.utils import logging as library

    before = library.get_verbosity()
    library.set_verbosity_error()
    try:
        yield
    finally:
        library.set_verbosity(before)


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
