"""Writes files beside the user's own work. nnbench replaces only what it wrote itself and nobody has edited."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from nnbench import files
from nnbench.errors import Say, UserError, listing

MANIFEST = "manifest.json"

_OWN_NAME = re.compile(r"((figures|models)/)?\w[\w.-]*")  # a name from a stored list must not lead out of the folder
_HEADER_OF_RUNS = b"dataset,algorithm,seed,status,stop,"


class Stamp(BaseModel):
    """What the manifest knows of one file, by which nnbench tells whether it was edited or is out of date."""

    model_config = ConfigDict(defer_build=True)

    digests: list[str] = []  # two while the file is being replaced, so that a crash leaves none that seems edited
    recipe: str = ""  # a digest of what it was made from


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)

    files: dict[str, Stamp]
    sources: list[str] = []  # what the whole folder was made from


class Outputs:
    """The files that one command writes into a folder. The folder's manifest lists them with their digests.

    A file that is not listed is the user's, and stays where it is. One that differs from its digest was edited, and
    moves to a folder `earlier` beside it before it is replaced. So does every model.
    """

    def __init__(self, folder: Path, say: Say, names: Iterable[str] = ()) -> None:
        """Refuse the folder if a file of the user's has one of the `names`, which the command may write."""
        self.folder, self._say = folder, say
        present = [name for name in names if (folder / name).exists()]
        manifest = _read_manifest(folder)
        if manifest is None and _holds_results(folder):
            # Without a manifest no file can be shown to be unedited, so each is kept if it is replaced.
            manifest = Manifest(files={name: Stamp() for name in (*present, MANIFEST)})
        self.sources = manifest.sources if manifest else []
        self._stamps = (
            {name: manifest.files[name] for name in manifest.files if _OWN_NAME.fullmatch(name)} if manifest else {}
        )
        for name in present:
            self._refuse_foreign(name)
        if not manifest:
            self._refuse_foreign(MANIFEST)
        self._stamps.pop(MANIFEST, None)
        self._kept: set[str] = set()
        self._contents: dict[str, bytes] = {}
        self._new_stamps: dict[str, Stamp] = {}
        self._faults: list[UserError] = []
        self._set_aside: list[Path] = []

    def keep_if_current(self, name: str, recipe: str) -> bool:
        """Keep the file if it is there, unedited, and made from the same `recipe`. Return whether it is kept."""
        stamp = self._stamps.get(name)
        if stamp and stamp.recipe == recipe and digest_of(self.folder / name) in stamp.digests:
            self._kept.add(name)
        return name in self._kept

    def has_any(self, pattern: str) -> bool:
        """Return whether the manifest lists a file whose name matches the glob pattern."""
        return any(fnmatch(name, pattern) for name in self._stamps)

    def write(self, name: str, content: str | bytes, recipe: str = "") -> None:
        """Queue a file, which reaches the disk in `finish`. `recipe` is a digest of what it was made from."""
        self._contents[name] = content.encode("utf-8") if isinstance(content, str) else content
        self._new_stamps[name] = Stamp(digests=[hashlib.sha256(self._contents[name]).hexdigest()], recipe=recipe)

    def finish(self, *, clear_others: bool = True, reassurance: str = "") -> None:
        """Write the queued files.

        With `clear_others`, take away those of an earlier call, so that none passes for current. An error is raised
        only at the end, with `reassurance` added to its message: a file that is open in Excel must not keep the others
        from being written.
        """
        changed = [name for name in self._contents if self._make_room(name)]
        if changed:
            self._save_manifest()
        for name in changed:
            try:
                files.write(self.folder / name, self._contents[name])
                self._stamps[name] = self._new_stamps[name]
            except UserError as fault:
                self._faults.append(fault)
        if clear_others:
            for name in sorted(self._stamps.keys() - self._kept - self._contents.keys()):
                self._remove(name)
        self._save_manifest()
        self._tell_of_moves()
        if self._faults:
            others = f" The same holds for {len(self._faults) - 1} more." if len(self._faults) > 1 else ""
            raise UserError(f"{self._faults[0]}{others}{reassurance}")

    def _refuse_foreign(self, name: str) -> None:
        """Raise UserError if the name is taken by a folder, or by a file that the manifest does not list."""
        path = self.folder / name
        known = any(name.casefold() == own.casefold() and _same_file(path, self.folder / own) for own in self._stamps)
        if path.is_dir() or (path.exists() and not known):
            raise UserError(f"{path} exists, and nnbench did not write it. Move it away, or use --out.")

    def _make_room(self, name: str) -> bool:
        """Set aside the old file if it must be kept. Return whether the new one has to be written, and now can be."""
        present, new = digest_of(self.folder / name), self._new_stamps[name]
        if present in new.digests:
            self._stamps[name] = new
            return False
        try:
            self._refuse_foreign(name)
            self._protect(name, present)
        except UserError as fault:
            self._faults.append(fault)
            return False
        self._stamps[name] = Stamp(digests=[*new.digests, present])
        return True

    def _remove(self, name: str) -> None:
        """Delete an earlier file, or set it aside if it is edited or a model, and unlist it. Faults are collected."""
        path = self.folder / name
        # Where the disk ignores letter case, the old name may be a file that was just written.
        rewritten = any(
            new.casefold() == name.casefold() and _same_file(path, self.folder / new) for new in self._contents
        )
        try:
            if not rewritten:
                self._protect(name, digest_of(path))
                path.unlink(missing_ok=True)
            del self._stamps[name]
        except OSError as error:
            self._faults.append(files.cannot_write(path, error))
        except UserError as fault:
            self._faults.append(fault)

    def _protect(self, name: str, present: str) -> None:
        """Move a file to `earlier` if it is a model or was edited. `present` is its digest on the disk."""
        edited = present not in self._stamps.get(name, Stamp()).digests
        if (self.folder / name).is_file() and (edited or name.startswith("models/")):
            self._set_aside.append(set_aside(self.folder / name))

    def _tell_of_moves(self) -> None:
        """Tell the user which models and edited files were moved to a folder `earlier`."""
        earlier_models = self.folder / "models" / "earlier"
        if models := [path.name for path in self._set_aside if path.parent == earlier_models]:
            self._say(f"the earlier models are kept in {earlier_models}: {listing(models, 3)}")
        if others := [path for path in self._set_aside if path.parent != earlier_models]:
            self._say(f"files that may hold your edits are kept: {listing(others, 3)}")

    def _save_manifest(self) -> None:
        """Write manifest.json with the files' stamps and the sources, unless it is unchanged."""
        manifest = Manifest(files=dict(sorted(self._stamps.items())), sources=self.sources)
        if manifest != _read_manifest(self.folder):
            files.write(self.folder / MANIFEST, manifest.model_dump_json(indent=1, exclude_defaults=True) + "\n")


