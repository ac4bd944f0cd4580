from pathlib import Path

import pytest

pytestmark = pytest.mark.integration


def test_the_example_notebook_runs_and_shows_pictures_and_mathematics(tmp_path):
    pytest.importorskip("ipykernel", reason="the notebook needs a kernel")
    nbclient = pytest.importorskip("nbclient", reason="the notebook needs nbclient")
    import nbformat

    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    picture, answer, value, derivation, *rest = [cell.outputs[0].data for cell in notebook.cells if "outputs" in cell]
    assert 'data-node="B"' in picture["image/svg+xml"]
    assert "<math" in answer["text/html"] and "0.284172" in answer["text/html"]
    assert value["text/plain"] == "Fraction(592242590, 2084100239)"
    assert "<table" in derivation["text/html"] and "0.598525" in derivation["text/html"]
    assert all({"text/html", "text/latex"} & output.keys() for output in rest)
