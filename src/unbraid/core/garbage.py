"""For the processes that are unbraid's own. A program that imports it keeps its settings."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Messages make many small objects and no cycles, so searching for cycles as often as usual is waste."""
    gc.set_threshold(50_000)
    # Or Python searches all of memory for them several times as it ends.
    atexit.register(gc.freeze)
