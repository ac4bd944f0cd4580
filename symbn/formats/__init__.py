"""One module for each file format. Readers only translate; the model builder validates."""