def is_as_written(folder: Path) -> bool:
    """Return whether the folder's manifest lists files, and all of them are there and unedited."""
    manifest = _read_manifest(folder)
    stamps = {name: stamp for name, stamp in manifest.files.items() if _OWN_NAME.fullmatch(name)} if manifest else {}
    return bool(stamps) and all(digest_of(folder / name) in stamp.digests for name, stamp in stamps.items())


class OutputFile:
    """One file that a command was told to write, as by `predict -o`. It is known again by a hidden stamp."""

    def __init__(self, path: Path, say: Say) -> None:
        """Refuse a path that is a folder, or an existing file that nnbench did not write."""
        self.path, self._stamp, self._say = path, path.parent / ".nnbench" / "asked-for" / path.name, say
        if path.is_dir():
            raise UserError(f"{path} is a folder. Give -o the name of a file.")
        if path.exists() and not self._stamp.is_file():
            raise UserError(
                f"{path} exists, and nnbench did not write it. Give -o another name, or delete that file first."
            )

    def write(self, content: str | bytes) -> None:
        """Write the file, after moving an edited earlier version to the folder `earlier`."""
        raw = content.encode("utf-8") if isinstance(content, str) else content
        new, present = hashlib.sha256(raw).hexdigest(), digest_of(self.path)
        if self.path.is_file() and present != new and present.encode() not in files.read_bytes(self._stamp).split():
            self._say(f"{self.path} may hold your edits, so it is kept as {set_aside(self.path)}")
        files.write(self._stamp, f"{new}\n{present}")
        files.write(self.path, raw)


def set_aside(path: Path) -> Path:
    """Move a file into the folder `earlier` beside it, under a name that is free."""
    places = (path.parent / "earlier" / f"{path.stem}.{number}{path.suffix}" for number in count(1))
    place = next(place for place in places if not place.exists())
    try:
        place.parent.mkdir(exist_ok=True)
        files.move(path, place)
    except OSError as error:
        raise files.cannot_write(path, error) from None
    return place


def digest_of(path: Path) -> str:
    """Return the SHA-256 of a file's bytes, or "none" if it cannot be read."""
    with suppress(OSError):
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return "none"


def _same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _read_manifest(folder: Path) -> Manifest | None:
    """Return the folder's manifest.json, or None if it is missing or unreadable."""
    with suppress(OSError, ValueError):
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    return None


def _holds_results(folder: Path) -> bool:
    """Return whether the folder holds a study's records, or a comparison's table of runs."""
    if (folder / "study.json").is_file() and any(folder.glob("runs/*.json")):
        return True
    with suppress(OSError), (folder / "runs.csv").open("rb") as runs:
        return _HEADER_OF_RUNS in runs.readline()
    return False
