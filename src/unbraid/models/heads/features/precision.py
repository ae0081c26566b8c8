"""Sums whose order depends on the other rows, made to round alike for a channel alone and in a pack."""

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.core.window import LONGEST_PACK


def precision_for(messages: int) -> type[np.floating]:
    """Double precision leaves no trace of the order in a result that is then rounded to single."""
    return np.float64 if messages <= LONGEST_PACK else np.float32


def dot_products(rows: Floats, others: Floats) -> Floats:
    precision = precision_for(len(rows))
    products = rows.astype(precision, copy=False) @ others.astype(precision, copy=False).T
    return products.astype(np.float32, copy=False)
