"""Loads a Python file with classes derived from `Optimizer`. They run in nnbench's own process."""

import builtins
import inspect
import linecache
import sys
from collections.abc import Sequence
from contextlib import chdir
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from nnbench import user_reads
from nnbench.errors import UserError
from nnbench.optimizers.registry import BY_NAME
from nnbench.plugins.python_files import module_name
from nnbench.plugins.source import MODULE_PREFIX, Plugin, Program, describe
from nnbench.search.optimizer import Optimizer


class ClassFile(Plugin):
    """A user's Python file whose optimizers are classes."""

    def __init__(self, file: str, program: Program) -> None:
        self.file, self._program = file, program

    @property
    def digest(self) -> str:
        """The digest of the file's code, with its helpers and data files."""
        return self._program.digest

    def optimizers(self) -> dict[str, type[Optimizer]]:
        """Return the file's optimizers by name. It is run afresh, so that no run sees another's globals."""
        try:
            with user_reads.recording(), chdir(Path.cwd()):  # back again afterwards, wherever the file has gone
                module = _Importer(self._program).import_main()
            classes = {
                (kind.__dict__.get("name") or kind.__name__).lower(): kind
                for kind in vars(module).values()
                if isinstance(kind, type)
                and issubclass(kind, Optimizer)
                and kind.__module__ == module.__name__
                and not inspect.isabstract(kind)
            }
            for kind in classes.values():
                kind.model_rebuild()
        except (Exception, SystemExit) as error:
            raise UserError(describe(error, [self.file])) from None
        if taken := classes.keys() & BY_NAME.keys():
            raise UserError(f"{self.file}: '{min(taken)}' is a built-in algorithm. Give yours another `name`.")
        return classes


class _Importer(MetaPathFinder, Loader):
    """Imports a program's files as modules of a private package, so that two users' `utils.py` never meet."""

    def __init__(self, program: Program) -> None:
        """Name the private package after the program's digest, and map its modules' names to their files."""
        self._program = program
        self._package = MODULE_PREFIX + program.digest
        self._files = {f"{self._package}.{module_name(file)}": file for file in program.code}
        self._helpers = {module_name(file).partition(".")[0] for file in program.code if file != program.main}

    def import_main(self) -> ModuleType:
        """Import the program's main file afresh, forgetting its modules from any earlier import."""
        for name in [name for name in sys.modules if name.startswith(self._package)]:
            del sys.modules[name]
        others = [finder for finder in sys.meta_path if getattr(finder, "_package", None) != self._package]
        sys.meta_path[:] = [self, *others]  # it stays there, since `train` may import a helper later
        return import_module(f"{self._package}.{module_name(self._program.main)}")

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Return a spec with this loader for a module or package of the program, and None for any other."""
        has_modules = any(other.startswith(f"{name}.") for other in self._files)
        if has_modules or name in self._files:
            return ModuleSpec(name, self, is_package=has_modules)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Run the module's stored source with the private `__import__`, and register its lines for tracebacks.

        A package without a file stays empty.
        """
        file = self._files.get(module.__name__)
        if file is None:  # a folder without __init__.py
            return
        source = self._program.code[file]
        linecache.cache[file] = (len(source), None, source.splitlines(True), file)
        vars(module)["__file__"] = str(self._program.folder / file)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(source, file, "exec"), vars(module))

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """Stand in for `__import__` in the program's files, and take their helpers from the private package."""
        top = name.partition(".")[0]
        if level or top not in self._helpers:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]
