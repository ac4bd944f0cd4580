"""Tables to and from the floats that other libraries hold."""

from typing import Any

import numpy as np

from symbn.model.table import Array, Table


def float_array(table: Table) -> Array:
    """Each entry as the nearest float. Python's integers divide with one rounding, whatever their size."""
    return np.array(table.weights.astype(object) / table.totals.astype(object), float)


def float_cells(values: Any) -> list[str]:
    """Each float as the shortest decimal that gives it back, so that 0.1 is 1/10. The last axis is fastest."""
    distinct, positions = np.unique(np.asarray(values).ravel(), return_inverse=True)
    texts = list(map(str, distinct))
    return [texts[position] for position in positions.tolist()]
