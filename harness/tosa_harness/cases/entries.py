"""The entries of a manifest's `cases` list, with each `use` replaced by the entries that it names.

A *manifest* is a YAML file of tests, and a *case* is one graph in it with a recipe for its data. An
*entry* is one item of the `cases` list, and may stand for many cases: its `matrix` has *axes*, each
a variable with a list of values, and each combination of values is a case. Its `generate` derives
the operands from such variables.

`use` brings in the entries of a shared file (a *sweep*), and merges the using entry's other keys
into each of them. Templates are not yet filled in: `matrix.py` does that, and turns each entry into
one or more cases.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput, place
from tosa_harness.cases.document import ErrorAtKey, KeyPath, Map, Place, Seq, locate, read_document
from tosa_harness.cases.shipped import BUILTIN, builtin_sweeps, is_shipped_sweep
from tosa_harness.cases.templates import without_braces
from tosa_harness.wording import unknown

MAX_USES = 8
"""How deep shared files may use one another."""
MAX_ENTRIES = 20_000
"""How many entries one file may have, counting those that `use` brings."""

VARIABLE_SECTIONS = ("generate", "let", "defaults", "matrix")
"""The keys under which an entry defines variables. Of two definitions, the earlier section wins."""


@dataclass(frozen=True)
class Entry:
    """One entry's keys, after merging. Each key still knows the file and line that it came from."""

    keys: Map
    origin: Place
    """The item of the manifest's own list that this entry is, or that used it."""
    sweep_dtype: Any = None
    """The shared file's own `dtype` axis, if the using entry replaced it. `matrix.py` uses both."""

    def section(self, name: str) -> Map:
        """Return the mapping under a key such as `matrix`, or an empty one."""
        return _section(self.keys, name)

    def path_of_variable(self, name: str) -> tuple[str, str]:
        """Return the key path of the definition that gives a variable its value."""
        sections = (section for section in VARIABLE_SECTIONS if name in self.section(section))
        return next(sections, "generate"), name

    def error(self, error: ErrorAtKey, case: str = "") -> BadInput:
        """Give an error its file and line. `case` names the one case in which it arose."""
        found = locate(self.keys, self._as_written(error.at, case))
        cause = f"{error} (in {case})" if case else str(error)
        if found.path == self.origin.path:
            return found.error(cause)
        if is_shipped_sweep(found.path):  # then the mistake is in how it was used
            return self.origin.error(f"{cause} (from {found.path.name}:{found.line})")
        return found.error(f"{cause} (used at {place(*self.origin)})")

    def _as_written(self, at: KeyPath, case: str) -> KeyPath:
        """Trace a value that `generate` derived back to the key, variable or axis that gave it.

        `at` is a path such as `("inputs", "input1")`. It is kept if the entry itself has that key.

        `case` is the case's name, such as `add[dtype=i8]`. A mistake in a derived operand lies in
        `generate`'s `stated` if that gives the operand's values, and otherwise in its `shapes`.
        """
        if "generate" not in self.keys or len(at) < 2 or at[1] in self.section(str(at[0])):
            return at
        if at[0] == "attrs":
            at = ("generate", *at)
        elif at[0] == "inputs":
            is_stated = at[1] in _section(self.section("generate"), "stated")
            at = ("generate", "stated", *at[1:]) if is_stated else ("generate", "shapes")
        if at[0] != "generate":
            return at
        section, name = self.path_of_variable(str(at[1]))
        # Within an axis that is a mapping, the case's own label leads to its value.
        label = re.findall(rf"\b{re.escape(name)}=([^,\]]*)", case)
        return (section, name, *(label if section == "matrix" else ()), *at[2:])


def read_entries(cases: Seq) -> list[Entry]:
    """Return the entries of a `cases` list."""
    return _entries(cases, {}, ())


def _entries(cases: Seq, read: dict[Path, list[Entry]], chain: tuple[Path, ...]) -> list[Entry]:
    """Expand each `use` in a list of entries.

    `read` keeps the shared files read so far, and `chain` lists those now being read.
    """
    found: list[Entry] = []
    for index, keys in enumerate(cases):
        origin = locate(cases, [index])
        if not isinstance(keys, Map):
            raise origin.error("a case is a mapping, with at least a `name`")
        if "use" not in keys:
            found.append(Entry(keys, origin))
            continue
        path = _used_file(str(keys["use"]), keys.places["use"])
        if len(chain) >= MAX_USES or (real := path.resolve()) in chain:
            raise origin.error(f"`use` is circular, or over the limit of {MAX_USES} levels")
        if real not in read:
            listed = _shipped_cases(real) if is_shipped_sweep(real) else _shared_cases(path)
            read[real] = _entries(listed, read, (*chain, real))
        if len(found) + len(read[real]) > MAX_ENTRIES:
            raise origin.error(f"`use` gives more than the limit of {MAX_ENTRIES:,} entries")
        found += [_extended(base, keys, origin) for base in read[real]]
    return found


