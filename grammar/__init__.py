"""The Lark grammars, installed as the package symbn_grammar."""
