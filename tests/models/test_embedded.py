"""The real embedded models; the smallest chat model stands in for the default."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import cached_file

from reasonpath.errors import InputError, RunStopped
from reasonpath.models import hub
from reasonpath.models.chat import Request
from reasonpath.models.embedded import encoders, generation, loading
from reasonpath.models.hub import Models
from reasonpath.models.parsing import json_object
from reasonpath.models.revisions import revision_of
from reasonpath.models.settings import DEFAULT_EMBEDDER, ModelSettings

pytestmark = pytest.mark.slow

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = ModelSettings(simulator={"model": CHAT})
TEXTS = ["Far too bitter.", "Bright and fruity, I would drink it daily", "", "Very harsh taste."]
NLI = "cross-encoder/nli-deberta-v3-xsmall"
PAIRS = [("It is very bitter.", "It is bitter."), ("It is sweet. " * 80, "It is not sweet.")]
PEOPLE = [
    Request("Answer in a few words.", f"You are {age}. Do you like coffee?", max_tokens=8)
    for age in (20, 35, 50, 100)
]


@pytest.fixture(scope="module", autouse=True)
def weights_kept_in_32_bits():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub, "unload", lambda: None)
        patch.setattr(loading, "_has_bfloat16", lambda device: False)
        loading.unload()
        yield
    loading.unload()


def complete(store, requests, settings=SETTINGS, seed=0, **options):
    with Models(settings, store, seed, **options) as models:
        return models.chat("simulator").complete(requests)


def test_a_reply_depends_on_its_seed_and_not_on_its_batch(tmp_path):
    together = complete(tmp_path / "a", PEOPLE)
    assert complete(tmp_path / "b", PEOPLE[1:3], batch_size=1) == together[1:3]
    assert complete(tmp_path / "c", PEOPLE, seed=1) != together


def test_greedy_text_is_what_transformers_generates(store):
    replies = complete(store, [replace(request, temperature=0) for request in PEOPLE[:2]])
    model, tokenizer = loading.load(CHAT, "AutoModelForCausalLM", loading.Hardware(), half=False)
    turns = [
        {"role": "system", "content": PEOPLE[1].system},
        {"role": "user", "content": PEOPLE[1].user},
    ]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
    written = model.generate(**prompt.to(model.device), do_sample=False, max_new_tokens=8)
    new = written[0, prompt["input_ids"].shape[1] :]
    assert replies[1].text == tokenizer.decode(new, skip_special_tokens=True).strip()


def test_one_batch_holds_sentences_forms_choices_and_a_prompt_too_long(store):
    fields = {"price": [-1, 0, 1], "taste": ["supports", "blocks", "not mentioned"], "n": [1, 10]}
    schema = {"type": "object", "properties": {k: {"enum": v} for k, v in fields.items()}}
    capital = "What is the capital of France, Paris or London? Answer with one word."
    short, chosen, long, *forms = complete(
        store,
        [
            Request("", "Describe the sun.", temperature=0, sentences=1, max_tokens=60),
            Request("", capital, choices=("London", "Paris")),
            Request("", "word " * 9000),
            *(Request("", "Code: tasty, but dear.", sample=n, schema=schema) for n in range(8)),
        ],
    )
    assert short.status == "ok" and short.text.endswith(".") and ". " not in short.text
    assert chosen.probabilities["Paris"] > 0.5
    assert sum(chosen.probabilities.values()) == pytest.approx(1)
    assert long.status == "error"
    for form in forms:
        value = json_object(form.text)
        assert list(value) == list(fields) and all(value[k] in fields[k] for k in fields)
    assert len({form.text for form in forms}) > 1


def test_a_capped_run_resumes_to_the_same_replies(tmp_path, monkeypatch):
    monkeypatch.setattr(generation, "_MOST_ROWS", 2)
    capped = ModelSettings(simulator={"model": CHAT}, max_calls=3)
    requests = [replace(request, max_tokens=3) for request in PEOPLE]
    with pytest.raises(RunStopped, match="max_calls"):
        complete(tmp_path / "a", requests, capped)
    assert complete(tmp_path / "a", requests, capped) == complete(tmp_path / "b", requests)


def test_a_rerun_needs_no_torch_even_for_failed_replies(store):
    with Models(SETTINGS, store, 0) as models:
        (reply,) = models.chat("simulator").complete([Request("", "Tell a story.", max_tokens=1)])
        models.embedder("en").embed(["a"])
        models.entailment(NLI).score([("a", "b")])
    rerun = f"""
