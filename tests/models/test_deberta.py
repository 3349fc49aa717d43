import pytest
import torch
from transformers import AutoModelForSequenceClassification, DebertaV2Config

from reasonpath.models.embedded import loading
from reasonpath.models.embedded.deberta import skip_unused_work


def tiny_deberta():
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        position_buckets=16,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        initializer_range=0.5,
    )
    return AutoModelForSequenceClassification.from_config(config).eval()


@pytest.mark.parametrize("length", [2, 7, 16, 40])
def test_narrowed_positions_leave_the_scores_unchanged(length):
    model, tokens = tiny_deberta(), torch.randint(1, 50, (3, length))
    expected = model(tokens).logits
    skip_unused_work(model)
    torch.testing.assert_close(model(tokens).logits, expected)


def work_done(model, length):
    """On a second input: the most rows that are projected as keys, and that end the last layer."""
    tokens = torch.ones(1, length, dtype=torch.long, device=model.device)
    model(tokens)
    keys, last, layers = [], [], model.deberta.encoder.layer
    projection = layers[0].attention.self.key_proj
    with (
        projection.register_forward_pre_hook(lambda _, x: keys.append(x[0].shape[-2])),
        layers[-1].intermediate.register_forward_pre_hook(lambda _, x: last.append(x[0].shape[-2])),
    ):
        model(tokens)
    return max(keys), max(last)


def test_the_patch_spares_the_positions_and_the_tokens_that_are_not_read():
    model = tiny_deberta()
    assert work_done(model, 5) == (32, 5)
    skip_unused_work(model)
    assert work_done(model, 5) == (5, 1)


@pytest.mark.slow
def test_the_patch_applies_to_a_real_classifier_as_it_is_loaded():
    name = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
    model, _ = loading.load(name, "AutoModelForSequenceClassification", loading.Hardware(), True)
    loading.unload()
    assert work_done(model, 5) == (5, 1)
