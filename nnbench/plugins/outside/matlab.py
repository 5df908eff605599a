"""Reads a function in a MATLAB file, and prepares GNU Octave to call it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from nnbench import files, limits
from nnbench.errors import UserError, within
from nnbench.plugins.outside.arguments import UNUSED, Parameter
from nnbench.plugins.outside.function import OBJECTIVE, Call, Folders, Shape, UserFunction
from nnbench.plugins.outside.matlab_text import for_octave, literal
from nnbench.plugins.source import Program, read_data
from nnbench.table_files.decoding import decode

OCTAVE_SETTING = "NNBENCH_OCTAVE"

_NAME = r"[A-Za-z]\w*"
_STRING = r"""(?<![\w)\]}.'])'(?:[^'\n]|'')*'|"(?:[^"\n]|"")*\""""  # after a name or a bracket, ' transposes
_BLOCK_COMMENT = r"^[ \t]*%\{[ \t]*$(?s:.*?)^[ \t]*%\}[ \t]*$"
_STRING_OR_COMMENT = re.compile(rf"(?P<string>{_STRING})|{_BLOCK_COMMENT}|[%#].*|\.\.\..*\n", re.MULTILINE)
_HEADER = re.compile(rf"\s*function\b\s*(?:(?:\[[^\]]*\]|{_NAME})\s*=\s*)?({_NAME})[ \t]*(?:\(([^)]*)\))?")

# These do nothing: a run has no screen and nobody at the keyboard, and it is the task that seeds.
_IGNORED = """
    addpoints animatedline annotation area axes axis bar barh beep box boxplot camlight caxis cla clc clf close
    colorbar colormap contour contour3 contourf copyobj drawnow errorbar exportgraphics figure fill fplot gca gcf get
    getframe grid histogram hold imagesc imshow legend line loglog mesh meshc msgbox nexttile patch pause plot plot3
    quiver saveas savefig scatter scatter3 semilogx semilogy set sgtitle shading shg stairs stem subplot surf surfc
    text tiledlayout title view waitbar waitforbuttonpress xlabel xlim xline xticklabels xticks ylabel ylim yline
    yticklabels yticks yyaxis zlabel zlim rng nnbench_ignore diary imwrite print
"""
# These go to the methods of `FileCommands`. Octave's own two return 0 for a success, and MATLAB's return true.
_CHANGING = {
    **{name: (name, "") for name in ("mkdir", "rmdir", "delete", "copyfile", "movefile")},
    **{"rename": ("movefile", " - 1"), "unlink": ("delete", " - 1")},
}
_CHANGE = """function varargout = {name}(varargin)
  [is_done, message, identifier] = nnbench_change('{command}', nargout, varargin{{:}});
  varargout = {{is_done{offset}, message, identifier}}(1:nargout);
end
"""
_LAUNCHER = b"""function nnbench_launch(request)
  feval(request.name, request.inputs{:});
