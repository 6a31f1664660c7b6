import nbformat
import pytest
from helpers import ROOT, TINY
from nbclient import NotebookClient

COOKING = dict(option[2:].split("=") for option in TINY)
SHORT = {key: value for key, value in COOKING.items() if not key.startswith("data.")}
FEW_PASSAGES = {"data.valid_tasks": 4, "data.test_tasks": 4}
OPTIONS = {
    "language_model": {"trainer.max_epochs": 1, "collector.updates_per_epoch": 1}
    | {"collector.episodes": 8, "data.valid_tasks": 2, "data.test_tasks": 2},
    "belief_graph": {"data.test_tasks": 1},
    "own_environment": {"trainer.max_epochs": 2},
    "question_answering": {"qait": {"data.test_tasks": 1}, "imrc": SHORT | FEW_PASSAGES},
}


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_runs_at_a_tiny_size_and_draws_a_picture(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    (cell,) = (cell for cell in notebook.cells if cell.source == "options = {}")
    cell.source = f"options = {OPTIONS.get(path.stem, COOKING)}"
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert any("image/png" in data or "<img" in data.get("text/html", "") for data in shown)
    printed = "".join(output.get("text", "") for output in outputs)
    assert not any(word in printed for word in ("Warning", "FAILED", "failed", "error")), printed
