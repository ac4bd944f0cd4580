"""One step of a plan on NumPy arrays, whatever their element type."""

from collections.abc import Callable, Sequence
from functools import reduce
from inspect import unwrap
from math import prod
from typing import TypeAlias

import numpy as np

from symbn.engine.numeric.arithmetic import Factor, boxed, spread
from symbn.engine.plan.steps import SMALL_PRODUCT, Scope, Step
from symbn.model.table import Array

MatrixProduct: TypeAlias = Callable[[Array, Array], Array]
"""Multiplies two stacks of matrices, as `np.matmul` does."""

_LABELS = 52
# Looking for another library's arrays among the operands takes a quarter of a small step.
_einsum = unwrap(np.einsum)


def _product(left: Array, right: Array) -> Array:
    """With nothing to sum, broadcasting saves a call to BLAS for each matrix."""
    return np.asarray(left * right if left.shape[2] == 1 else left @ right)


def contract(step: Step, operands: Sequence[Factor], dtype: type, matmul: MatrixProduct = _product) -> Array:
    """Multiply the operands and eliminate the step's variables. Only the scopes and arrays are looked at."""
    if not operands:
        return np.ones((), dtype)
    if step.maximise:
        scope = step.eliminated + step.scope
        product = reduce(np.multiply, [spread(operand, scope)[None] for operand in operands])
        result = product.max(axis=tuple(range(len(step.eliminated) + 1)))
    elif len(operands) == 2 and step.cells > SMALL_PRODUCT:
        result = by_matrices(step.scope, operands[0], operands[1], matmul)
    else:
        # einsum knows only the labels below 52, so a network with more variables needs them renumbered.
        variables = step.scope + step.eliminated
        label = variables.index if max(variables or (0,)) >= _LABELS else None
        arguments: list[Array | Sequence[int]] = []
        for operand in operands:
            arguments += operand.array, [*map(label, operand.scope)] if label else operand.scope
        result = _einsum(*arguments, range(len(step.scope)) if label else step.scope)
    return result if step.scope else boxed(result, dtype)


def by_matrices(scope: Scope, left: Factor, right: Factor, matmul: MatrixProduct) -> Array:
    """Shared variables that are kept index a stack of matrix products; those that are summed are its inner side."""
    if left.array.size < right.array.size:
        left, right = right, left
    (ours, large), (theirs, small) = _presum(left, scope + right.scope), _presum(right, scope + left.scope)
    stack: list[int] = []
    inner: list[int] = []
    down: list[int] = []
    # Following the larger operand's layout in memory keeps the copy that rearranges it cheap.
    for _, variable in sorted(zip(large.strides, ours, strict=True), reverse=True):
        group = down if variable not in theirs else stack if variable in scope else inner
        group.append(variable)
    across = [variable for variable in theirs if variable not in ours]
    size = dict(zip(ours + theirs, large.shape + small.shape, strict=True)).__getitem__
    height, depth = prod(map(size, stack)), prod(map(size, inner))
    if inner and group is inner:
        large = large.transpose([*map(ours.index, stack + down + inner)]).reshape(height, -1, depth).swapaxes(1, 2)
    else:
        large = large.transpose([*map(ours.index, stack + inner + down)]).reshape(height, depth, -1)
    small = small.transpose([*map(theirs.index, stack + across + inner)]).reshape(height, -1, depth)
    axes = stack + across + down
    return matmul(small, large).reshape([*map(size, axes)]).transpose([*map(axes.index, scope)])


def _presum(factor: Factor, needed: Scope) -> tuple[Scope, Array]:
    """Sum out the variables that only this operand has."""
    scope, array = factor.scope, factor.array
    if not (axes := tuple([axis for axis, variable in enumerate(scope) if variable not in needed])):
        return scope, array
    return tuple([v for v in scope if v in needed]), array.sum(axes, array.dtype, keepdims=True).squeeze(axes)
