"""What a chat completion says, with the model's thinking set aside."""

import json
import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from reasonpath.models.chat import RawReply, Request, Status, Tokens, encodable
from reasonpath.models.endpoint.faults import Fault
from reasonpath.models.thinking import shows_thinking, without_thinking


class NoProbabilities(Exception):
    """The reply lacks the logprobs that were asked for."""


@dataclass(frozen=True)
class Reading:
    reply: RawReply
    thought: bool  # the response shows that the model was thinking
    unfinished: bool  # it ends at the limit, and not on an answer

    @property
    def may_be_thinking(self) -> bool:
        """Where a chat template opens the thinking, only its end has a mark."""
        return self.unfinished and not self.thought


def read(request: Request, response: dict[str, Any], spent: Tokens) -> Reading:
    try:
        choice = response["choices"][0]
        filtered = str(choice.get("finish_reason")).startswith("content_filter")
        ended = filtered or choice.get("finish_reason") == "length"
        message = choice.get("message") or {} if ended else choice["message"]
        whole = _content(message)
        text = encodable(without_thinking(whole).strip())
        thought = bool(spent.reasoning or shows_thinking(whole) or _shows_reasoning(message))
        if filtered or message.get("refusal"):
            refusal = encodable(str(message.get("refusal") or text))
            return Reading(RawReply("refused", refusal, None, spent), thought, False)
        status, shares = _outcome(request, choice, text, thought)
    except (KeyError, IndexError, TypeError, AttributeError):
        raise Fault("transient", "the answer is not a chat completion") from None
    answered = text in request.choices or (bool(shares) and thought)
    reply = RawReply(status, text, shares, spent, body=json.dumps(response))
    return Reading(reply, thought, choice.get("finish_reason") == "length" and not answered)


def _outcome(
    request: Request, choice: dict[str, Any], text: str, thought: bool
) -> tuple[Status, dict[str, float] | None]:
    finish = choice.get("finish_reason")
    if finish == "error":
        raise Fault("transient", "the server failed part of the way through the reply")
    if not (request.choices and text):
        return "cut_off" if finish == "length" else "ok" if text else "empty", None
    if not (tokens := (choice.get("logprobs") or {}).get("content")):
        raise NoProbabilities
    first = _first_of_answer(tokens, text) if thought else tokens[0]
    shares = _shares(first["top_logprobs"], request.choices) if first else None
    return "ok" if shares else "unparsable", shares


def _content(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content


def _shows_reasoning(message: dict[str, Any]) -> bool:
    content = message.get("content")
    kinds = {part.get("type") for part in content} if isinstance(content, list) else set()
    fields = ("reasoning", "reasoning_content", "reasoning_details", "thinking")
    return any(message.get(name) or name in kinds for name in fields)


def _first_of_answer(tokens: list[dict[str, Any]], answer: str) -> dict[str, Any] | None:
    """Some servers list the thinking's tokens too, and the answer's come last."""
    pieces = [token["token"] for token in tokens]
    whole = "".join(pieces)
    for token, end in reversed(list(zip(tokens, accumulate(map(len, pieces)), strict=True))):
        word = token["token"].lstrip()
        if word and whole.startswith(answer, end - len(word)):
            return token
    return None


def _shares(top: list[dict[str, Any]], labels: tuple[str, ...]) -> dict[str, float] | None:
    weights = dict.fromkeys(labels, 0.0)
    for option in top:
        if (token := option["token"].strip()) in weights:
            weights[token] += math.exp(min(option["logprob"], 0))
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items()} if total > 0 else None