end
"""
_IGNORING = "function varargout = {}(varargin)\n  varargout = repmat({{struct()}}, 1, nargout);\nend\n"


class MatlabFunction(UserFunction):
    shapes = (Shape.NUMBER, Shape.ROW, Shape.COLUMN)
    interpreter = "Octave"

    @classmethod
    def read(cls, path: Path, place: str, wanted: str | None) -> Self:
        """Read the first function of a .m file, with the helpers that it names.

        `place` is the file's folder as the config gives it, and `wanted` is the key `function`, if given.
        """
        source = _read_source(path)
        body = _without_comments(source)
        header = _HEADER.match(body)
        if header is None:
            first_line = " ".join(body.strip().partition("\n")[0].split())[:40]
            fault = f"begins with `{first_line}`, and not with a function" if first_line else "holds no code"
            raise UserError(
                f"{path.name} {fault}. Name the file that holds the optimizer itself, "
                "as in: function [score, position] = ALG(N, T, lb, ub, dim, fobj)"
            )
        if wanted not in (None, header[1], path.stem):
            raise UserError(f"{path.name}: only its first function, {header[1]}, can be called. Remove `function`.")
        find_octave()

        # MATLAB calls a function by its file's name. A copy such as "GWO (1).m" has no name that could be called.
        name = path.stem if re.fullmatch(_NAME, path.stem, re.ASCII) else header[1]
        names = re.findall(rf"{_NAME}|{UNUSED}", header[2] or "")
        first_optional = _first_optional(names, body)
        parameters = tuple(
            Parameter(parameter, required=place < first_optional)
            for place, parameter in enumerate(names)
            if parameter != "varargin"
        )
        return cls(
            path.name, _with_helpers(path, place, f"{name}.m", source), name, parameters, "varargin" in names, body
        )

    def prepare_interpreter(self, home: Path) -> list[str]:
        """Write nnbench's Octave scripts and stand-ins into `home`, and return the command that starts Octave."""
        shutil.copytree(Path(__file__).with_name("octave"), home / "nnbench")
        for name in _IGNORED.split():
            (home / "nnbench" / f"{name}.m").write_text(_IGNORING.format(name), encoding="ascii")
        for name, (command, offset) in _CHANGING.items():
            source = _CHANGE.format(name=name, command=command, offset=offset)
            (home / "nnbench" / "files" / f"{name}.m").write_text(source, encoding="ascii")
        start = "warning('off', 'all'); addpath(fullfile(pwd, 'nnbench')); nnbench_serve"
        return [find_octave(), "--no-window-system", "--norc", "--no-history", "--quiet", "--eval", start]

    def files(self, folder: Path) -> dict[str, bytes]:
        """Return the data files, a launcher, and the code as edited for Octave, by relative path.

        Code at the top level goes into `private/`.
        """
        # Only the functions in the launcher's private folder go before the originals in the working folder.
        code = {
            name if "/" in name else f"private/{name}": for_octave(text, folder / name).encode()
            for name, text in sorted(self.program.code.items(), key=lambda file: "/" in file[0])
        }
        return {**self.program.data, **code, "nnbench_launch.m": _LAUNCHER}

    def request(self, folders: Folders, call: Call) -> str:
        """Return the Octave expression for a struct that holds the folders, name, seed and inputs of the call."""
        values = [value for _, value in call.values]
        while values[-1] is None:
            values.pop()
        fields = {
            **folders.as_text(),
            "name": self.name,
            "dimensions": call.dimensions,
            "seed": call.seed,
        }
        fields |= {"by_columns": call.by_columns, "objective_place": [value is OBJECTIVE for value in values]}
        inputs = ", ".join(literal(None if value is OBJECTIVE else value) for value in values)
        return f"setfield({literal(fields)}, 'inputs', {{{inputs}}})"

    def can_skip(self, parameter: Parameter) -> bool:
        """Return whether the function tests the parameter with `isempty`.

        Only [] can stand in a skipped parameter's place, and `nargin` counts that as given.
        """
        return bool(re.search(rf"\bisempty\s*\(\s*{parameter.name}\s*\)", self.body))

    def explain(self, message: str) -> str:
        """Return Octave's message; for an undefined name, advice on the package or file that is missing."""
        undefined = re.match(rf"'({_NAME})' undefined", message)
        if undefined is None:
            return message
        if package := re.search(r"belongs to the (\w+) package.*not be installed", message):
            return f"'{undefined[1]}' is undefined. Install Octave's package {package[1]}, which has it."
        if package := re.search(r"belongs to the (\w+) package.*installed but not loaded", message):
            return f"'{undefined[1]}' is undefined. Add the line `pkg load {package[1]}` to {self.file}."
        if package := re.search(r"provided in the (\w+) package", message):
            return (
                f"'{undefined[1]}' is undefined. It needs Octave's package {package[1]}, and `pkg load {package[1]}`."
            )
        return (
            f"'{undefined[1]}' is undefined. If it is a variable, no line that sets it has run. If it is a function, "
            f"Octave does not find it: put {undefined[1]}.m beside {self.file}."
        )


