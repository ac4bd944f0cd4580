"""One module for each command: `configure` adds its arguments and `run` carries it out."""
