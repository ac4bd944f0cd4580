"""The immutable network, its events and questions, and the one builder that validates it."""
