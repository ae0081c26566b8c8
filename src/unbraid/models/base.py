"""What the pipeline asks of a model: shipped heads, published methods and trivial rules alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, get_args

from unbraid.core.arrays import Floats, Ints
from unbraid.core.window import AHEAD, BEHIND, Window

if TYPE_CHECKING:
    from unbraid.encoders.encoder import Encoder

Task = Literal["threads", "relations", "topics"]
TASKS: tuple[Task, ...] = get_args(Task)


class Model:
    """A model overrides the methods of the tasks that it lists, and may be called from several threads.

    Link probabilities are *bands*: row i, column d holds the probability that message i responds to
    message i - d, and column 0 that it starts a thread. A band has a row for each message of the window
    and any width. A costly model may leave the rows outside `start:stop` at zero.
    """

    name: str
    tasks: frozenset[Task]
    encoder: "Encoder | None" = None
    """The sentence encoder that it reads messages with, for whoever else needs the vectors."""

    is_english = False
    """It was made for English text, and has a multilingual counterpart."""
    pools_threads = False
    """Decode by summing link probabilities over each thread, rather than by the likeliest link."""
    reads_whole_dialogues = False
    """A single conversation is given as one window, however long it is."""
    tangled_context = (BEHIND, AHEAD)
    """How many messages before and after a window's core are worth their cost to it, in tangled chat."""
    needs_processes = False
    """It would keep threads waiting on Python's interpreter lock, and can be pickled to go elsewhere."""
    reads_packs = False
    """`link`, `parse` and `label` may be given several short channels in one window; see `Window.spans`."""

    def link(self, window: Window) -> Floats:
        """Task `threads`: the band of a tangled chat."""
        raise NotImplementedError

    def sentence_vectors(self, window: Window) -> tuple[list[str], Floats]:
        """What `encoder` read of each message of the core, and its whole vector, never a sketch."""
        raise NotImplementedError

    def parse(self, window: Window) -> Floats:
        """Task `relations`: the band of a single conversation."""
        raise NotImplementedError

    def label(self, window: Window, parents: Ints) -> list[str | None]:
        """Task `relations`: each message's relation to its parent, given as an index, or -1 for none."""
        return [None] * len(window)

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        """Task `topics`: the messages that open a new topic within their thread.

        `threads` lists the indices of each thread's messages. `detail` is 1 for the model's own
        granularity, above 1 for finer segments and below 1 for coarser ones.
        """
        raise NotImplementedError
