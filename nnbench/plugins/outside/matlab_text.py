"""Writes MATLAB text: a value as a literal, and a user's source with the edits that let Octave run it."""

import re
from pathlib import Path
from typing import Any

import numpy as np

_SEEDING = re.compile(r"""\brandn?\s*\((?=\s*['"](?:state|seed|twister)['"]\s*,)|\bRandStream(?:\.\w+)?\s*\(""")
_OWN_PATH = re.compile(r"""\bmfilename\s*\(\s*['"]fullpath['"]\s*\)""")
_REDUCTION = re.compile(r"(?<![\w.])(max|min|sum|prod|mean|median|mode|std|var|any|all)\s*\(")
_NEWER_OPTION = re.compile(r""",(\s|\.\.\.)*(['"](all|omitnan|includenan|linear)['"]|\[1[ ,]+2\])\s*[,)]""")


def for_octave(source: str, path: Path) -> str:
    """Return the source without its own seeding, and with calls such as `max(X, [], 'all')` sent to a stand-in.

    Only those calls are changed, because a stand-in for every `max` and `sum` would slow each run down. If the
    source asks for its own path, it gets `path`, and not that of the edited copy.
    """

    def redirected(call: re.Match[str]) -> str:
        has_option = _NEWER_OPTION.search(_own_arguments(call.string, call.end()))
        return f"nnbench_reduce(@{call[1]}, " if has_option else call[0]

    source = _OWN_PATH.sub(lambda _: literal(str(path.with_suffix(""))), source)
    return _REDUCTION.sub(redirected, _SEEDING.sub("nnbench_ignore(", source))


def seeds_itself(source: str) -> bool:
    """Return whether the source, outside its comments, seeds the generators in a way that only an edit can prevent."""
    return bool(_SEEDING.search(re.sub(r"%.*", "", source)))


def _own_arguments(source: str, start: int) -> str:
    """Return the text from `start` to the bracket that closes the call, without what lies in inner brackets."""
    depth, kept = 0, []
    for place in range(start, len(source)):
        if depth == 0:
            kept.append(source[place])
        depth += (source[place] == "(") - (source[place] == ")")
        if depth < 0:
            break
    return "".join(kept)


def literal(value: Any) -> str:
    """Return MATLAB's text for a value.

    A list of numbers becomes a row, a list of such lists a matrix, a dict a struct, and any other list a cell array.
    """
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if value is None:
        return "[]"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return f"char({literal(list(value.encode()))})"
    if isinstance(value, dict):
        return "struct(" + ", ".join(f"{literal(key)}, {{{literal(item)}}}" for key, item in value.items()) + ")"
    if not isinstance(value, list | tuple):
        return repr(value)
    if _is_row(value):
        return "[" + ", ".join(map(literal, value)) + "]"
    if all(map(_is_row, value)) and len(set(map(len, value))) == 1:
        return "[" + "; ".join(map(literal, value)) + "]"
    return "{" + ", ".join(map(literal, value)) + "}"


def _is_row(value: Any) -> bool:
    """Return whether the value is a list or tuple that holds only numbers."""
    return isinstance(value, list | tuple) and all(isinstance(item, int | float) for item in value)
