"""The commit of each embedded model that reasonpath names, so that its weights cannot change."""

import re

PINNED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": (
        "262ae02f29173eec1c250f90804dc7edc677dcff"
    ),
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "ibm-granite/granite-embedding-30m-english": "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
_OWN_PIN = re.compile(r"(.+)@([0-9a-f]{40})")


def revision_of(model: str) -> str | None:
    """The commit in a name of the form NAME@COMMIT, or else ours. None: not pinned."""
    own = _OWN_PIN.fullmatch(model)
    return own[2] if own else PINNED.get(model)


def repository_of(model: str) -> str:
    own = _OWN_PIN.fullmatch(model)
    return own[1] if own else model
