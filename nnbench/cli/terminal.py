"""Prints to the terminal. Results go to standard output; progress and notes go to standard error."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segments
from rich.table import Table as RichTable
from rich.text import Text

from nnbench.report.escape import one_line

if TYPE_CHECKING:
    from nnbench.study.execute import Advance

# Labels such as [red] and :smile: are text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

WIDTH = 100  # columns
_RUNS_TO_ESTIMATE = 30

_BREAKABLE = re.compile(r"(?:[^\s\u4e00-\u9fff]*[\\/]\S*|[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+)[，。；：、）]*\s*")
_PLAIN_SIGNS = str.maketrans({"†": "+", "²": "2", "±": "+-", "×": "x", "−": "-"})


def text(words: str, style: str = "") -> Text:
    """Return the words as one line of styled text.

    What the terminal cannot encode is escaped here, so that columns are measured as they are printed.
    """
    words = one_line(words)
    if not out.encoding.startswith("utf"):
        words = words.translate(_PLAIN_SIGNS).encode(out.encoding, "backslashreplace").decode(out.encoding)
    return Text(words, style)


def print_wrapped(console: Console, words: str, style: str = "", indent: int = 0) -> None:
    """Print words wrapped at WIDTH, with the lines after the first indented.

    A path or a command is never broken, and Chinese breaks anywhere.
    """
    line = ""
    for piece in _BREAKABLE.findall(text(words).plain):
        if line.strip() and cell_len(line + piece.rstrip()) > WIDTH:
            console.print(Text(line.rstrip(), style))
            line = " " * indent
        line += piece
    console.print(Text(line, style))


def say(message: str, kind: str = "note") -> None:
    """Print a message to standard error, after its `kind` if that is not empty.

    A note is wrapped. An error, or a message with what to type next, stays one line that can be copied.
    """
    if kind == "note":
        print_wrapped(err, f"note: {message}", indent=2)
    else:
        err.print(text(f"{kind}: {message}" if kind else message, "red" if kind == "error" else ""))


def show_lines(heading: str, lines: Iterable[str]) -> None:
    """Print a bold heading, the lines as a list with dashes, and an empty line."""
    out.print(text(heading, "bold"))
    for line in lines:
        out.print(text(f"- {line}"))
    out.print()


def show_grid(
    title: str,
    header: list[str],
    rows: list[list[str]],
    labels: int,
    bold: Iterable[tuple[int, int]] = (),
    widths: list[int] | None = None,
) -> None:
    """Print a table at its full width, since a number must never be cut short to fit.

    The first `labels` columns are aligned left, and `bold` holds (row, column) pairs. A header that is wider than its
    entry in `widths` wraps.
    """
    grid = RichTable(
        box=box.SIMPLE_HEAD if out.encoding.startswith("utf") else None,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for k, name in enumerate(header):
        grid.add_column(text(name), justify="left" if k < labels else "right", width=widths[k] if widths else None)
    for r, row in enumerate(rows):
        grid.add_row(*(text(cell, "bold" if (r, k) in bold else "") for k, cell in enumerate(row)))
    print_wrapped(out, title, "bold")
    out.print(Segments(out.render(grid, out.options.update(width=10_000))), crop=False)


def show_roles(title: str, roles: list[tuple[str, str]]) -> None:
    """Print each column's position, name and role. A long run of columns with one role takes one line."""
    from itertools import groupby

    rows = []
    for role, group in groupby(enumerate(roles, start=1), key=lambda item: item[1][1]):
        columns = [(str(position), name) for position, (name, _) in group]
        if len(columns) > 12:
            columns = [(f"{columns[0][0]}-{columns[-1][0]}", f"{columns[0][1]} ... {columns[-1][1]}")]
        rows += [[position, name, role] for position, name in columns]
    show_grid(title, ["position", "column", "role"], rows, labels=3)


@contextmanager
def progress_bar(name: str) -> Iterator[Advance]:
    """Yield a function of (done, total) that shows the progress: as a bar in a terminal, and else as lines."""
    if not err.is_terminal:
        yield _progress_lines(name)
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns,
        TextColumn("{task.fields[left]}"),
        console=err,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task, finish_times = bar.add_task(text(name).plain, visible=False, left=""), []

        def advance(done: int, total: int) -> None:
            """Update the bar and the time left, and hide it once all runs are done."""
            finish_times.append(monotonic())
            bar.update(task, completed=done, total=total, visible=done < total, left=time_left(finish_times, total))

        yield advance


def _progress_lines(name: str) -> Advance:
    """Return a progress report for a log file, which writes a line every half minute."""
    last, finish_times = monotonic(), []

    def advance(done: int, total: int) -> None:
        """Note the time, and print the progress if 30 seconds have passed since the last line."""
        nonlocal last
        finish_times.append(monotonic())
        if done and monotonic() - last > 30:
            last = monotonic()
            say(f"{name}: {done} of {total} runs, {time_left(finish_times, total)}".removesuffix(", "), "")

    return advance


def time_left(finish_times: Sequence[float], total: int) -> str:
    """Estimate the time left from the start and the end of each run so far, or return nothing while it is too early.

    Only the later half of the runs counts, because the first ones wait for libraries to load and for code to compile.
    """
    done = len(finish_times) - 1
    if done < min(_RUNS_TO_ESTIMATE, total // 2) or done < 2:
        return ""
    pace = (finish_times[done] - finish_times[done // 2]) / (done - done // 2)
    return f"about {pace * (total - done):.0f} s left"
