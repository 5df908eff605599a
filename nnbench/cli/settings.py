"""Carries out the command `optimize`."""

from pathlib import Path
from typing import Any

from nnbench.best_settings import optimize
from nnbench.cli.predictions import table_file, write_table
from nnbench.cli.terminal import say


def write_settings(model: Path, source: Path, output: Path | None, options: dict[str, Any]) -> None:
    """Search a saved model for the best input settings, write them to `output` or print them, and add notes."""
    file = table_file(output, model, source)
    settings = optimize(model, source, **options)
    write_table(settings.table, file)
    for note in settings.notes:
        say(note, "")
    if any(remark.kind == "whole" for remark in settings.found.remarks):
        say("To let an input take other values, give it a step, as in --step NAME=0.1.", "")
