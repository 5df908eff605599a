"""Starts the child process in which a user's function runs, and exchanges messages with it.

Messages are ASCII text on the standard streams, which work alike on every system. The child's standard output,
where the function prints, is thrown away.

To the child's standard input:
    a request: its length in ten digits, then its text
    the losses of the points that it sent: doubles in base64; NaN tells it to stop
    the answer to a question: like a request
From its standard error, each on a line that begins with the byte 2 and a letter:
    R or C, then points as doubles in base64, one after the other; C says that they were a matrix's columns
    one of these, then a text in hexadecimal UTF-8:
        O, the path of a file that it has opened
        P, a command of file_commands.py, the working folder and the command's names, a line each
        X, the names that it clears; the answer says whether it must clear all functions for that
        W, the folder in which Octave now works
        F, a folder that is now on its path; the answer lists the functions there that it must run edited
        N, which asks for the names of the functions in all such folders; and L, those of them that it has loaded
        Q, a question for point_sets.py
    D when it is ready, with its version; and D when the function has ended
    E, then the file, line and text of an error, with tabs between them
"""

import atexit
import os
import struct
import subprocess
import sys
import tempfile
import threading
from binascii import a2b_base64, b2a_base64
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from math import nan
from pathlib import Path
from typing import IO, cast

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError
from nnbench.plugins.outside.function import Call, UserFunction
from nnbench.plugins.outside.matlab_text import literal
from nnbench.plugins.outside.point_sets import points_of
from nnbench.plugins.outside.workspace import Workspace
from nnbench.workers import ONE_THREAD

# From points (count, dimensions), and whether the function passed them as columns, to their losses.
Score = Callable[[Floats, bool], list[float]]

_MARK = b"\x02"
_ROWS, _COLUMNS, _DONE, _ERROR = b"R", b"C", b"D", b"E"
_ASIDES = b"O", b"P", b"X", b"W", b"F", b"N", b"L", b"Q"
_OPENED, _FILE_COMMAND, _CLEAR, _WORKING, _FOLDER, _NAMES, _LOADED, _POINT_SET = _ASIDES
_START_SECONDS = 120
_TICK_SECONDS = 0.25
_MOST_IGNORED_STOPS = 100
_GUARD = Path(__file__).with_name("scripts") / "guard.py"


class FunctionError(UserError):
    """The user's code raised an error."""


class Stuck(UserError):
    """The user's code would never end."""


class Crashed(UserError):
    """The interpreter ended."""


versions: dict[str, str] = {}  # of the interpreters that this process has started
_idle: dict[str, list["_Interpreter"]] = defaultdict(list)  # a start takes longer than many a run


def run(function: UserFunction, call: Call, score: Score, timeout: float) -> None:
    """Call the function once. An exception from `score` ends it, and is raised again.

    `timeout` is how many seconds the function may work between two calls of the objective.
    """
    idle = _idle[function.interpreter]
    idle[:] = [interpreter for interpreter in idle if interpreter.is_ready()]
    interpreter = idle.pop() if idle else _Interpreter(function)
    try:
        interpreter.run(function, call, score, timeout)
    finally:
        if interpreter.is_ready():
            idle.append(interpreter)
        else:
            interpreter.close()


@atexit.register
def close_idle() -> None:
    """End all idle interpreter processes. This also runs when Python exits."""
    for idle in _idle.values():
        while idle:
            idle.pop().close()


