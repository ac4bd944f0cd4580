"""Products of stacks of big-integer matrices, on GMP. Real tables are full of zeros, which are skipped."""

import numpy as np

from symbn.algebra import gmp
from symbn.model.table import Array

_SKIPPING = 1000
_USES_WORTH_LOOKING = 3
_AT_ONCE = 10_000_000
_to_mpz = np.frompyfunc(gmp.Integer, 1, 1)


def on_gmp(array: Array) -> Array:
    """GMP multiplies long integers several times as fast as Python does, and its results stay GMP integers."""
    return array if type(array.item(-1)) is gmp.Integer else np.asarray(_to_mpz(array), object)


def integer_matmul(left: Array, right: Array) -> Array:
    """`left @ right`."""
    (_, across, inner), down = left.shape, right.shape[2]
    if left.size * down > _AT_ONCE and down > 1:
        # NumPy does not look for Ctrl-C within a product.
        return np.concatenate([integer_matmul(left, half) for half in np.array_split(right, 2, axis=2)], axis=2)
    by_left, by_right = _saving(left, down, inner), _saving(right, across, inner)
    if max(by_left, by_right) <= 0:
        return np.asarray(left @ right)
    if by_left >= by_right:
        return _sparse(left, right)
    return _sparse(right.swapaxes(1, 2), left.swapaxes(1, 2)).swapaxes(1, 2)


def _saving(matrices: Array, uses: int, inner: int) -> int:
    """What skipping one side's zeros saves, in multiplications. Gathering costs about one for each entry or result."""
    products = matrices.size * uses
    cost = products // inner + _SKIPPING
    if uses < _USES_WORTH_LOOKING or products < cost + _SKIPPING:
        return 0
    return products - int(np.count_nonzero(matrices)) * (uses + 1) - cost


def _sparse(left: Array, right: Array) -> Array:
    """Skip the zeros of `left`: its rows with equally many nonzero entries are gathered into one dense product."""
    nonzero = left.astype(bool)
    counts = nonzero.sum(axis=2)
    product = np.full((*counts.shape, right.shape[2]), left.item(-1) * 0, object)
    for count in np.flatnonzero(np.bincount(counts.ravel())[1:]) + 1:
        stack, row = (counts == count).nonzero()
        inner = nonzero[stack, row].nonzero()[1].reshape(-1, count)
        entries = left[stack[:, None], row[:, None], inner]
        product[stack, row] = np.matmul(entries[:, None], right[stack[:, None], inner])[:, 0]
    return product
