import os

import pytest
from hypothesis import HealthCheck, settings

# Printed lines wrap as they do in a pipe, whatever terminal runs the tests.
os.environ["COLUMNS"] = "100"

# Seeded and quick by default; HYPOTHESIS_PROFILE=thorough searches for longer, with fresh randomness.
settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(params=["small", "large"])
def engine(request, monkeypatch):
    """Run a test twice: as it is, and with the machinery for large networks switched on for its small ones."""
    if request.param == "large":
        monkeypatch.setattr("symbn.engine.numeric.contract.SMALL_PRODUCT", 0)
        monkeypatch.setattr("symbn.engine.numeric.matrices._SKIPPING", -100)
        monkeypatch.setattr("symbn.engine.numeric.integers._WORK_WORTH_GMP", 0)
        monkeypatch.setattr("symbn.engine.numeric.integers._BITS_WORTH_GMP", 12)
        monkeypatch.setattr("symbn.engine.numeric.evaluate._STEPS_NOT_WORTH_FREEING", 0)
        monkeypatch.setattr("symbn.engine.numeric.contract._LABELS", 0)
        monkeypatch.setattr("symbn.engine.numeric.integers._USES_WORTH_CANCELLING", 1)
        monkeypatch.setattr("symbn.engine.numeric.integers._DIVISOR_WORTH_CANCELLING", 2)
        for arithmetic in ["integers.Integers", "floats.Floats"]:
            monkeypatch.setattr(f"symbn.engine.numeric.{arithmetic}.small_product", 0)
        monkeypatch.setattr("symbn.engine.plan.rewrite._SECONDS_PER_TABLE_WORTH_IMPROVING", 0)
        monkeypatch.setattr("symbn.engine.plan.search._TRIAL_SECONDS_PER_FACTOR", 1e-7)
        monkeypatch.setattr("symbn.engine.plan.search._SHARE_FOR_ORDERS", 0.02)
        monkeypatch.setattr("symbn.engine.plan.search._SHARE_FOR_REGROUPING", 10)
