"""One module for each kind of question, with the result that answers it."""
