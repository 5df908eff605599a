"""Defines the command line: each command's arguments, and the exit codes.

Start at a command below, which hands its work to another module of this package. Those are imported inside each
command, so that `--help` is instant. A command's docstring is its `--help` text.
"""

import gc
import inspect
import os
import sys
from collections.abc import Callable
from glob import glob
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import nnbench
from nnbench.errors import UserError

app = typer.Typer(
    help="Does this optimizer really train a better network? Start with: nnbench init",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Figures = Annotated[bool, Option(help="Draw the figures.")]
Columns = list[str] | None
TableOutput = Annotated[Path | None, Option("--output", "-o", help="A .csv or .xlsx file. [default: standard output]")]

# The options that say how a table is read, by the names of the config's keys. Each is None unless it is typed.
_READING_OPTIONS = {
    "sheet": Annotated[str | None, Option(help="The sheet's name, or its number from 1.")],
    "cells": Annotated[str | None, Option(help="The part to read, as in B2:F41.")],
    "header": Annotated[str | None, Option(help="true, false, or the header's row number.")],
    "transpose": Annotated[bool | None, Option("--transpose/--no-transpose", help="Each sample is a column.")],
    "encoding": Annotated[str | None, Option(help="Found if empty, among UTF-8, UTF-16, GBK and Windows-1252.")],
    "separator": Annotated[str | None, Option(help="One character, tab or blank.")],
    "decimal": Annotated[str | None, Option(help="The decimal mark: . or ,")],
    "variables": Annotated[
        Columns, Option("--variables", "--variable", help="A variable of a .mat file; repeat for several.")
    ],
    "row_names": Annotated[
        bool | None, Option("--row-names/--no-row-names", help="The header has no cell for the first column, as in R.")
    ],
    "missing": Annotated[
        Columns, Option(help="A word or number that means no value; repeat for several. '' for none.")
    ],
    "date_order": Annotated[str | None, Option(help="dmy, mdy or ymd: the order of day, month and year.")],
}


def _with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the options for reading a table in place of a command's `**reading`, in the signature that Typer reads."""
    signature = inspect.signature(command)
    parameters = [parameter for parameter in signature.parameters.values() if parameter.name != "reading"]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _READING_OPTIONS.items()
    ]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def _print_version(wanted: bool) -> None:
    """Print nnbench's version and exit, if --version was given."""
    if wanted:
        print(f"nnbench {nnbench.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    configs: Annotated[list[Path], Argument(help="YAML configs.", metavar="CONFIG...")],
    out: Annotated[Path, Option(help="Where each config's folder goes.")] = Path("results"),
    seeds: Annotated[int | None, Option(min=1, help="In place of the config's seeds.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Worker processes. [default: all cores]")] = None,
    changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="As in network.hidden=5.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show how the data is read and what would run.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    figures: Figures = True,
) -> None:
    """Run what is missing of each config, print the tables and write the report."""
    from nnbench.cli import studies

    plans = studies.plan_all(_matching(configs), changes or [], seeds, out)
    if dry_run:
        studies.describe(plans, out)
    elif not studies.run_all(plans, out, jobs, scheduler, figures):
        raise typer.Exit(1)


@app.command()
def compare(
    places: Annotated[
        list[Path] | None, Argument(help="Studies, folders of them, or configs. [default: results]", metavar="PLACE...")
    ] = None,
    out: Annotated[Path, Option(help="Where the folder `comparison` goes.")] = Path("results"),
    figures: Figures = True,
) -> None:
    """Put studies side by side. Of a config, and of what a study has under `compare_with`, run what is missing."""
    from nnbench.cli import studies

    studies.compare(_matching(places or []), out, figures)


@app.command()
def reproduce(
    readings: Annotated[bool, Option("--readings", help="Test the papers' claims on their other readings.")] = False,
    out: Annotated[Path, Option(help="Where the page and the studies go.")] = Path("results"),
    jobs: Annotated[int | None, Option(min=1, help="Worker processes. [default: all cores]")] = None,
) -> None:
    """Run the two papers' studies, and judge each of their claims."""
    from nnbench.cli import papers

    if readings:
        papers.reproduce_readings(out, jobs)
    else:
        papers.reproduce(out, jobs)


