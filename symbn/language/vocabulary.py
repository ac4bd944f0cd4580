"""These have moved to `symbn.model.vocabulary`."""

from symbn.model.model import Model
from symbn.model.vocabulary import Vocabulary, fold, spellings

__all__ = ["Vocabulary", "fold", "spellings", "vocabulary"]


def vocabulary(model: Model) -> Vocabulary:
    return model.words
