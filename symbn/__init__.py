"""Exact and symbolic reasoning on Bayesian networks, with the working shown.

>>> import symbn
>>> symbn.load("burglary").posterior("B", given={"J": True, "M": True})["T"]
Fraction(592242590, 2084100239)
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from symbn.api.public import *  # noqa: F403
else:
    # The API is imported on first use, so that the command can prepare the interpreter before NumPy loads.

    def __getattr__(name):
        # `from symbn import limits` asks here first, while the API itself is being imported.
        if name in ("catalogue", "limits") or (name.startswith("_") and name != "__all__"):
            raise AttributeError(name)
        public = {key: value for key, value in vars(import_module("symbn.api.public")).items() if key[0] != "_"}
        globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module 'symbn' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return [*__getattr__("__all__"), "__version__"]
