"""Every limit on size, in one place. Each is far above real use; docs/limits.md explains them."""

FILE_BYTES = 256 * 2**20
"""A network file, after decompression."""

QUESTION_CHARACTERS = 1_000_000

NESTING = 100
"""Brackets within brackets, in a question, a formula or a file."""

DIGITS = 100_000
"""Digits in one number of the input, counting those that its exponent or a power stands for."""

DEGREE = 10_000
"""The degree of a power of a formula in letters."""

PARENTS = 50
"""Parents of a variable that has a table."""

TABLE_ENTRIES = 20_000_000
"""Entries in one table of a network."""

ANSWER_ROWS = 1_000_000
"""Rows in one answer, such as a joint distribution."""

FORMULA_TERMS = 1_000_000
"""Terms in an expanded formula. A longer one stays factored."""

SECONDS = 600.0
"""The predicted time of one plan, unless the user allows more."""

MEMORY_SHARE = 0.5
"""The share of free memory that one plan may take, unless the user says how much."""
