"""What a plain run may import. A short run is mostly imports, so this holds its time without a clock."""

import subprocess
import sys

import pytest

# msgspec and Lark import typing_extensions, regex and interegular if those are installed.
LIBRARIES = {"lark", "numpy", "msgspec", "platformdirs", "rich", "typing_extensions", "regex", "interegular"}
MOST_MODULES = 175
RUNS = {
    "command": "from symbn.shells.cli import main; assert main(['derive', 'burglary', 'P(B | J, M)']) == 0",
    "python": "import symbn; print(symbn.load('burglary').ask('P(B | J, M)'))",
}


@pytest.mark.parametrize("name", RUNS)
def test_a_plain_run_imports_little(name):
    new = "(name for name, module in sys.modules.items() if name not in before and getattr(module, '__file__', None))"
    script = f"import sys; before = set(sys.modules); {RUNS[name]}; print(*{new})"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True)
    modules = done.stdout.decode().splitlines()[-1].split()
    packages = {module.partition(".")[0] for module in modules}
    assert {each for each in packages - sys.stdlib_module_names if not each.startswith("symbn")} <= LIBRARIES
    assert sum(module.startswith("symbn.") for module in modules) <= MOST_MODULES