def find_octave() -> str:
    """Return the path of Octave's program, or raise `UserError` with advice on how to install it."""
    if setting := os.environ.get(OCTAVE_SETTING):
        if program := shutil.which(setting):
            return os.path.abspath(program)  # noqa: PTH100 - resolving a link can change what a program does
        raise UserError(f"{OCTAVE_SETTING} is {setting}, which is no program. Set it to the path of octave-cli.")
    if program := shutil.which("octave-cli") or shutil.which("octave") or _newest_on_windows():
        return program
    raise UserError(
        "a .m file runs in GNU Octave, which was not found. Install it from https://octave.org/download (on Debian or "
        f"Ubuntu: apt install octave octave-statistics), or set {OCTAVE_SETTING} to the path of octave-cli."
    )


def _newest_on_windows() -> str | None:
    """Return the newest Octave that its installer has put in place, for all users or for one. It sets no PATH."""
    folders = [Path(os.environ[name]) for name in ("PROGRAMFILES", "LOCALAPPDATA") if name in os.environ]
    programs = [
        program
        for folder in folders
        for place in (folder, folder / "Programs")
        for program in place.glob("GNU Octave/Octave-*/mingw64/bin/octave-cli.exe")
    ]
    programs.sort(key=lambda program: [int(number) for number in re.findall(r"\d+", program.parents[2].name)])
    return str(programs[-1]) if programs else None


def _read_source(path: Path) -> str:
    """Return a file's text with Unix line ends, whatever its encoding.

    MATLAB saved files in the system's encoding until 2020, and Octave reads UTF-8.
    """
    with within(path):
        raw = files.read_bytes(path, limits.SOURCE_BYTES)
    try:
        text, _ = decode(raw)
    except UserError:  # comments that were pasted together from several encodings
        text = raw.decode("utf-8-sig", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def _without_comments(source: str) -> str:
    """Return the source without its comments, and with the lines that `...` continues joined."""
    return _STRING_OR_COMMENT.sub(lambda match: match["string"] or " ", source)


def _first_optional(names: list[str], body: str) -> int:
    """Return the index of the first optional parameter, or the number of parameters if none is optional.

    MATLAB has no defaults in a header. A function that has some tests `nargin`, or whether a parameter exists.
    """
    main = re.split(r"\n\s*function\b", body.lstrip())[0]
    if re.search(r"\bnargin\b", main):
        return 0
    tested = re.findall(rf"""\bexist\s*\(\s*['"]({_NAME})""", main)
    return min((names.index(name) for name in tested if name in names), default=len(names))


def _with_helpers(path: Path, place: str, main: str, source: str) -> Program:
    """Return the program that holds the source and the files that it names, directly or through other files.

    No other file is taken, so that editing one optimizer of a collection repeats no other's runs.
    """
    code, data = {main: source}, {}
    waiting = [source]
    words: set[str] = set()
    strings: set[str] = set()
    while waiting:
        for body in map(_without_comments, waiting):
            words |= set(re.findall(_NAME, body))
            strings |= {string[1:-1] for string in re.findall(_STRING, body)}
        waiting = []
        for helper in _named_files(path.parent, words, strings):
            key = helper.relative_to(path.parent).as_posix()
            if key in code or key in data or helper == path:
                continue
            if helper.suffix == ".m":
                code[key] = _read_source(helper)
                waiting.append(code[key])
            else:
                data[key] = read_data(helper)
    return Program(main, code, data, folder=path.parent.resolve(), place=place)


def _named_files(folder: Path, words: set[str], strings: set[str]) -> Iterator[Path]:
    """Yield the files in and below the folder that code with these identifiers and string literals may use."""
    parts = {part for string in strings for part in re.split(r"[/\\]", string)}
    # A name may be put together, as in feval(['step', num2str(k)]) or sprintf('step%d', k).
    numbered = {part.partition("%")[0] for part in parts}
    with suppress(PermissionError):
        for path in sorted(folder.iterdir()):
            if path.is_dir():
                if path.name[0] in "+@" and path.name[1:] in words:  # a package or a class
                    yield from sorted(path.rglob("*.m"))
                elif path.name == "private" or path.name in parts or "genpath" in words:
                    yield from _named_files(path, words, strings)
            elif path.suffix == ".m" or (path.suffix == ".mat" and "load" in words):
                if path.stem in words or re.sub(r"\d+$", "", path.stem) in numbered - {""}:
                    yield path
            elif path.name in parts:
                yield path