import sys
sys.modules.update(torch=None, transformers=None, openai=None)
from reasonpath.models.chat import Request
from reasonpath.models.hub import Models, ModelSettings
with Models(ModelSettings(simulator=dict(model="{CHAT}")), sys.argv[1], 0) as models:
    models.chat("simulator").complete([Request("", "Tell a story.", max_tokens=1)])
    models.embedder("en").embed(["a"])
    models.entailment("{NLI}").score([("a", "b")])
    print(models.usage().reused.tolist(), models.usage().calls.sum())
    models.embedder("en").embed(["new"])
"""
    done = subprocess.run([sys.executable, "-c", rerun, store], capture_output=True, text=True)
    assert reply.status == "cut_off" and done.stdout.strip() == "[1, 1, 1] 0"
    assert "InputError" in done.stderr and "reasonpath[embedded]" in done.stderr


def embedder_copy(folder, pooling):
    loading.load(DEFAULT_EMBEDDER, loading.EMBEDDER, loading.Hardware(), half=False)
    config = cached_file(DEFAULT_EMBEDDER, "config.json", revision=revision_of(DEFAULT_EMBEDDER))
    shutil.copytree(Path(config).parent, folder)
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling/config.json").write_text(
        json.dumps({"word_embedding_dimension": 384, **pooling})
    )
    return str(folder)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        (None, lambda states: states.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "max"}, lambda states: states.amax(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
    ],
)
@torch.inference_mode()
def test_embeddings_use_the_model_s_own_pooling(store, tmp_path, pooling, pool):
    name = embedder_copy(tmp_path / "model", pooling) if pooling else DEFAULT_EMBEDDER
    with Models(SETTINGS, store, 0) as models:
        vectors = models.embedder("en", name).embed(TEXTS * 2)
        assert models.usage().calls.sum() == len(TEXTS)
    model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    for text, vector in zip(TEXTS * 2, vectors, strict=True):
        expected = pool(model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0])
        np.testing.assert_allclose(vector, expected / expected.norm(), atol=1e-5)


def test_a_rough_embedder_is_close_and_is_stored_apart(store, monkeypatch):
    monkeypatch.setattr(loading, "_has_bfloat16", lambda device: True)
    with Models(SETTINGS, store, 0) as models:
        rough = models.embedder("en", rough=True).embed(TEXTS)
        assert models.embedder("en").lacks(TEXTS)
        exact = models.embedder("en").embed(TEXTS)
    assert rough.dtype == np.float32 and 0 < abs(rough - exact).max() < 0.01


def test_thinking_that_a_template_opens_is_closed_before_the_answer(store, monkeypatch):
    chat = generation.EmbeddedChat(CHAT, None, loading.Hardware(), None)
    tokenizer = chat._tokenizer
    monkeypatch.setattr(tokenizer, "chat_template", tokenizer.chat_template + "<think>\n")
    assert tokenizer.decode(chat._prompt("", "Hello")).split()[-2:] == ["<think>", "</think>"]


@torch.inference_mode()
def test_entailment_matches_the_unchanged_model(store):
    with Models(SETTINGS, store, 0) as models:
        scores = models.entailment(NLI).score(PAIRS)
        assert models.entailment(NLI).score([]).shape == (0, 3)
    model = AutoModelForSequenceClassification.from_pretrained(NLI)
    tokenizer = AutoTokenizer.from_pretrained(NLI)
    order = [model.config.label2id[name] for name in ("entailment", "neutral", "contradiction")]
    for pair, row in zip(PAIRS, scores, strict=True):
        expected = model(**tokenizer(*pair, return_tensors="pt")).logits[0].softmax(-1)[order]
        np.testing.assert_allclose(row, expected, atol=1e-5)
    assert scores.argmax(axis=1).tolist() == [0, 2]


def test_a_zero_shot_model_s_two_labels_fill_the_first_two_columns():
    columns = encoders._label_columns("m", {0: "not_entailment", 1: "ENTAILMENT"})
    assert (np.array([0.25, 0.75]) @ columns).tolist() == [0.75, 0.25, 0]


def test_an_unusable_model_is_named(store, tmp_path):
    wordless = embedder_copy(tmp_path / "wordless", {"pooling_mode": "mean"})
    for file in ("tokenizer.json", "vocab.txt"):
        Path(wordless, file).unlink(missing_ok=True)
    with Models(SETTINGS, store, 0) as models:
        for name, message in [(wordless, "tokenizer"), (tmp_path, "loaded")]:
            with pytest.raises(InputError, match=message):
                models.embedder("en", str(name)).embed(["a"])
        with pytest.raises(InputError, match="entailment, neutral and contradiction"):
            models.entailment(DEFAULT_EMBEDDER).score(PAIRS[:1])
