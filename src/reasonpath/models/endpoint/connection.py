"""The client for one endpoint, and keeping its secrets out of logs and messages."""

import base64
import logging
import os
import re
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import openai

from reasonpath.errors import InputError
from reasonpath.models.endpoint.faults import Fault, http_fault
from reasonpath.models.settings import RoleSettings

_CLIENT_LOGGERS = ("httpx2", "httpcore2", "openai")


class Connection:
    def __init__(self, block: RoleSettings) -> None:
        assert block.base_url is not None
        self._block = block
        self._url = urlsplit(block.base_url.get_secret_value())
        self._key = os.environ.get(block.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{block.api_key_env} holds characters that no key has. Set it again.")

    @property
    def key_name(self) -> str:
        return self._block.api_key_env + ("" if self._key else ", which is not set")

    @asynccontextmanager
    async def client(self) -> AsyncIterator[openai.AsyncOpenAI]:
        async with self._new_client() as client:
            with _quiet_on_this_thread():
                yield client

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turn the client's errors into a `Fault`."""
        try:
            yield
        except openai.APIStatusError as error:
            text, headers = self.scrubbed(error.response.text), error.response.headers
            raise http_fault(error.status_code, text, headers, self.key_name) from None
        except openai.APIConnectionError as error:
            raise Fault("transient", f"the connection failed: {error.__cause__!r}") from None

    def scrubbed(self, text: str) -> str:
        """Servers quote a bad key back, whole or in part."""
        password = self._url.password or self._url.username or ""
        secrets = [self._key, password, unquote(password), self._basic_credentials()]
        for secret in [*secrets, *dict(parse_qsl(self._url.query)).values()]:
            if len(secret) > 4:
                text = text.replace(secret, "[hidden]")
        return re.sub(r"\bsk-[\w*.-]{6,}", "[hidden]", text)

    def _new_client(self) -> openai.AsyncOpenAI:
        headers: dict[str, Any] = {}
        if self._url.username or self._url.password:
            headers["Authorization"] = f"Basic {self._basic_credentials()}"
        if not self._block.is_openai:
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        room = self._block.concurrency
        limits = type(openai.DEFAULT_CONNECTION_LIMITS)(
            max_connections=room, max_keepalive_connections=room
        )
        return openai.AsyncOpenAI(
            base_url=self._block.address,
            api_key=self._key or "none",
            default_headers=headers,
            default_query=dict(parse_qsl(self._url.query)),
            max_retries=0,
            timeout=openai.Timeout(None, connect=min(10, self._block.timeout)),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, limits=limits),
        )

    def _basic_credentials(self) -> str:
        pair = f"{unquote(self._url.username or '')}:{unquote(self._url.password or '')}"
        return base64.b64encode(pair.encode()).decode()


@contextmanager
def _quiet_on_this_thread() -> Iterator[None]:
    """The client's libraries log each address in full, query included."""
    ours = threading.get_ident()
    names = [n for n in list(logging.root.manager.loggerDict) if n.startswith(_CLIENT_LOGGERS)]

    def passes(record: logging.LogRecord) -> bool:
        return threading.get_ident() != ours or record.levelno >= logging.WARNING

    for name in names:
        logging.getLogger(name).addFilter(passes)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(passes)