def _used_file(name: str, written_at: Place) -> Path:
    sweeps = builtin_sweeps()
    if name.startswith(BUILTIN):
        if (sweep := name.removeprefix(BUILTIN).strip()) not in sweeps:
            raise written_at.error(unknown("sweep", sweep, sweeps))
        return sweeps[sweep]
    if (path := written_at.path.parent / name).is_file():
        return path
    stem = path.name.partition(".")[0]
    hint = f"; the shipped sweep is {BUILTIN}{stem}" if stem in sweeps else ""
    raise written_at.error(f"there is no file {name!r} to use{hint}")


def _shared_cases(path: Path) -> Seq:
    shared = read_document(path)
    if list(shared) != ["cases"] or not isinstance(shared["cases"], Seq):
        raise shared.place.error("a shared file holds a list of `cases` and nothing else")
    return shared["cases"]


_shipped_cases = cache(_shared_cases)


def _extended(base: Entry, user: Map, origin: Place) -> Entry:
    """Merge the keys of the entry that says `use` into one entry of the file that it uses.

    `user` holds the keys of the entry that says `use`, and `base` is the shared file's entry.
    """
    merged = _merged(base.keys, user)
    del merged["use"]
    if "name" in base.keys and "name" in user:
        merged["name"] = f"{user['name']}_{base.keys['name']}"
    if "where" in base.keys and "where" in user:
        merged["where"] = " and ".join(
            f"({without_braces(str(keys['where']))})" for keys in (base.keys, user)
        )
    if _section(merged, "generate"):
        _let_user_override(merged, base, user)
    gives_dtype = any("dtype" in _section(user, name) for name in VARIABLE_SECTIONS)
    # If the user's `dtype` replaces the shared file's axis, keep that axis too: it may limit the
    # shared cases to the types that they are meant for.
    own_dtype = base.section("matrix").get("dtype") if gives_dtype else None
    return Entry(merged, origin, own_dtype or base.sweep_dtype)


def _let_user_override(merged: Map, base: Entry, user: Map) -> None:
    """Make a key of `generate` follow the using entry, in whichever section either side sets it.

    A template that reads the variable of its own name, such as `dtype: "{{ first(dtype) }}"`,
    already follows the using entry, and so is left alone.

    Under `generate`, a key hides the variable of the same name. So if the shared file has
    `generate: {data: edges}` and the using entry has `matrix: {data: [ties]}`, the key is dropped.
    """
    generate = merged["generate"] = _section(merged, "generate").copy()
    for name, value in list(generate.items()):
        if re.search(rf"\{{[{{%].*\b{re.escape(name)}\b", str(value)):
            continue
        if name not in _section(user, "generate"):
            if name in _section(user, "matrix") or name in _section(user, "let"):
                del generate[name]
        elif name in base.section("matrix") and name != "dtype":
            # Cases are named after their axes' values. Making this the axis's only value keeps
            # the names true to what the cases hold.
            matrix = merged["matrix"] = _section(merged, "matrix").copy()
            matrix[name], matrix.places[name] = [generate.pop(name)], generate.places[name]


def _merged(base: Map, user: Map, replace_values: bool = False) -> Map:
    """Merge two mappings, and the mappings within them. Where they differ, `user` wins.

    The user's keys come first, so that the base's can be computed from them. With `replace_values`,
    inner mappings are not merged: a variable's value is replaced whole.
    """
    merged = Map(dict.fromkeys(user) | base | user)
    merged.place, merged.places = base.place, base.places | user.places
    for key in base.keys() & user.keys():
        if isinstance(base[key], Map) and isinstance(user[key], Map) and not replace_values:
            merged[key] = _merged(base[key], user[key], key in ("matrix", "let", "defaults"))
    return merged


def _section(keys: Map, name: str) -> Map:
    """Return a key's mapping, or an empty one. The schema reports a value of another type."""
    value = keys.get(name)
    return value if isinstance(value, Map) else _EMPTY


_EMPTY = Map()
