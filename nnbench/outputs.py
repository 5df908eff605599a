"""Writing beside the user's own work: nnbench replaces only what it wrote itself and nobody has edited."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from nnbench import files
from nnbench.errors import Say, UserError, listing


class Outputs:
    """Each file has a stamp under `.nnbench/`, with its digest and what it was made from.

    A file without a stamp is the user's, and stays where it is. One that differs from its stamp was edited, and moves
    to a folder `earlier` beside it before it is replaced. So does every model.
    """

    def __init__(self, folder: Path, say: Say, purpose: str = "report") -> None:
        self.folder, self._stamps, self._say = folder, folder / ".nnbench" / purpose, say
        self._current: set[str] = set()
        self._faults: list[UserError] = []
        self._moved_models: list[str] = []
        # Format 1 listed its files without their digests, so those count as edited.
        old_list = folder / ".outputs.json"
        self._listed = (
            (files.read_stored(old_list) or {}).get("files", {}) if purpose == "report" and old_list.is_file() else {}
        )

    def check(self, names: Iterable[str], mend: str = "Move it away, or use --out.") -> None:
        """Stop if a file of the user's has a name that is about to be written."""
        for name in names:
            path = self.folder / name
            if path.is_dir() or (path.exists() and name not in self._listed and not (self._stamps / name).is_file()):
                raise UserError(f"{path} exists, and nnbench did not write it. {mend}")

    def keep_if_current(self, name: str, recipe: str) -> bool:
        """Is the file there, unedited, and made from the same things?"""
        made_from, *digests = self._stamp(name)
        if made_from == recipe and _digest_of(self.folder / name) in digests:
            self._current.add(name)
        return name in self._current

    def has_any(self, pattern: str) -> bool:
        return any(fnmatch(name, pattern) for name in self._written())

    def write(self, name: str, content: str | bytes, recipe: str = "") -> None:
        """A fault is raised by `finish`: a file that is open in Excel must not keep the others from being written."""
        raw, path = content.encode("utf-8") if isinstance(content, str) else content, self.folder / name
        self._current.add(name)
        new, present = hashlib.sha256(raw).hexdigest(), _digest_of(path)
        try:
            if present != new:
                self.check([name])
                self._protect(name, present)
                # Stamped with both before the change, so that a crash leaves no file that seems edited.
                files.write(self._stamps / name, f"\n{new}\n{present}")
                files.write(path, raw)
            if self._stamp(name) != [recipe, new]:
                files.write(self._stamps / name, f"{recipe}\n{new}")
        except UserError as fault:
            self._faults.append(fault)

    def clear_others(self) -> None:
        """Take away what an earlier call wrote and this one did not, so that nothing old passes for current."""
        for name in sorted(self._written() - self._current):
            path = self.folder / name
            # Where the disk ignores letter case, the old name may be a file that was just written.
            twins = [self.folder / new for new in self._current if new.casefold() == name.casefold()]
            try:
                if not any(twin.exists() and path.exists() and twin.samefile(path) for twin in twins):
                    self._protect(name, _digest_of(path))
                    path.unlink(missing_ok=True)
                    (self._stamps / name).unlink(missing_ok=True)
            except (OSError, UserError) as error:
                self._faults.append(files.cannot_write(path, error) if isinstance(error, OSError) else error)
        if self._listed and not self._faults:
            (self.folder / ".outputs.json").unlink()

    def finish(self, comfort: str = "") -> None:
        if self._moved_models:
            self._say(
                f"the earlier models are kept in {self.folder / 'models/earlier'}: {listing(self._moved_models, 6)}"
            )
        if self._faults:
            others = f" The same holds for {len(self._faults) - 1} more." if len(self._faults) > 1 else ""
            raise UserError(f"{self._faults[0]}{others}{comfort}")

    def _protect(self, name: str, present: str) -> None:
        path, is_model = self.folder / name, name.startswith("models/")
        if not path.is_file() or (present in self._stamp(name)[1:] and not is_model):
            return
        places = (path.parent / "earlier" / f"{path.stem}.{number}{path.suffix}" for number in count(1))
        place = next(place for place in places if not place.exists())
        try:
            place.parent.mkdir(exist_ok=True)
            path.rename(place)
        except OSError as error:
            raise files.cannot_write(path, error) from None
        if is_model:
            self._moved_models.append(place.name)
        else:
            self._say(f"{path} may hold your edits, so it is kept as {place}")

    def _written(self) -> set[str]:
        stamped = (path.relative_to(self._stamps).as_posix() for path in self._stamps.rglob("[!.]*") if path.is_file())
        # Names from a stored list must not lead out of the folder.
        listed = (name for name in self._listed if re.fullmatch(r"((figures|models)/)?\w[\w.-]*", name))
        return {*stamped, *listed}

    def _stamp(self, name: str) -> list[str]:
        with suppress(OSError, UnicodeError):
            return (self._stamps / name).read_text(encoding="utf-8").split("\n")
        return [""]


class OutputFile:
    """One file that a command was told to write, such as that of `predict -o`."""

    def __init__(self, path: Path, say: Say) -> None:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Give -o the name of a file.")
        self.path, self._outputs = path, Outputs(path.parent, say, "asked-for")
        self._outputs.check([path.name], "Give -o another name, or delete that file first.")

    def write(self, content: str | bytes) -> None:
        self._outputs.write(self.path.name, content)
        self._outputs.finish()


def _digest_of(path: Path) -> str:
    with suppress(OSError):
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return "none"
