from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from symbn.engine.numeric.matrices import integer_matmul, on_gmp

sides, densities = st.sampled_from([1, 4, 9, 16]), st.sampled_from([0, 0.1, 0.6, 1])


@given(st.tuples(st.integers(1, 3), sides, sides, sides), densities, densities, st.integers(0, 99))
def test_the_product_is_the_plain_one(monkeypatch, shape, density, their_density, seed):
    monkeypatch.setattr("symbn.engine.numeric.matrices._AT_ONCE", 6000)
    monkeypatch.setattr("symbn.engine.numeric.matrices._SKIPPING", 0)
    (stack, across, inner, down), random = shape, Random(seed)

    def matrices(shape, density, bits):
        entries = [(random.getrandbits(bits) - 9) * (random.random() < density) for _ in range(np.prod(shape))]
        return np.array(entries, object).reshape(shape)

    left = matrices((stack, across, inner), density, 6)
    right = matrices((stack, inner, down), their_density, 2000)
    assert integer_matmul(on_gmp(left), on_gmp(right)).tolist() == (left @ right).tolist()
