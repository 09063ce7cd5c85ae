"""Importing a user's backend from the folders beside BUILD.yaml, whatever else is installed.

BUILD.yaml is the user's configuration file. It can name a *backend*, the Python class that runs
graphs on the implementation under test, as `package.module:Class`. Call `prefer` before importing
that class.

Someone who edits `npu.py` or `compiler.py` in their checkout expects those files to run, and not an
installed release of the same name. Putting their folder first on `sys.path` would go too far: a
stray `random.py` there would replace the module that numpy imports. So the folder goes last on
`sys.path`, and a finder prefers it only for the backend's module and for the modules that the
user's own source files import.
"""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path

from tosa_harness.backend import DISTRIBUTION, Unavailable


@dataclass
class _Finder:
    """A finder for `sys.meta_path` that knows the user's modules, and no others."""

    folders: list[str] = field(default_factory=list)
    users_modules: dict[str, ModuleSpec] = field(default_factory=dict)
    """The top-level modules that are to come from the user's folders, by name."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        """Answer Python's import system for a module of the user's, and leave it any other.

        The modules that this one imports are looked for in the user's folders too.
        """
        if name.partition(".")[0] not in self.users_modules:
            return None
        spec = self.users_modules.get(name) or PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.origin.endswith(".py"):
            for imported in _imported_names(Path(spec.origin)):
                self._adopt(imported)
        return spec

    def _adopt(self, name: str) -> None:
        """Have a module come from the user's folders, if it is there and is not loaded yet."""
        if name not in self.users_modules and name not in sys.modules:
            spec = PathFinder.find_spec(name, self.folders)
            # As in Python, a folder with no `__init__.py` gives way to an installed package.
            if spec and spec.origin and not _is_reserved(name):
                self.users_modules[name] = spec


_FINDER = _Finder()


def prefer(backend: str, folders: Sequence[Path]) -> None:
    """Have `package.module:Class`, and what it imports, come from these folders if it is there."""
    folder_names = list(dict.fromkeys(map(str, folders)))
    sys.path += [name for name in folder_names if name not in sys.path]
    module, colon, _ = backend.partition(":")
    # A name with no colon is that of an installed backend's entry point, and not of a module.
    if not colon:
        return
    stems = [(folder, Path(folder, *module.split("."))) for folder in folder_names]
    folders_with_module = [
        folder
        for folder, stem in stems
        if (stem / "__init__.py").is_file() or stem.with_suffix(".py").is_file()
    ]
    top_package = module.partition(".")[0]
    if not (spec := PathFinder.find_spec(top_package, folders_with_module[:1])):
        return
    # The user's module must not replace one that is loaded or needed, unless it is that very one.
    if (top_package in sys.modules or _is_reserved(top_package)) and not _is_what_import_gives(
        spec
    ):
        raise Unavailable(
            f"{spec.origin or Path(folders_with_module[0], top_package)} has the name of another "
            "module, which the harness or Python needs: rename it"
        )
    _FINDER.folders, _FINDER.users_modules[top_package] = folder_names, spec
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def _imported_names(source: Path) -> Iterator[str]:
    """Yield the top-level modules that a file imports, by statement or by `import_module("x")`."""
    with suppress(OSError, SyntaxError, ValueError):  # importing the file will report it
        for node in ast.walk(ast.parse(source.read_bytes())):
            match node:
                case ast.Import(names=aliases):
                    yield from (alias.name.partition(".")[0] for alias in aliases)
                case (
                    ast.ImportFrom(module=str(name), level=0)
                    | ast.Call(
                        func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                        args=[ast.Constant(value=str(name))],
                    )
                ):
                    yield name.partition(".")[0]


def _is_what_import_gives(spec: ModuleSpec) -> bool:
    """Say whether a plain import of the name gives this very module."""
    found = find_spec(spec.name)
    return found is not None and _locations(spec) <= _locations(found)


def _locations(spec: ModuleSpec) -> set[Path]:
    locations = [spec.origin] if spec.origin else spec.submodule_search_locations
    return {Path(location).resolve() for location in locations or ()}


@cache
def _is_reserved(name: str) -> bool:
    """Say whether Python, the harness or a shipped backend may yet import a module of this name."""
    if name in sys.stdlib_module_names or name in ("tosa_harness", "tosa_backends"):
        return True
    # Take the name from each of our requirements, such as `ml-dtypes>=0.5`, as a module spells it.
    packages = (
        re.split(r"[^\w-]", line)[0].replace("-", "_") for line in requires(DISTRIBUTION) or ()
    )
    # The module `iree` comes in iree-base-compiler, and `rattler` in py-rattler.
    return any(
        name in (one, one.removeprefix("py_"), one.partition("_base_")[0]) for one in packages
    )
