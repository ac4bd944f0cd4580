import os

from hypothesis import HealthCheck, settings

# Seeded and quick by default; HYPOTHESIS_PROFILE=thorough searches for longer, with fresh randomness.
settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
