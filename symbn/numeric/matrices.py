"""Products of stacks of big-integer matrices, on GMP.

Real tables are full of zeros, and their rescaled rows carry long common divisors. Neither need be multiplied by.
"""

import numpy as np
from gmpy2 import gcd, mpz

from symbn.model.table import Array

_WORTH_LOOKING = 1000
_WORD = 64
_to_mpz = np.frompyfunc(mpz, 1, 1)


def on_gmp(array: Array) -> Array:
    """GMP multiplies long integers several times as fast as Python does, and its results stay GMP integers."""
    return array if type(array.item(-1)) is mpz else np.asarray(_to_mpz(array), object)


def integer_matmul(left: Array, right: Array) -> Array:
    """`left @ right`, where `left` is the smaller."""
    (_, across, inner), down = left.shape, right.shape[2]
    if left.size * down < _WORTH_LOOKING or inner == 1:
        return np.matmul(left, right)
    if across >= 4 and down >= 4 and right.flat[-1].bit_length() + right.flat[0].bit_length() > 20 * _WORD:
        left, right = _move_divisors(left, right)
    density = np.count_nonzero(left) / left.size
    if across >= 8 and np.count_nonzero(right) / right.size < density / 2:
        return _sparse(right.swapaxes(1, 2), left.swapaxes(1, 2)).swapaxes(1, 2)
    return _sparse(left, right) if down >= 4 else np.matmul(left, right)


def _move_divisors(left: Array, right: Array) -> tuple[Array, Array]:
    """Take each column's common divisor out of `left`, and multiply it into `right` once instead of once a row."""
    if not any(gcd(*column) >> 2 * _WORD for column in left[0, :, :4].T.tolist()):
        return left, right
    divisors = np.array([[gcd(*column) or 1 for column in matrix] for matrix in left.swapaxes(1, 2).tolist()], object)
    return left // divisors[:, None, :], right * divisors[:, :, None]


def _sparse(left: Array, right: Array) -> Array:
    """Skip the zeros of `left`: its rows with equally many nonzero entries are gathered into one dense product."""
    nonzero = left.astype(bool)
    if np.count_nonzero(nonzero) > 0.75 * left.size:
        return np.matmul(left, right)
    counts = nonzero.sum(axis=2)
    product = np.full((*counts.shape, right.shape[2]), mpz(0), object)
    for count in np.flatnonzero(np.bincount(counts.ravel())[1:]) + 1:
        stack, row = (counts == count).nonzero()
        inner = nonzero[stack, row].nonzero()[1].reshape(-1, count)
        entries = left[stack[:, None], row[:, None], inner]
        product[stack, row] = np.matmul(entries[:, None], right[stack[:, None], inner])[:, 0]
    return product
