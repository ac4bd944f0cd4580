"""The Python API: a thin facade over the model, the tasks and the documents."""
