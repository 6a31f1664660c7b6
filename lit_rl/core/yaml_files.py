"""Reading users' YAML. It builds plain data only."""

from pathlib import Path
from typing import Any

import yaml

from lit_rl.core.errors import UserError, require
from lit_rl.core.files import read_text


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, whose earlier value would silently be lost."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is named twice", key.start_mark
                )
            seen.add(key.value)
        return node


def read_yaml(
    path: Path, expected: str = "a config must be a mapping of options"
) -> dict[Any, Any]:
    """`expected` is the message for a file that holds no mapping."""
    try:
        written = yaml.load(read_text(path), _Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise UserError(f"{path}{where}: not valid YAML: {problem or error}") from error
    require(isinstance(written, dict), f"{path}: {expected}")
    return dict(written)
