import os

import pytest
from hypothesis import HealthCheck, settings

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
        for module in ["plan.steps", "plan.rewrite", "numeric.contract"]:
            monkeypatch.setattr(f"symbn.{module}.SMALL_PRODUCT", 0)
        monkeypatch.setattr("symbn.plan.rewrite._SECONDS_PER_TABLE_WORTH_IMPROVING", 0)
        monkeypatch.setattr("symbn.plan.orders._SHARE_SPENT_SEARCHING", 15)