@app.command()
@_with_reading_options
def init(
    context: typer.Context,
    table: Annotated[Path | None, Argument(help="Your data: CSV, text, xlsx, xls or mat.")] = None,
    target: Annotated[Columns, Option(help="The column to predict, by name or position; repeat for several.")] = None,
    inputs: Annotated[Columns, Option(help="An input column; repeat for several.")] = None,
    ignore: Annotated[Columns, Option(help="A column to leave out.")] = None,
    categorical: Annotated[Columns, Option(help="An input whose numbers are labels.")] = None,
    task: Annotated[str | None, Option(help="regression or classification.")] = None,
    letter_case: Annotated[str | None, Option(help="ignore or keep: are the labels Yes and yes one?")] = None,
    time: Annotated[Columns, Option(help="The column of dates; repeat for its parts. false for none.")] = None,
    group: Annotated[
        str | None, Option(help="A column of units, such as tools, whose rows stay together. false for none.")
    ] = None,
    totals: Annotated[str | None, Option(help="drop or keep: rows that look like totals.")] = None,
    real: Annotated[Columns, Option(help="Beside --missing: a number that looks like a code, and is none.")] = None,
    test_file: Annotated[str | None, Option(help="A second table that holds the test rows.")] = None,
    test_sheet: Annotated[str | None, Option(help="Its sheet; alone, another sheet of your table.")] = None,
    lags: Annotated[
        str | None, Option(help="Forecast from this many past values, or from some, as in 1,2,12; or auto.")
    ] = None,
    horizon: Annotated[int | None, Option(min=1, help="With --lags: the steps ahead to train and score.")] = None,
    ahead: Annotated[Columns, Option(help="With --lags: an input that is known for the steps to come.")] = None,
    **reading: Any,
) -> None:
    """Write the example configs into configs/, or a starter config for your table. Overwrites nothing."""
    from nnbench.cli import starters

    options = _given(context, "table")
    if table:
        starters.write_starter(table, options)
    elif options:
        raise UserError("these options need a table, as in: nnbench init yield.xlsx --target yield")
    else:
        starters.write_examples()


@app.command()
@_with_reading_options
def predict(
    context: typer.Context,
    model: Annotated[Path, Argument(help="A file from a study's models folder.")],
    table: Annotated[Path, Argument(help="The rows to predict for.")],
    output: TableOutput = None,
    interval: Annotated[float | None, Option(help="Add a prediction interval of this level, such as 0.9.")] = None,
    probabilities: Annotated[bool, Option("--probabilities", help="Add each class's probability.")] = False,
    **reading: Any,
) -> None:
    """Write a table's rows again, with a model's predictions in the last columns."""
    from nnbench.cli.predictions import write_predictions

    options = _given(context, "model", "table", "output", "interval", "probabilities")
    write_predictions(model, table, output, interval, probabilities, options)


@app.command()
@_with_reading_options
def forecast(
    context: typer.Context,
    model: Annotated[Path, Argument(help="A file from the models folder of a study with `lags`.")],
    table: Annotated[Path, Argument(help="The series so far; then any inputs that are known ahead.")],
    steps: Annotated[int | None, Option(min=1, help="How far ahead. [default: the model's horizon]")] = None,
    output: TableOutput = None,
    interval: Annotated[float | None, Option(help="The level of the band. [default: 0.9]")] = None,
    **reading: Any,
) -> None:
    """Write the values that follow a series' last row, with their dates and a band."""
    from nnbench.cli.forecasts import write_forecast

    options = _given(context, "model", "table", "steps", "output", "interval")
    write_forecast(model, table, steps, output, interval, options)


