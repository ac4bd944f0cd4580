"""Learning from records: counts, EM, structure search, scores and tests."""
