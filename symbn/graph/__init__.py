"""Graphs on the variables 0 … n − 1: no names, no numbers."""
