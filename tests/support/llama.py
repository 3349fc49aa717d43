"""A real endpoint: llama.cpp's server on loopback, with a very small chat model."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from reasonpath.models.revisions import revision_of

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def serving(program, weights, *options):
    """Yields the base URL. The server's log is kept beside the weights."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = weights.with_name(f"server-{port}.log")
    command = [program, "--model", weights, "--host", "127.0.0.1", "--port", port, "--offline"]
    command += ["--threads", 1, "--seed", 0, *options]
    with (
        log.open("w") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as server,
    ):
        try:
            # Its own word that the port is its own, before anything is sent there.
            while "listening" not in log.read_text() or not _healthy(port):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    with suppress(OSError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def write_gguf(path, layers=None):
    """The model in llama.cpp's format. With few `layers` it is fast, and talks nonsense."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    def published(name):
        return Path(hf_hub_download(MODEL, name, revision=revision_of(MODEL)))

    config, tokenizer, template = (
        json.loads(published(f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    config["num_hidden_layers"] = layers or config["num_hidden_layers"]
    writer = gguf.GGUFWriter(path, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, tokenizer, template["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(published("model.safetensors")).items():
        if not (theirs := names.get_name(name, try_suffixes=[".weight"])):
            continue
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring pairs
            halves = values.reshape(count, 2, -1, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(theirs, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer, config, tokenizer, template):
    from gguf import TokenType

    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)
