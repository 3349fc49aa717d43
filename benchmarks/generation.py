"""Embedded generation against transformers' `generate_batch`, or against one prompt at a time.

    python benchmarks/generation.py [--against library|single] [--people N] [--threads N]

Both sides use the same weights, number format and sampling. `--page` and `--batch-tokens` tune
the library for a CPU. `single` takes every sixth request through transformers' own attention and
cache. The ratio is of CPU seconds an answer.
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

from transformers import ContinuousBatchingConfig, GenerationConfig

from reasonpath.models.chat import Request
from reasonpath.models.embedded.loading import Hardware, load
from reasonpath.models.hub import Models
from reasonpath.models.settings import DEFAULT_CHAT, ModelSettings

SYSTEM = (
    "You are taking part in a consumer survey. Answer as the person described would, in the first "
    "person and in your own words. Say what draws you to the product and what puts you off. Do "
    "not give a number, and do not repeat the description."
)
PRODUCT = (
    "The product: {name}, a daily sunscreen for the face with SPF 50. {pitch} It comes in a 50 ml "
    "tube that lasts about six weeks, and costs {price} rupees. The maker says that it leaves no "
    "white film, does not sting the eyes, and can be worn under make-up. It is sold in chemists "
    "and online, and may be returned within thirty days if it does not suit your skin. It has no "
    "added scent, and should be put on again every three hours outdoors."
)
CONCEPTS = [
    ("Daylight", "It is a thin gel that dries in seconds and keeps oily skin matte.", 349),
    ("Clinic", "It was developed with skin doctors for skin that reacts to most creams.", 699),
    ("Glow", "It is a rich cream with vitamin C that evens out dark spots over time.", 549),
]
PERSON = (
    "About you: you are {} years old, live in {}, and use sunscreen {}. You usually spend about "
    "400 rupees on a skin-care product.\nHow likely are you to buy it, and why?"
)


def survey(count: int) -> list[Request]:
    """Synthetic prompts: up to 24 people, and three concepts."""
    places, habits = ["a large city", "a small town"], ["daily", "in summer", "rarely"]
    people = list(itertools.product([19, 26, 34, 47], places, habits))[:count]
    return [
        Request(
            SYSTEM,
            f"{PRODUCT.format(name=name, pitch=pitch, price=price)}\n{PERSON.format(*person)}",
            max_tokens=48,
        )
        for name, pitch, price in CONCEPTS
        for person in people
    ]


def seconds_an_answer(
    settings: ModelSettings, requests: list[Request], batch_size: int | None
) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Models(settings, Path(folder) / "replies.sqlite", 0, batch_size=batch_size) as models,
    ):
        chat = models.chat("simulator")
        chat.complete([Request("", "Hello.", choices=("A", "B"))], label="loading")
        start, cpu = time.perf_counter(), time.process_time()
        chat.complete(requests, label="timed")
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
        used, count = models.usage().iloc[-1], len(requests)
    print(
        f"{'one at a time' if batch_size else 'batched'}: {seconds / count:.2f} s an answer "
        f"({cpu / count:.2f} s of CPU; {count} answers of {used.input_tokens / count:.0f} prompt "
        f"and {used.output_tokens / count:.0f} new tokens)"
    )
    return cpu / count


def library_seconds_an_answer(
    settings: ModelSettings, requests: list[Request], page: int, batch_tokens: int
) -> float:
    name, hardware = str(settings.simulator.model), Hardware(settings.threads)
    model, tokenizer = load(name, "AutoModelForCausalLM", hardware, half=True)
    chats = [
        [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        for request in requests
    ]
    prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False)
    sampling = GenerationConfig(
        do_sample=True,
        top_k=50,
        top_p=0.95,
        max_new_tokens=requests[0].max_tokens,
        eos_token_id=tokenizer.eos_token_id,
    )
    batching = ContinuousBatchingConfig(
        page_size=page,
        num_blocks=512 * len(requests) // page,
        max_batch_tokens=batch_tokens,
        seed=0,
    )
    cpu = time.process_time()
    outputs = model.generate_batch(prompts, sampling, batching).values()
    cpu, written = time.process_time() - cpu, [len(output.generated_tokens) for output in outputs]
    print(
        f"generate_batch: {cpu / len(requests):.2f} s of CPU an answer "
        f"({len(written)} answers of {sum(written) / len(written):.0f} new tokens)"
    )
    return cpu / len(requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_CHAT)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--people", type=int, default=24, help="each answers three times")
    parser.add_argument("--against", choices=["library", "single"], default="library")
    parser.add_argument("--page", type=int, default=32, help="the library's page_size")
    parser.add_argument("--batch-tokens", type=int, default=256, help="its max_batch_tokens")
    given = parser.parse_args()
    settings = ModelSettings(simulator={"model": given.model}, threads=given.threads)
    requests = survey(given.people)
    batched = seconds_an_answer(settings, requests, None)
    if given.against == "single":
        baseline, target = seconds_an_answer(settings, requests[::6], 1), 5.0
    else:
        library = (given.page, given.batch_tokens)
        baseline, target = library_seconds_an_answer(settings, requests, *library), 1.5
    print(f"ratio: {baseline / batched:.1f} (target {target:g})")


if __name__ == "__main__":
    main()
