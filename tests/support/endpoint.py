"""A scripted OpenAI-compatible server on loopback.

    with Endpoint(lambda call: f"You said {call.user}") as server:
        with Models(server.settings(), tmp_path / "replies.sqlite", seed=0) as models: ...
    server.calls  # every Call received

The script gets a `Call` and returns the reply's text, a dict (sent as the reply's JSON text), or
a `Response` from `completion`, `probabilities`, `error`, `html` or `DROP`. Embedding calls go to
`embed`, which maps a text to a vector; by default, a hashed bag of words.
"""

import base64
import contextlib
import json
import math
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reasonpath.models.settings import ModelSettings

MODEL = "scripted"


@dataclass(frozen=True)
class Call:
    path: str
    body: dict
    headers: dict
    raw: bytes
    time: float
    attempt: int  # how many calls with the same user message came before

    def _said(self, role):
        return "\n".join(part["text"] for part in self._parts(role) if part["type"] == "text")

    def _parts(self, role):
        turns = [m["content"] for m in self.body.get("messages", []) if m["role"] == role]
        lists = [[{"type": "text", "text": t}] if isinstance(t, str) else t for t in turns]
        return [part for parts in lists for part in parts]

    @property
    def images(self):
        """The bytes of each image in the user's turn."""
        urls = [part["image_url"]["url"] for part in self._parts("user") if "image_url" in part]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]

    @property
    def system(self):
        return self._said("system")

    @property
    def user(self):
        return self._said("user")

    @property
    def prompt(self):
        return f"{self.system}\n{self.user}"

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass(frozen=True)
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


DROP = Response(status=0)


def completion(text, finish="stop", tokens=(100, 20), reasoning=0, logprobs=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "logprobs": logprobs,
        "message": {"role": "assistant", "content": text, **message},
    }
    usage = {
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "total_tokens": sum(tokens),
        "completion_tokens_details": {"reasoning_tokens": reasoning},
    }
    return Response({"object": "chat.completion", "choices": [choice], "usage": usage})


def probabilities(shares):
    """A one-token reply with these next-token probabilities."""
    top = [{"token": token, "logprob": math.log(p)} for token, p in shares.items() if p > 0]
    best = max(top, key=lambda option: option["logprob"])
    logprobs = {"content": [{**best, "top_logprobs": top}]}
    return completion(best["token"], "length", (100, 1), logprobs=logprobs)


def error(status, message="scripted fault", code=None, param=None, headers=None):
    body = {"error": {"message": message, "code": code, "param": param}}
    return Response(body, status, headers or {})


def routed(status, code, message, headers=None, **metadata):
    """An error in OpenRouter's form."""
    body = {"error": {"code": code, "message": message, "metadata": metadata}}
    return Response(body, status, headers or {})


def html(status=200):
    return Response("<html><body>Sign in</body></html>", status, {"Content-Type": "text/html"})


def bag_of_words(text, width=64):
    vector = [0.01] * width
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % width] += 1
    return vector


class Endpoint:
    def __init__(self, script=lambda call: "Fine.", embed=bag_of_words, delay=0.0):
        self.script, self.embed, self.delay = script, embed, delay
        self.calls = []
        self.most_in_flight = 0
        self._in_flight = 0
        self._attempts = {}
        self._errors = []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    @property
    def chat_calls(self):
        return [call for call in self.calls if "messages" in call.body]

    def role(self, **changes):
        """One role's block of settings, as a dict."""
        return {"base_url": self.url, "model": MODEL, **changes}

    def settings(self, max_calls=None, max_cost=None, **changes):
        """Every chat role and the embedder on this server."""
        role = self.role(**changes)
        return ModelSettings(simulator=role, embedder=role, max_calls=max_calls, max_cost=max_cost)

    def route(self, method, path, headers, raw):
        served = method == "POST" and re.search(r"/(completions|embeddings)\b", path)
        return self.answer(path, headers, raw) if served else error(404, "Not found.")

    def answer(self, path, headers, raw):
        body = json.loads(raw)
        asked = json.dumps(body.get("messages", [body])[-1])
        with self._lock:
            attempt = self._attempts[asked] = self._attempts.get(asked, -1) + 1
            self.calls.append(call := Call(path, body, headers, raw, time.monotonic(), attempt))
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            time.sleep(self.delay)
            return self._completion(call) if "messages" in body else self._embeddings(body["input"])
        except Exception as failure:
            self._errors.append(failure)
            return error(401, f"the test's script raised {failure!r}")
        finally:
            with self._lock:
                self._in_flight -= 1

    def _completion(self, call):
        reply = self.script(call)
        if isinstance(reply, Response):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))

    def _embeddings(self, texts):
        vectors = [self.embed(text) for text in texts]
        if isinstance(vectors[0], Response):
            return vectors[0]
        data = [{"index": i, "embedding": list(map(float, v))} for i, v in enumerate(vectors)]
        return Response({"data": data[::-1], "usage": {"prompt_tokens": 5 * len(texts)}})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def respond(self):
        length = int(self.headers.get("Content-Length", 0))
        raw = self.rfile.read(length)
        headers = {name.lower(): value for name, value in self.headers.items()}
        whole = len(raw) == length
        response = (
            self.server.endpoint.route(self.command, self.path, headers, raw) if whole else DROP
        )
        if response is DROP:
            self.close_connection = True
            return
        body = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        sent = {"Content-Type": "application/json", "Content-Length": len(body.encode())}
        for name, value in (sent | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET = do_DELETE = respond

    def log_message(self, *_):
        pass
