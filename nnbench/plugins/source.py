"""A user's optimizer in a file. It travels as source text, so a worker needs no access to the file."""

import inspect
import linecache
import sys
import traceback
from contextlib import chdir
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from nnbench import files
from nnbench.errors import UserError, within
from nnbench.optimizers.registry import BY_NAME
from nnbench.plugins.digests import imported_digests
from nnbench.search.optimizer import Optimizer


@dataclass(frozen=True)
class Plugin:
    file: str
    source: str
    imported: tuple[str, ...]  # digests of the user's own modules

    @classmethod
    def read(cls, path: Path) -> "Plugin":
        with within(path):
            raw = files.read_bytes(path)
            try:
                source = decode_source(raw)
            except (SyntaxError, UnicodeError):
                raise UserError("is not Python source in UTF-8. Save it as UTF-8.") from None
        return cls(path.name, source, tuple(imported_digests(source)))

    @property
    def digest(self) -> str:
        return files.digest([self.source, self.imported])

    def optimizers(self) -> dict[str, type[Optimizer]]:
        """Run the file afresh, so that no run sees what another left in its globals."""
        module = ModuleType(f"nnbench_plugin_{self.digest}")
        module.__file__ = self.file
        sys.modules[module.__name__] = module  # pydantic and dataclasses look a class's module up
        linecache.cache[self.file] = (len(self.source), None, self.source.splitlines(True), self.file)
        try:
            with chdir(Path.cwd()):  # back again afterwards, wherever the file has gone
                exec(compile(self.source, self.file, "exec"), module.__dict__)
            found = {
                (kind.__dict__.get("name") or kind.__name__).lower(): kind
                for kind in vars(module).values()
                if isinstance(kind, type)
                and issubclass(kind, Optimizer)
                and kind.__module__ == module.__name__
                and not inspect.isabstract(kind)
            }
            for kind in found.values():
                kind.model_rebuild()
        except (Exception, SystemExit) as error:
            raise UserError(describe(error, [self.file])) from None
        if not found:
            raise UserError(f"{self.file} defines no class derived from nnbench.Optimizer with a `train` method.")
        if taken := found.keys() & BY_NAME.keys():
            raise UserError(f"{self.file}: '{min(taken)}' is a built-in algorithm. Give yours another `name`.")
        return found


def describe(error: BaseException, user_files: list[str]) -> str:
    """The error in one line, after the last line of the user's own code that it passed through."""
    text = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    text = text.partition("\n")[0]
    if text.endswith("is read-only"):
        text += ". Change a copy, as in task.best.weights.copy()."
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in user_files]
    if not frames:
        return text
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: `{frames[-1].line}`: {text}"
