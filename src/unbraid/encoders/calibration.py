"""What `scripts/calibrate-encoder` measured of MiniLM on chat."""

from pathlib import Path
from typing import NamedTuple

from safetensors.numpy import load_file

from unbraid.core.arrays import Floats

MINILM_CALIBRATION = Path(__file__).with_name("minilm_calibration.safetensors")


class Calibration(NamedTuple):
    """The states of MiniLM's opening token, [CLS], hardly depend on the text, so their means stand in.

    That saves a token of every text. It also has the only large activations, so fixed scales suit the rest.
    """

    ranges: Floats
    """The least and greatest input of each projection, in the graph's order."""
    opening_attention: Floats | list[Floats]
    """The opening token's query, key and value in each layer."""
    opening_state: Floats
    """Its state after the last layer."""

    @classmethod
    def load(cls) -> "Calibration":
        return cls(**load_file(MINILM_CALIBRATION))
