"""Speed beside the peers, one thread each. `python -m benchmarks` runs everything."""

import logging
import os

# BLAS reads these when NumPy is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
# Most of the networks have rounded rows, and each reading would say so.
logging.getLogger("symbn").setLevel(logging.ERROR)
