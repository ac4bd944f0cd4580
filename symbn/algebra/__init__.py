"""The scalars that answers are made of: fractions, formulas in letters and intervals."""
