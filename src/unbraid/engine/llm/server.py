"""One request to a server that speaks OpenAI's chat completions."""

import http.client
import json
import logging
import os
import time
import urllib.error
import urllib.request
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from unbraid.core.errors import UnbraidError
from unbraid.text.escaping import for_terminal_line

log = logging.getLogger(__name__)

KEY_VARIABLE = "UNBRAID_LLM_KEY"
_ENDPOINT = "/chat/completions"
_LARGEST_BODY = 2**21
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Completion(NamedTuple):
    text: str
    tokens: int | None
    """Of the prompt and the answer, if the server counted them."""


class NoAnswerError(Exception):
    """A failure that may pass. `wait` is the seconds that the server asked for."""

    def __init__(self, reason: str, *, wait: float | None = None, was_read: bool = False) -> None:
        super().__init__(reason)
        self.wait = wait
        self.was_read = was_read
        """The model may have worked on the prompt, and so may charge for it."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """The chat and the key go to the address that the user named, and to no other."""


class Server:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or not _is_one_word(url):
            raise UnbraidError("A language model's address looks like http://localhost:11434/v1.")
        if "@" in parts.netloc:
            raise UnbraidError(f"Take the password out of the address, and put the key in {KEY_VARIABLE}.")
        path = parts.path.rstrip("/").removesuffix(_ENDPOINT) or "/v1" * (_ENDPOINT not in parts.path)
        self.address = f"{parts.scheme}://{parts.netloc}{path}"
        """For messages: without the query, which may hold a secret."""
        self._endpoint = parts._replace(path=path + _ENDPOINT, fragment="").geturl()
        self._timeout = timeout
        self._refused_options = 0
        is_local = parts.hostname in _THIS_MACHINE
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)
        if _key() and parts.scheme == "http" and not is_local:
            log.warning("%s is not https, so the key and the chat travel unencrypted.", self.address)

    def complete(self, model: str, messages: list[dict[str, str]], most_tokens: int) -> Completion:
        # OpenAI's reasoning models refuse the first, and a model with a short context may refuse both.
        choices: tuple[dict[str, int], ...] = (
            {"temperature": 0, "max_tokens": most_tokens},
            {"max_completion_tokens": most_tokens},
            {},
        )
        options = choices[self._refused_options]
        status, wait, body = self._post({"model": model, "messages": messages, **options})
        if status == 200:
            return _completion(body)
        if status == 400 and any(name.encode() in body for name in options):
            self._refused_options += 1
            return self.complete(model, messages, most_tokens)
        if status in (401, 403):  # The body may quote part of the key.
            raise UnbraidError(f"{self.address} refused access (HTTP {status}). Check {KEY_VARIABLE}.")
        if 300 <= status < 400:
            raise UnbraidError(f"{self.address} redirects, and is not followed. Name the final address.")
        problem = f"HTTP {status}{_explanation(body)}"
        if status in (404, 405):
            raise UnbraidError(
                f"{self.address} answered {problem}. Check the model's name, and that the address is the "
                "one for OpenAI's clients, which usually ends in /v1."
            )
        raise NoAnswerError(problem, wait=float(wait) if wait.isdecimal() else None)

    def _post(self, content: dict[str, Any]) -> tuple[int, str, bytes]:
        """The status, Retry-After and the body."""
        headers = {"Content-Type": "application/json", "User-Agent": "unbraid"}
        request = urllib.request.Request(self._endpoint, json.dumps(content).encode(), headers)
        if key := _key():
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        deadline = time.monotonic() + self._timeout
        try:
            try:
                response = self._opener.open(request, timeout=self._timeout)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                return response.status, response.headers.get("Retry-After", ""), _body(response, deadline)
        except TimeoutError:
            raise NoAnswerError(f"no answer within {self._timeout:g} s", was_read=True) from None
        except urllib.error.URLError as error:
            raise NoAnswerError(f"no connection ({error.reason})") from None
        except (OSError, http.client.HTTPException) as error:
            raise NoAnswerError(f"a broken connection ({type(error).__name__})", was_read=True) from None


def _key() -> str:
    """Read when needed, so that no object holds it."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not _is_one_word(key):
        raise UnbraidError(f"{KEY_VARIABLE} holds a space or an unusual character. Set it to the key alone.")
    return key


def _is_one_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _body(response: Any, deadline: float) -> bytes:
    body = bytearray()
    while len(body) <= _LARGEST_BODY and (block := response.read1(2**16)):
        if time.monotonic() > deadline:
            raise TimeoutError
        body += block
    return bytes(body)


def _completion(body: bytes) -> Completion:
    try:
        content = json.loads(body)
        choice = content["choices"][0]
        text = choice["message"].get("content") or ""
        if choice.get("finish_reason") == "length":  # Its last number may be cut short.
            text = text.rstrip("0123456789")
        tokens = (content.get("usage") or {}).get("total_tokens")
        answer = _without_key(text.rpartition("</think>")[2].partition("<think>")[0])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoAnswerError("a response that is not a chat completion", was_read=True) from None
    return Completion(answer, tokens if isinstance(tokens, int) and tokens > 0 else None)


def _explanation(body: bytes) -> str:
    try:
        content = json.loads(body)
        error = content.get("error") or content.get("detail") or content["message"]
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, AttributeError, RecursionError):
        return ""
    return f" ({for_terminal_line(_without_key(text)[:200])})"


def _without_key(text: str) -> str:
    # Local servers take any key, and one as short as "1" would be found in every answer.
    return text.replace(key, "[key]") if len(key := _key()) >= 8 else text
