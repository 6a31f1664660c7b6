"""Runs the notebooks at full size, and stores their outputs. Any arguments are their names."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from benchmarks.store import ROOT


def store(path: Path) -> None:
    """Progress goes to standard error, and is left out. Paths become relative."""
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    with TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=3600, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    text = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    path.write_text(text.replace(f"{folder}/", "") + "\n", encoding="utf-8")


if __name__ == "__main__":
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb")):
        if notebook.stem in (sys.argv[1:] or [notebook.stem]):
            store(notebook)