@app.command()
@_with_reading_options
def optimize(
    context: typer.Context,
    model: Annotated[Path, Argument(help="A study's best model, from its models folder.")],
    table: Annotated[Path, Argument(help="The table that it was trained on.")],
    maximize: Annotated[Columns, Option(metavar="NAME", help="A target, a class or an input to raise.")] = None,
    minimize: Annotated[Columns, Option(metavar="NAME", help="One to lower. Two goals give a trade-off.")] = None,
    fix: Annotated[Columns, Option(metavar="A=3", help="Hold an input at a value or a label.")] = None,
    range: Annotated[Columns, Option(metavar="A=10:20", help="An input's range, in place of the table's.")] = None,
    require: Annotated[Columns, Option(metavar='"Z<=5"', help="A limit on a target, a class or an input.")] = None,
    sum: Annotated[Columns, Option(metavar="A,B,C=100", help="Inputs that must add up to a total.")] = None,
    step: Annotated[Columns, Option(metavar="A=0.5", help="An input takes only multiples of this.")] = None,
    anywhere: Annotated[bool, Option("--anywhere", help="Search the whole box, also far from the rows.")] = False,
    count: Annotated[int | None, Option(help="The most settings. [default: 5; 7 for a trade-off]")] = None,
    interval: Annotated[float | None, Option(help="The level of the intervals. [default: 0.9]")] = None,
    output: TableOutput = None,
    **reading: Any,
) -> None:
    """Find settings of the inputs that are worth an experiment, the best first."""
    from nnbench.cli.settings import write_settings

    write_settings(model, table, output, _given(context, "model", "table", "output"))


@app.command()
def export(
    model: Annotated[Path, Argument(help="A file from a study's models folder.")],
    output: Annotated[Path, Option("--output", "-o", help="net.m for MATLAB, net.xlsx for Excel, net.py for Python.")],
) -> None:
    """Write a model, with its preprocessing, as a file that needs no nnbench."""
    from nnbench.cli.terminal import say
    from nnbench.export import exported
    from nnbench.outputs import OutputFile
    from nnbench.problems.kinds import load_model

    loaded = load_model(model)
    if output.exists() and output.samefile(model):
        raise UserError(f"{output} is the model itself. Give -o another file.")
    OutputFile(output, say).write(exported(loaded, output))
    say(f"Wrote {output}.", "")


@app.command("list")
def list_(
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of a config.")] = False,
) -> None:
    """Show the algorithms with their options, and the built-in data sets."""
    from nnbench.cli import catalogue

    if schema:
        catalogue.show_schema()
    else:
        catalogue.show_catalogue()


@app.command()
def check(
    optimizer: Annotated[str, Argument(metavar="FILE", help="A .m or .py file, a name, or an entry in braces.")],
) -> None:
    """Test that an optimizer ends, repeats under a seed, and improves."""
    from nnbench.cli import catalogue

    if not catalogue.show_checks(optimizer):
        raise typer.Exit(1)


def _matching(paths: list[Path]) -> list[Path]:
    """Expand patterns such as configs/*.yaml, which the shells of Windows leave to the program."""
    matches = ([path] if path.exists() else sorted(map(Path, glob(str(path)))) or [path] for path in paths)  # noqa: PTH207
    return [path for paths in matches for path in paths]


def _given(context: typer.Context, *others: str) -> dict[str, Any]:
    """Return the options that were typed, except the `others`. They have the names of the config's keys."""
    typed = {key: value for key, value in context.params.items() if key not in others and value not in (None, (), [])}
    return {key: list(value) if isinstance(value, tuple) else value for key, value in typed.items()}


def main() -> None:
    """Run the command line. A user's error is printed without a traceback, and exits with status 2."""
    # Read when NumPy loads. Its threads would only compete with the worker processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # else a fifth of the time for imports goes into collecting no garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="nnbench", windows_expand_args=False)  # `--missing ?` is no pattern of file names
    except UserError as error:
        from nnbench.cli.terminal import say

        say(str(error), "error")
        sys.exit(2)
    finally:
        gc.freeze()  # nor is there any point in collecting on the way out
