"""From results to documents: the answer, and the working behind it."""
