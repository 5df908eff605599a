"""Parses YAML to plain dicts, lists and strings.

Types are left to the schema, so `NO` and `1e-3` mean what they say.
"""

import re
import unicodedata
from itertools import count
from typing import Any

import yaml

from nnbench import limits
from nnbench.errors import UserError

_QUOTED_PATH = re.compile(r'(?<=file:)[ \t]*"[^"\n]*"')
_BACKSLASH = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|x[0-9A-F]{2}(?![a-z]))")
_FILE_NAME = re.compile(r"\.[a-z]\w{0,3}($|:)", re.IGNORECASE)
_EMPTY = {"", "~", "null", "Null", "NULL"}


def parse_yaml(text: str) -> Any:
    """Return YAML as dicts, lists, texts and None; numbers stay text. Raise UserError for bad or huge input."""
    # In "C:\new\table.xlsx" nobody means a line break and a tab.
    text = _QUOTED_PATH.sub(lambda path: _BACKSLASH.sub(r"\\\\", path[0]), text)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark.line + 1) if error.problem_mark else 1
        raise UserError(
            f"line {line} is not valid YAML ({error.problem}). Check brackets, quotes, the blank after each colon, "
            "and that lines are indented with spaces."
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise UserError("is not valid YAML. Remove control characters and needless nesting.") from None
    return None if root is None else _convert(root, 1, count(1))


def _convert(node: yaml.Node, depth: int, values: "count[int]") -> Any:
    """Turn a YAML node into plain data. `values` counts the nodes so far, which limits what aliases can expand to."""
    limits.CONFIG_DEPTH.check(depth)
    limits.CONFIG_VALUES.check(next(values))
    if isinstance(node, yaml.ScalarNode):
        if node.style is None and node.value in _EMPTY:
            return None
        # macOS may write ö as o and two dots. These are one letter to a reader, but not to every disk.
        return node.value if _FILE_NAME.search(node.value) else unicodedata.normalize("NFC", node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_convert(item, depth + 1, values) for item in node.value]
    mapping: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value_node in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise UserError(f"line {line}: a key must be a plain word.")
        if key.value in mapping:
            raise UserError(f"line {line}: the key '{key.value}' is repeated. Keep one.")
        value = _convert(value_node, depth + 1, values)
        if key.value == "<<" and isinstance(value, dict):
            merged |= value
        else:
            mapping[key.value] = value
    return merged | mapping
