import pytest
import torch
from transformers import AutoModelForSequenceClassification, DebertaV2Config

from reasonpath.models.embedded import loading
from reasonpath.models.embedded.deberta import skip_unused_distances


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
    skip_unused_distances(model)
    torch.testing.assert_close(model(tokens).logits, expected)


def rows_projected(model, length):
    """The most rows that pass through the first layer's key projection at once."""
    seen = []
    projection = model.deberta.encoder.layer[0].attention.self.key_proj
    with projection.register_forward_pre_hook(lambda _, x: seen.append(x[0].shape[-2])):
        model(torch.ones(1, length, dtype=torch.long, device=model.device))
    return max(seen)


def test_the_patch_spares_the_distances_that_the_input_lacks():
    model = tiny_deberta()
    assert rows_projected(model, 5) == 32
    skip_unused_distances(model)
    assert rows_projected(model, 5) == 10


@pytest.mark.slow
def test_the_patch_applies_to_a_real_classifier_as_it_is_loaded():
    name = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
    model, _ = loading.load(name, "AutoModelForSequenceClassification", loading.Hardware(), True)
    loading.unload()
    assert rows_projected(model, 5) == 10
