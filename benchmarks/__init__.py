"""Speed beside the peers, one thread each. `python -m benchmarks` runs everything."""

import os

# BLAS reads these when NumPy is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
