"""Chat completions, with a fall-back for each parameter that a server may reject."""

import json
import logging
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reasonpath.models import images
from reasonpath.models.chat import RawReply, Request, Status, Tokens, encodable
from reasonpath.models.endpoint.faults import Fault
from reasonpath.models.endpoint.transport import Transport
from reasonpath.models.settings import DEFAULT_REASONING_TOKENS
from reasonpath.models.stored_chat import Deliver
from reasonpath.models.usage import Account, request_tokens

logger = logging.getLogger(__name__)

_FORMAT = r"response_format|json_schema|json_object|json mode|structured output|schema"
_MENTIONS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "json_schema": _FORMAT,
    "json_object": _FORMAT,
    "store": r"\bstore\b",
    "top_logprobs": r"top_logprobs",
    "logprobs": r"logprobs",
}
_NO_IMAGES = re.compile(
    r"image_url|image input|multi-?modal|mmproj|support\w* (image|vision)"
    r"|content\W+must be a string",
    re.IGNORECASE,
)
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class EndpointChat:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._block = transport.block
        self._rejected: set[str] = set()
        self._reasoning = transport.block.reasoning_tokens or 0

    def run(self, requests: Mapping[bytes, Request], account: Account, deliver: Deliver) -> None:
        async def work(key: bytes) -> None:
            try:
                reply = await self._ask(requests[key], account)
            except Fault as fault:
                status: Status = "refused" if fault.kind == "refused" else "error"
                reply = RawReply(status, body=encodable(fault.message))
            deliver({key: reply})

        trivial = replace(next(iter(requests.values())), system="", user="Say OK.")
        self._transport.run(requests, work, lambda: self._ask(trivial, account))

    async def _ask(self, request: Request, account: Account) -> RawReply:
        async def attempt() -> RawReply:
            while (reply := await self._call(request, account)) is None:
                pass
            return reply

        return await self._transport.persist(attempt)

    async def _call(self, request: Request, account: Account) -> RawReply | None:
        """None: the call showed that the parameters must change, and they have."""
        reasoning, (body, dropped) = self._reasoning, self._body(request)
        worst = request_tokens(request, reasoning)[1]
        try:
            response, spent = await self._transport.post(
                "/chat/completions", body, "choices", worst, account
            )
        except Fault as fault:
            if request.images and fault.kind != "refused" and _NO_IMAGES.search(fault.message):
                cause = f"it does not take the concepts' images ({fault.message})"
                raise self._transport.stop(f"{cause}. {images.NEEDS_VISION}") from None
            if fault.kind == "invalid" and self._fall_back(body, fault.message):
                return None
            raise
        try:
            choice = response["choices"][0]
            reply = self._read(request, choice)
        except (KeyError, IndexError, TypeError, AttributeError):
            raise Fault("transient", "the answer is not a chat completion") from None
        if not reasoning and self._block.reasoning_tokens is None and _reasons(choice, spent):
            self._reasoning = DEFAULT_REASONING_TOKENS
            if reply.status in ("cut_off", "empty"):
                return None
        return replace(reply, tokens=spent, dropped=dropped, body=json.dumps(response))

    def _body(self, request: Request) -> tuple[dict[str, Any], tuple[str, ...]]:
        """What to send, and which parameters are left out because the server rejects them."""
        dropped = []

        def first_accepted(*options: tuple[str, dict[str, Any]]) -> dict[str, Any]:
            for name, parameters in options:
                if name not in self._rejected:
                    return parameters
                dropped.append(name)
            return {}

        limit = (1 if request.choices else request.max_tokens) + self._reasoning
        body = first_accepted(*((n, {n: limit}) for n in ("max_tokens", "max_completion_tokens")))
        if request.choices:
            body |= {"logprobs": True, "top_logprobs": 5}
            body |= first_accepted(("top_logprobs", {"top_logprobs": 20}))
        elif request.temperature is not None:
            body |= first_accepted(("temperature", {"temperature": request.temperature}))
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body |= first_accepted(
                (
                    "json_schema",
                    {"response_format": {"type": "json_schema", "json_schema": schema}},
                ),
                ("json_object", {"response_format": {"type": "json_object"}}),
            )
        if self._transport.is_openai:
            body |= first_accepted(("store", {"store": False}))
        messages = _messages(request, describe_schema="json_schema" in dropped)
        return {"model": self._block.model, "messages": messages, **body}, tuple(dropped)

    def _fall_back(self, body: dict[str, Any], complaint: str) -> bool:
        sent = {*body, body.get("response_format", {}).get("type")}
        if body.get("top_logprobs") == 5:
            sent.remove("top_logprobs")
        for name, mention in _MENTIONS.items():
            if name in sent and re.search(mention, complaint, re.IGNORECASE):
                if name == "logprobs":
                    raise self._no_probabilities()
                if name not in self._rejected:
                    logger.warning("%s rejects %s: going on without it.", self._block.model, name)
                self._rejected.add(name)
                return True
        return False

    def _read(self, request: Request, choice: dict[str, Any]) -> RawReply:
        message, finish = choice["message"], choice.get("finish_reason")
        text = encodable(_THINKING.sub("", _content(message)).strip())
        if message.get("refusal") or finish == "content_filter":
            return RawReply("refused", encodable(str(message.get("refusal") or text)))
        if request.choices and text:
            if not (tokens := (choice.get("logprobs") or {}).get("content")):
                raise self._no_probabilities()
            shares = _shares(tokens[0]["top_logprobs"], request.choices)
            return RawReply("ok" if shares else "unparsable", text, shares)
        if finish == "error":
            raise Fault("transient", "the server failed part of the way through the reply")
        return RawReply("cut_off" if finish == "length" else "ok" if text else "empty", text)

    def _no_probabilities(self) -> Exception:
        return self._transport.stop(
            "it gives no token probabilities (logprobs). Choose a model that does, or a method "
            "that asks for a written answer"
        )


def _messages(request: Request, describe_schema: bool) -> list[dict[str, Any]]:
    system = request.system
    if describe_schema:
        system += f"\n\nReply with one JSON object of this schema: {json.dumps(request.schema)}"
    turns = [{"role": "system", "content": system.strip()}] if system else []
    shown = [
        {"type": "image_url", "image_url": {"url": images.data_url(path)}}
        for path in request.images
    ]
    content = [*shown, {"type": "text", "text": request.user}] if shown else request.user
    return [*turns, {"role": "user", "content": content}]


def _content(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content


def _reasons(choice: dict[str, Any], spent: Tokens) -> bool:
    message = choice["message"]
    shown = message.get("reasoning") or message.get("reasoning_content")
    return bool(spent.reasoning or shown or _THINKING.match(_content(message)))


def _shares(top: list[dict[str, Any]], labels: tuple[str, ...]) -> dict[str, float] | None:
    weights = dict.fromkeys(labels, 0.0)
    for option in top:
        if (token := option["token"].strip()) in weights:
            weights[token] += math.exp(min(option["logprob"], 0))
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items()} if total > 0 else None
