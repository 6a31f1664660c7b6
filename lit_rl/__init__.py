"""A PyTorch Lightning trainer for agents that act through language."""

import importlib
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lit_rl.cli.ask import ask
    from lit_rl.cli.edit import edit
    from lit_rl.experiment.runner import Experiment, build, load

__version__ = "0.2.0"
__all__ = ["Experiment", "ask", "build", "edit", "load"]

# In a checkout, datamodules/ and configs/ lie beside this package; a wheel puts them inside it.
_root = Path(__file__).parent.parent
if not (Path(__file__).parent / "datamodules").is_dir():
    __path__.append(str(_root))


def __getattr__(name: str) -> Any:
    """Import torch and Lightning only when a name needs them."""
    if name in __all__:
        # Lightning imports transformers if it is there, which asks notebooks for unused widgets.
        warnings.filterwarnings("ignore", "IProgress not found")
        module = f"cli.{name}" if name in ("ask", "edit") else "experiment.runner"
        return getattr(importlib.import_module(f"lit_rl.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
