"""This package makes a study's figures, each in a file of its own.

Start with `plot.py`, which says what a figure is and how to add one. A plot makes a `Chart` of plain data, `drawing/`
renders that, and `writing.py` writes the files.

The figures' names are checked before any run, so this module imports none of them.
"""

from pathlib import Path

_FOLDERS = ("progress", "scores", "runs", "model", "series", "functions")

# By the figure's name. A file whose name starts with an underscore holds what those of its folder share.
MODULES = {
    path.stem.replace("_", "-"): f"{__name__}.{folder}.{path.stem}"
    for folder in _FOLDERS
    for path in sorted((Path(__file__).parent / folder).glob("[!_]*.py"))
}
