"""Ask a language model: within a budget, with bounded retries, and never the same thing twice."""

import hashlib
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from time import monotonic, sleep
from typing import Protocol, TypeVar

from unbraid.core.errors import UnbraidError
from unbraid.core.files import open_output
from unbraid.encoders.fetching import cache_folder
from unbraid.engine.llm.server import NoAnswerError, Server

log = logging.getLogger(__name__)

CACHE_VERSION = 1
ATTEMPTS = 3
FAILURES_IN_A_ROW = 3
"""After so many prompts without an answer, no more are sent."""
FIRST_WAIT = 1.0
LONGEST_WAIT = 60.0
_ROOM_TO_REASON = 4000
_PROGRESS_SECONDS = 30
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[^ ]")
_REMINDER = "\n\nAnswer in exactly the form that the instructions give, and write nothing else."


@dataclass(frozen=True)
class Prompt:
    instructions: str
    question: str
    answer_tokens: int

    @cached_property
    def tokens(self) -> int:
        """An estimate, with the answer, since each model has its own tokenizer."""
        return len(_TOKEN.findall(self.instructions + self.question)) + self.answer_tokens

    @cached_property
    def digest(self) -> str:
        return _digest(self.instructions, self.question)


class Query(Protocol):
    @property
    def prompt(self) -> Prompt: ...

    def cleaned(self, answer: str) -> str | None:
        """What is worth keeping of an answer, itself in the form of one; None if it is nonsense."""


Q = TypeVar("Q", bound=Query)


@dataclass(frozen=True)
class LanguageModel:
    """A model behind an OpenAI-compatible server. Chat is sent to it, with the key in UNBRAID_LLM_KEY.

    Args:
        url: The server's base address, such as "http://localhost:11434/v1".
        name: What that server calls the model.
        budget: The most tokens that one analysis or digest may use, prompts and answers together.
        timeout: How many seconds to wait for each answer.
    """

    url: str
    name: str
    _: KW_ONLY
    budget: int = 200_000
    timeout: float = 300.0

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise UnbraidError("Name the language model as its server does.")
        if self.budget < 0 or not self.timeout > 0:
            raise UnbraidError("A language model's budget must be 0 or more, and its timeout above 0.")
        _ = self._server  # A bad address is refused before any work is done.

    @cached_property
    def _server(self) -> Server:
        return Server(self.url, self.timeout)

    def answer(self, queries: Sequence[Query], subject: str) -> list[str | None]:
        """The cleaned answer to each query, where there is one. `subject` says what they hold."""
        cache = _Cache(self._server.address, self.name)
        answers = [query.cleaned(cache.get(query.prompt)) for query in queries]
        new = [at for at, answer in enumerate(answers) if answer is None]
        if not new:
            log.info("The answers of %s on %s were all cached; nothing is sent.", self.name, subject)
            return answers
        # A warning, so that a program which has set up no logging says it too.
        log.warning(
            "Chat text goes to %s, with speakers' names replaced: %s, about %s tokens (budget %s)%s.",
            self._server.address,
            subject,
            f"{sum(queries[at].prompt.tokens for at in new):,}",
            f"{self.budget:,}",
            f"; {len(queries) - len(new):,} more answered from the cache" if len(new) < len(queries) else "",
        )
        asking = _Asking(self._server, self.name, self.budget)
        for at in _with_progress(new, self.name):
            answers[at] = answer = asking.ask(queries[at])
            if answer is not None:
                cache.put(queries[at].prompt, answer)
        log.info("%s used %s tokens.", self.name, f"{asking.spent:,}")
        for reason, count in asking.failures.items():
            log.warning("%d of %d prompts got no usable answer: %s.", count, len(new), reason)
        return answers


class Answerer(Protocol):
    """A language model, or a record of what one said."""

    @property
    def name(self) -> str: ...

    @property
    def budget(self) -> int: ...

    def answer(self, queries: Sequence[Query], subject: str) -> list[str | None]: ...


def within_budget(queries: Iterable[Q], budget: int) -> list[Q]:
    """The first that fit. Cached ones count too, or each rerun would spend the budget on others."""
    chosen: list[Q] = []
    for query in queries:
        budget -= query.prompt.tokens
        if budget < 0:
            if not chosen:
                log.warning("Nothing is sent: the first prompt needs a budget of %d.", query.prompt.tokens)
            break
        chosen.append(query)
    return chosen


class _Asking:
    def __init__(self, server: Server, model: str, budget: int) -> None:
        self._server = server
        self._model = model
        self._budget = budget
        self._failed_in_a_row = 0
        self.spent = 0
        self.failures: Counter[str] = Counter()

    def ask(self, query: Query) -> str | None:
        if self._failed_in_a_row >= FAILURES_IN_A_ROW:
            self.failures[f"not sent, after {FAILURES_IN_A_ROW} failures in a row"] += 1
            return None
        prompt, reminder, reason = query.prompt, "", None
        for attempt in range(ATTEMPTS):
            if self.spent + prompt.tokens > self._budget:
                break
            try:
                if (answer := query.cleaned(self._complete(prompt, reminder))) is not None:
                    self._failed_in_a_row = 0
                    return answer
                reason = "the model did not write what was asked"
                if reminder:  # At a temperature of 0, a third try would repeat the second.
                    break
                reminder = _REMINDER
            except NoAnswerError as failure:
                reason = str(failure)
                self.spent += prompt.tokens * failure.was_read
                if attempt + 1 < ATTEMPTS:
                    sleep(min(failure.wait or FIRST_WAIT * 4**attempt, LONGEST_WAIT))
        self._failed_in_a_row += reason is not None
        self.failures[reason or "not sent, as the budget was spent"] += 1
        return None

    def _complete(self, prompt: Prompt, reminder: str) -> str:
        messages = [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.question + reminder},
        ]
        room = min(_ROOM_TO_REASON, self._budget - self.spent - prompt.tokens)
        completion = self._server.complete(self._model, messages, prompt.answer_tokens + room)
        self.spent += completion.tokens or prompt.tokens
        return completion.text


class _Cache:
    """A file for each answer, named by a digest: no prompt is kept."""

    def __init__(self, address: str, model: str) -> None:
        self._folder = cache_folder() / "llm" / f"v{CACHE_VERSION}"
        self._asked = address, model
        self._is_writable = True

    def get(self, prompt: Prompt) -> str:
        try:
            return self._path(prompt).read_text("utf-8", "replace")
        except OSError:
            return ""

    def put(self, prompt: Prompt, answer: str) -> None:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with open_output(self._path(prompt)) as file:
                file.write(answer)
        except (OSError, UnbraidError):
            if self._is_writable:
                log.warning("Answers cannot be cached in %s. Set UNBRAID_CACHE to a folder.", self._folder)
            self._is_writable = False

    def _path(self, prompt: Prompt) -> Path:
        return self._folder / _digest(*self._asked, prompt.digest)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _with_progress(jobs: Sequence[int], name: str) -> Iterator[int]:
    due = monotonic() + _PROGRESS_SECONDS
    for done, job in enumerate(jobs):
        if monotonic() > due:
            due = monotonic() + _PROGRESS_SECONDS
            log.info("%s: %d of %d prompts", name, done, len(jobs))
        yield job