class _Interpreter:
    """One child process, which calls users' functions one after the other."""

    def __init__(self, function: UserFunction) -> None:
        """Start the interpreter in a new temporary folder, with a guard process and a thread for timeouts."""
        self._home = Path(tempfile.mkdtemp(prefix="nnbench-")).resolve()
        command = function.prepare_interpreter(self._home)
        self._process = subprocess.Popen(
            command,
            cwd=self._home,
            env=os.environ | ONE_THREAD | {"MPLBACKEND": "Agg"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,  # a Ctrl-C in a notebook must not reach an idle one, and spoil its next run
        )
        self._input, self._output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stderr)
        self._lifeline = _start_guard(self._process.pid, self._home)
        self._closed = threading.Event()
        self._started = self._busy = self._timed_out = False
        self._messages = 0
        self._timeout: float | None = None  # None while the child is not expected to speak
        self._last_stderr_line = b""
        threading.Thread(target=self._watch, daemon=True).start()

    def is_ready(self) -> bool:
        """Return whether the child is alive and idle. If it has died, close its streams."""
        if self._process.poll() is not None:
            self.close()
        return not (self._busy or self._closed.is_set())

    def close(self) -> None:
        """Kill the child and its descendants, and close the pipes, at which the guard removes its folder."""
        self._closed.set()
        self._kill()
        self._process.wait()
        for stream in (self._input, self._output, self._lifeline):
            with suppress(OSError):
                stream.close()

    def run(self, function: UserFunction, call: Call, score: Score, timeout: float) -> None:
        """Have the child call the function once, and answer its calls of the objective with `score`.

        An error in the function is raised as `FunctionError`. `timeout` is the seconds that it may stay silent.
        """
        self._busy = True
        if not self._started:
            _, version = self._receive(function, _START_SECONDS)
            versions[function.interpreter] = version.decode(errors="replace").strip()
            self._started = True
        self._last_stderr_line = b""
        self._workspace = Workspace(self._home, function)
        self._send_text(function.request(self._workspace.folders, call))

        kind, content = self._receive(function, timeout)
        while kind in (_ROWS, _COLUMNS):
            points = np.frombuffer(bytearray(a2b_base64(content))).reshape(-1, call.dimensions)
            try:
                losses = score(points, kind == _COLUMNS)
            except KeyboardInterrupt:
                raise
            except BaseException:
                self._stop(function, len(points), call.dimensions, timeout)
                raise
            self._send_losses(losses)
            kind, content = self._receive(function, timeout)
        self._busy = False
        if kind == _ERROR:
            file, line, message = content.decode(errors="replace").strip("\r\n").split("\t", 2)
            place = function.program.quote(file.replace("\\", "/"), int(line)) if file else function.file
            raise FunctionError(f"{place}: {function.explain(message.strip())}")

    def _stop(self, function: UserFunction, count: int, dimensions: int, timeout: float) -> None:
        """Answer the function's requests with NaN, which tells it to stop, until it has ended.

        A function may catch the error that is to end it, and go on. It then stays busy, and so gets killed.
        """
        with suppress(Stuck, Crashed):
            for _ in range(_MOST_IGNORED_STOPS):
                self._send_losses([nan] * count)
                kind, content = self._receive(function, timeout)
                if kind in (_DONE, _ERROR):
                    self._busy = False
                    return
                count = np.frombuffer(a2b_base64(content)).size // dimensions

    def _handle_aside(self, kind: bytes, content: bytes) -> None:
        """Record what the function has used, or answer its question."""
        text, workspace = bytes.fromhex(content.decode()).decode(errors="replace"), self._workspace
        if kind == _OPENED:
            workspace.record(Path(text))
        elif kind == _FILE_COMMAND:
            self._send_text(literal(workspace.carry_out(*text.split("\n"))))
        elif kind == _CLEAR:
            self._send_text(literal(workspace.must_clear_all(text.split())))
        elif kind == _LOADED:
            workspace.record_functions(text.split())
        elif kind == _WORKING:
            workspace.work_in(Path(text).resolve())
        elif kind == _FOLDER:
            self._send_text(literal([helper._asdict() for helper in workspace.enter(Path(text).resolve())]))
        elif kind == _NAMES:
            self._send_text(literal(" ".join(workspace.functions())))
        else:
            self._send_text(literal(points_of(text)))

    def _send_text(self, text: str) -> None:
        """Send ASCII text to the child, after its length in ten digits."""
        self._send(b"%010d%s" % (len(text), text.encode("ascii")))

    def _send_losses(self, losses: list[float]) -> None:
        """Send the losses to the child, as doubles in base64."""
        self._send(b2a_base64(struct.pack(f"{len(losses)}d", *losses), newline=False))

    def _send(self, message: bytes) -> None:
        """Write the bytes to the child's input and flush them. A broken pipe is ignored."""
        try:
            self._input.write(message)
            self._input.flush()
        except OSError:
            pass  # the child has ended, which the next read reports

    def _receive(self, function: UserFunction, timeout: float) -> tuple[bytes, bytes]:
        """Return the kind and content of the child's next message, answering its questions on the way.

        Raise `Stuck` if none comes for `timeout` seconds, and `Crashed` if the child ends.
        """
        self._timeout = timeout
        for line in self._output:
            if line.startswith(_MARK) and line.endswith(b"\n"):
                if line[1:2] in _ASIDES:
                    self._handle_aside(line[1:2], line[2:])
                    continue
                self._timeout = None
                self._messages += 1
                return line[1:2], line[2:]
            self._last_stderr_line = line.strip() or self._last_stderr_line
        if self._timed_out:
            raise Stuck(
                f"{function.file} did not call the objective for {timeout:g} s. Does it loop for ever? "
                "If it is only slow, give it more seconds with the option `timeout`."
            )
        last_line = self._last_stderr_line.decode(errors="replace")[:200]
        detail = f" Its last words were: {last_line}" if last_line else ""
        if not self._started:
            raise Crashed(f"{function.interpreter} did not start.{detail}")
        raise Crashed(
            f"{function.interpreter} ended while it ran {function.file}. Does that call exit or quit?{detail}"
        )

    def _watch(self) -> None:
        """Kill the child when it stays silent for longer than the timeout. This runs in a thread of its own.

        It counts ticks and reads no clock, so that a computer that has slept finds no run overdue.
        """
        messages, silent_seconds = 0, 0.0
        while not self._closed.wait(_TICK_SECONDS):
            timeout = self._timeout
            if timeout is None or messages != self._messages:
                messages, silent_seconds = self._messages, 0.0
                continue
            silent_seconds += _TICK_SECONDS
            if silent_seconds > timeout:
                self._timed_out = True
                self._kill()
                return

    def _kill(self) -> None:
        """Kill the child and all its descendants, if it still runs."""
        import psutil

        if self._process.poll() is None:
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):  # the command may be a wrapper
                    child.kill()
            self._process.kill()


def _start_guard(child: int, home: Path) -> IO[bytes]:
    """Start a process that cleans up after the child, and return a pipe to it.

    When that pipe is closed, even by the death of this process, the child is killed and its folder removed.
    """
    starter = subprocess.Popen(
        [sys.executable, "-P", str(_GUARD), str(child), str(home)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    starter.wait()
    return cast(IO[bytes], starter.stdin)
