"""The command line, the prompt and the page: thin shells over the Python API."""
