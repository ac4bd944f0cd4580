"""The case in docs/sensitivity.md, on the alarm network that pgmpy ships."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.networks import path
from symbn.shells.cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "sensitivity.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```sh\nsymbn (ask alarm[^\n]*)\n```\n\n```text\n(.*?)\n```", PAGE, re.S)


@pytest.mark.integration
@pytest.mark.skipif(find_spec("pgmpy") is None, reason="the network comes with pgmpy")
@pytest.mark.parametrize("number", range(3))
def test_the_page_shows_what_is_printed(number, capsys, monkeypatch):
    command, shown = EXAMPLES[number]
    monkeypatch.chdir(path("alarm").parent)
    monkeypatch.setenv("COLUMNS", "100")
    assert main(shlex.split(command)) == 0
    printed = capsys.readouterr().out
    assert [part for part in shown.split("...") if part.strip() not in printed] == []
