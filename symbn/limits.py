"""Every limit on size, in one place. Each is far above real use; docs/limits.md explains them."""

FILE_BYTES = 256 * 2**20
"""A network file, after decompression."""

DATA_BYTES = 2 * 2**30
"""A file of records, after decompression."""

HEADER_ROWS = 200
"""Rows at the top of a file of records in which the header is looked for."""

RECORD_CASES = 10**15
"""The sum of a column of counts."""

FOLDED_CASES = 10**9 - 1
"""Cases that are dealt into folds, which is as many as NumPy can deal."""

RECORD_CELLS = 500_000_000
"""Cells computed for one record, or for one of many values of the letters."""

EM_STEPS = 5000
"""Steps of EM on its way to convergence, unless the user gives their number."""

SEARCHED_ENTRIES = 1_000_000
"""Entries in a table to which the search for arcs adds a parent."""

LEARNED_STATES = 100
"""Different values in a column that becomes a variable, when no network is given; bins of a measurement."""

REQUEST_BYTES = 32 * 2**20
"""One request from the page."""

QUESTION_CHARACTERS = 1_000_000

NESTING = 100
"""Brackets within brackets, or sums within sums, in a question, a formula or a file."""

DIGITS = 100_000
"""Digits in one number of the input, counting those that its exponent or a power stands for."""

DEGREE = 10_000
"""The degree of a power of a formula in letters."""

FORMULA_DIGITS = 50_000_000
"""Digits in the numerator or the denominator of a formula that arithmetic in a question makes."""

CANCELLING_SIZE = 1_000_000_000
"""Digits times degree of the smaller of two polynomials whose common factor is cancelled."""

LISTED_DIGITS = 1_000_000
"""Digits in a formula that a row of `sensitivity` gives, or that is factored for display."""

STABLE_STATES = 1000
"""States of a variable for which `sensitivity` tells where the most probable one stays so."""

RANGE_STATES = 100_000
"""States that ranges such as 1..6 give one variable."""

FILE_RANGE_STATES = 2_000_000
"""Those of all the variables in a file."""

PARENTS = 50
"""Parents of a variable that has a table."""

TABLE_ENTRIES = 20_000_000
"""Entries in one table of a network, or in all the gates of one event or term."""

EXPANDED_ENTRIES = 4_200_000
"""Entries in the full table of a rule or a noisy-OR, where something needs that table."""

EXPANDED_FORMULAS = 10_000
"""The same, if it has letters."""

FORMULA_ROWS = 100_000
"""Cases for which an entry that is a formula in the parents is worked out."""

UNROLLED_VARIABLES = 500_000
"""Variables in the time slices that one question needs."""

CHAIN_STATES = 500
"""Joint states that one slice passes to the next, for the long run. It bounds the period too."""

CHAIN_STATES_IN_LETTERS = 16

WIDTH = 100
"""Variables joined in one step of elimination. No wider plan could run, so the search for an order stops there."""

ANSWER_ROWS = 1_000_000
"""Rows in one answer, such as a joint distribution."""

LISTED = 5000
"""Paths, separators, back-door sets or settings of `do(X = *)` in one answer."""

IDENTIFIED_PARTS = 3000
"""Probabilities, sums and products in the formula that `identify` builds for one district."""

IDENTITY_ROWS = 10_000
"""Joint states of the bare names in an identity that are all compared."""

SCRIPT_BYTES = 2**20
"""A file of working to be marked."""

SCRIPT_CHARACTERS = 200_000

SCRIPT_LINE = 5_000
"""Characters in one line of working, and in a formula that is wrapped over several."""

SCRIPT_SLICES = 1000
"""The last time slice that working may name."""

SCRIPT_SECONDS = 10
"""Marking one script."""

FACT_WORLDS = 16_384
"""Joint states of the variables in a file of facts."""

FACT_CONDITIONS = 200
"""Statements in a file of facts, and the linear conditions that they come to."""

FACT_SECONDS = 30
"""Seconds spent, as a file of facts is read, on whether they conflict and which do."""

FACT_ROWS = 256
"""Rows in a distribution that is bounded by facts."""

CONFLICT_TRIALS = 500
"""Smaller sets of facts that are tried, once a conflict is found from which none can be left out."""

IDENTITY_LETTERS = 40
"""Letters in the tables with which an identity is proven, when no chain of rules is found."""

FORMULA_TERMS = 1_000_000
"""Terms in an expanded formula. A longer one stays factored."""

PIECES = 1000
"""Pieces of a maximum expected utility in one letter."""

SAMPLES = 10**9
"""Samples in one estimate or file."""

SAMPLE_CELLS = 250_000_000
"""Cases times variables in a sample that is held in memory."""

GIBBS_BLOCK_CELLS = 30_000
"""Cells computed in resampling variables that zeros tie together."""

VARIANTS = 5000
"""Variants of a worksheet, or students, in one run."""

DRAWS = 5000
"""Draws in a row that fail a worksheet's conditions, after which the search stops."""

IMAGE_BYTES = 32 * 2**20
"""An image in a worksheet."""

PLOT_SEEDS = 1000
"""Seeds in a convergence plot."""

PAGE_SECONDS = 60
"""One question on the page, unless the user allows more."""

ENTRY_SYMBOLS = 2_000
"""Entries that `in terms of *` turns into symbols."""

ROOT_DEGREE = 400
"""The degree of a polynomial whose roots `solve` or `range` needs, counting a repeated factor once."""

ROOT_SIZE = 500_000_000
"""That degree squared, times the digits of the longest coefficient. The time to factor it grows with this."""

RANGE_SIZE = 2_000_000
"""Unknowns times terms of a formula that `range` bounds by its slopes."""

REGION_SIZE = 5_000_000
"""Bernstein coefficients of the formula in `regions`, times those along its longest axis."""

REGION_COEFFICIENTS = 16_000_000
"""Floats for the boxes that `regions` has open at once. It stops there, and says how much is undecided."""

SPREAD_UNKNOWNS = 500
"""Numbers with distributions in one `spread`."""

SECONDS = 600.0
"""The predicted time of one plan, unless the user allows more."""

MEMORY_SHARE = 0.5
"""The share of free memory that one plan may take, unless the user says how much."""

TARGET_STATES = 1000
"""Joint states of the target of I(…; *), each of which takes a pass over the network."""
