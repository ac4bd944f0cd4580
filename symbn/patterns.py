"""Regular expressions that are compiled when first used. There are many, and a short run needs few."""

import re
from typing import cast


class _Deferred:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self.pattern), name))
        return found


def regex(pattern: str) -> re.Pattern[str]:
    """Use its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Deferred(pattern))
