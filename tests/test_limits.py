import re
from pathlib import Path

from symbn import limits

UNITS = {"": 1, "MiB": 2**20, "GiB": 2**30}


def test_the_page_states_every_limit_with_its_value():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| ([\d,.]+) ?(\w*) \|", page)
    stated = {name: float(number.replace(",", "")) * UNITS[unit] for name, number, unit in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
