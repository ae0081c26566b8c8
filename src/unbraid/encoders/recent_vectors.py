"""The vectors of recent texts, in memory. Windows overlap, and chat repeats itself."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from unbraid.core.arrays import Floats


class RecentVectors:
    """Neighbouring windows run at once, so a text that one thread is encoding is awaited by the others."""

    def __init__(self, encode: Callable[[Sequence[str]], Floats], size: int = 8192) -> None:
        self._encode, self._size = encode, size
        self._lock = threading.Lock()
        self._known: OrderedDict[str, Floats] = OrderedDict()
        self._claimed: dict[str, Future[dict[str, Floats]]] = {}

    def __call__(self, texts: Sequence[str]) -> dict[str, Floats]:
        claim: Future[dict[str, Floats]] = Future()
        found, awaited, missing, encoded = {}, {}, [], {}
        try:
            with self._lock:
                for text in dict.fromkeys(texts):
                    if text in self._known:
                        self._known.move_to_end(text)
                        found[text] = self._known[text]
                    elif text in self._claimed:
                        awaited[text] = self._claimed[text]
                    else:
                        missing.append(text)
                        self._claimed[text] = claim
            if missing:
                # Copies, since a row would keep its whole batch in memory.
                encoded = {text: row.copy() for text, row in zip(missing, self._encode(missing), strict=True)}
        finally:
            self._keep(missing, encoded)
            claim.set_result(encoded)
        for text, other in awaited.items():
            # What another thread failed to encode is tried here.
            found[text] = (other.result() or self([text]))[text]
        return found | encoded

    def _keep(self, claimed: Sequence[str], encoded: dict[str, Floats]) -> None:
        with self._lock:
            for text in claimed:
                self._claimed.pop(text, None)
            self._known.update(encoded)
            while len(self._known) > self._size:
                self._known.popitem(last=False)
