"""Importing a user's backend from the folders beside it, whatever is installed."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path
from traceback import walk_stack

from tosa_harness.backend import DISTRIBUTION, Unavailable


@dataclass
class _Finder:
    """Looks in the user's folders first, but only for the user's own imports."""

    folders: list[str] = field(default_factory=list)
    own: dict[str, ModuleSpec] = field(default_factory=dict)
    """The user's top-level modules."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is None and name not in self.own and _importer() in self.own:
            spec = PathFinder.find_spec(name, self.folders)
            # As in Python, a folder with no `__init__.py` gives way to an installed package.
            if spec and spec.origin and not _is_needed(name):
                self.own[name] = spec
        return self.own.get(name)


_FINDER = _Finder()


def prefer(backend: str, folders: Sequence[Path]) -> None:
    """Have `package.module:Class`, and what it imports, come from these folders if it is there."""
    names = list(dict.fromkeys(map(str, folders)))
    sys.path += [name for name in names if name not in sys.path]
    module, colon, _ = backend.partition(":")
    if not colon:
        return
    stems = [(folder, Path(folder, *module.split("."))) for folder in names]
    holding = [
        folder
        for folder, stem in stems
        if (stem / "__init__.py").is_file() or stem.with_suffix(".py").is_file()
    ]
    top = module.partition(".")[0]
    if not (spec := PathFinder.find_spec(top, holding[:1])):
        return
    if (top in sys.modules or _is_needed(top)) and not _is_found(spec):
        raise Unavailable(
            f"{spec.origin or Path(holding[0], top)} has the name of another module, which the "
            "harness or Python needs: rename it"
        )
    _FINDER.folders, _FINDER.own[top] = names, spec
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def _is_found(spec: ModuleSpec) -> bool:
    """Say whether a plain import gives this very module."""
    found = find_spec(spec.name)
    return found is not None and _places(spec) <= _places(found)


def _places(spec: ModuleSpec) -> set[Path]:
    places = [spec.origin] if spec.origin else spec.submodule_search_locations
    return {Path(place).resolve() for place in places or ()}


def _is_needed(name: str) -> bool:
    """Say whether Python, the harness or a shipped backend may yet import a module."""
    if name in sys.stdlib_module_names or name in ("tosa_harness", "tosa_backends"):
        return True
    needed = (
        re.split(r"[^\w-]", line)[0].replace("-", "_") for line in requires(DISTRIBUTION) or ()
    )
    # `iree` comes in iree-base-compiler, and `rattler` in py-rattler.
    return any(name in (one, one.removeprefix("py_"), one.partition("_base_")[0]) for one in needed)


def _importer() -> str:
    """Name the top-level module whose `import` is under way."""
    names = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe(2)))
    return next((name for name in names if "importlib" not in name), "").partition(".")[0]
