import ast
import re
import subprocess
import sys

import nbformat
import papermill
import pytest

from osmlib.project import project_path
from osmlib.report.parameters import parameters_cell

NOTEBOOKS = sorted(project_path("notebooks").glob("*.ipynb"))
BOTH, AVAILABILITY = ("availability", "acquisition"), project_path("notebooks") / "02_oracle_availability.ipynb"
STUDIES = {"00": BOTH, "01": (), "02": BOTH[:1], "03": BOTH[1:], "04": BOTH, "08": BOTH[:1]}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_has_no_outputs_and_one_parameters_cell_that_papermill_can_list(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    (parameters,) = [cell.source for cell in cells if "parameters" in cell.metadata.get("tags", ())]
    assert not any(cell.outputs for cell in cells)
    listed = papermill.inspect_notebook(str(path))
    assert list(listed) == [statement.targets[0].id for statement in ast.parse(parameters).body]
    assert all(len(parameter["help"]) > 10 for parameter in listed.values())
    assert path.stem == "explore" or parameters == parameters_cell(*STUDIES.get(path.stem[:2], ("beyond",)))


def run_alone(tmp_path, *parameters):
    command = [sys.executable, "-m", "papermill", AVAILABILITY, "out.ipynb", *parameters]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    outputs = [output for cell in nbformat.read(tmp_path / "out.ipynb", 4).cells for output in cell.get("outputs", ())]
    return done, [output.get("data", {}) for output in outputs]


def test_a_notebook_runs_alone_with_a_list_that_arrives_as_text(tmp_path):
    parameters = [
        "-p",
        "availabilities",
        "[0.1, 1.0]",
        "-p",
        "budget",
        "0.2",
        "-p",
        "strategies",
        "random",
        "-p",
        "seeds",
        "1",
    ]
    done, outputs = run_alone(tmp_path, *parameters)
    text = "\n".join(output.get("text/markdown", "") for output in outputs).replace("\\", "")
    assert done.returncode == 0, done.stderr[-3000:]
    assert "| availability | 0.1, 1.0 |" in text and "0.2 (the paper: 0.1)" in text and "had to be left out" in text
    assert sum("image/png" in output for output in outputs) == 4


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("availabilities", "high", "availabilities cannot be"), ("budgte", "0.2", "Did you mean 'budget'")],
)
def test_a_bad_parameter_stops_a_notebook_at_once(tmp_path, name, value, message):
    done, outputs = run_alone(tmp_path, "-p", name, value)
    assert done.returncode and message in done.stderr and len(outputs) == 1


@pytest.mark.parametrize("page", ["extending.md", "python.md"])
def test_the_manuals_examples_run(page):
    examples = re.findall(
        r"```python\n(.*?)```", (project_path("book") / "manual" / page).read_text(encoding="utf-8"), re.S
    )
    namespace = {}
    for example in examples:
        assert example.count("\n") < 20
        exec(example, namespace)
        scores = namespace.pop("scores", None)
        assert scores is None or scores["log_loss"].between(0, 5).all()
    assert "stream" in namespace
