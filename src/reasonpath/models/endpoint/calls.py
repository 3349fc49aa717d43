"""One call to a chat endpoint, as the JSON that is sent."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reasonpath.models import images
from reasonpath.models.chat import Request, Tokens
from reasonpath.models.settings import LIMITS, RoleSettings
from reasonpath.models.usage import request_tokens


@dataclass(frozen=True)
class Call:
    block: RoleSettings
    request: Request
    room: int  # tokens for thinking, on top of the request's limit
    rejected: frozenset[str]  # parameters to do without

    @property
    def worst(self) -> Tokens:
        return request_tokens(self.request, self.room)[1]

    @property
    def limited(self) -> bool:
        return not self.rejected.issuperset(LIMITS)

    @property
    def dropped(self) -> tuple[str, ...]:
        """The parameters that this call would have had, but for the server."""
        return self._parameters[1]

    @property
    def chosen(self) -> dict[str, Any]:
        """The parameters that we chose, and that the user's own fields leave standing."""
        own = self.block.extra_body
        return {name: value for name, value in self._parameters[0].items() if name not in own}

    def body(self) -> dict[str, Any]:
        messages = _messages(self.request, describe_schema="json_schema" in self.dropped)
        own = self.block.extra_body
        return {"model": self.block.model, "messages": messages, **self.chosen, **own}

    @cached_property
    def _parameters(self) -> tuple[dict[str, Any], tuple[str, ...]]:
        request, dropped = self.request, []

        def first_accepted(*options: tuple[str, dict[str, Any]]) -> dict[str, Any]:
            for name, parameters in options:
                if name not in self.rejected:
                    return parameters
                dropped.append(name)
            return {}

        limit = (1 if request.choices else request.max_tokens) + self.room
        body = first_accepted(*((name, {name: limit}) for name in LIMITS))
        if request.choices:
            body |= {"logprobs": True, "top_logprobs": 5}
            body |= first_accepted(("top_logprobs", {"top_logprobs": 20}))
        elif request.temperature is not None:
            body |= first_accepted(("temperature", {"temperature": request.temperature}))
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            strict = {"response_format": {"type": "json_schema", "json_schema": schema}}
            loose = {"response_format": {"type": "json_object"}}
            body |= first_accepted(("json_schema", strict), ("json_object", loose))
        if self.block.is_openai:
            body |= first_accepted(("store", {"store": False}))
        return body, tuple(dropped)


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
