"""Changing the entries of targets' lists on disk, with all else left as it was typed.

A target's new entries go into its last list file, or into BUILD.yaml if it has no list file. Its
earlier files are never edited. Targets can share entries, through a list file or a YAML anchor, so
the new text is read back before it is saved: each target must then have exactly the entries that
were asked for. Otherwise nothing is saved, and the message says what to do by hand.
"""

import codecs
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tosa_harness.cache import cache_folder
from tosa_harness.case import BadInput, place
from tosa_harness.cases.document import Place
from tosa_harness.saving import save
from tosa_harness.targets import entry_text, list_text
from tosa_harness.targets.build import Build, Target, TargetSpec, read_build
from tosa_harness.targets.list_files import LISTS, LISTS_IN_FILES
from tosa_harness.targets.selectors import Entry
from tosa_harness.targets.splice import Span, Text, spans

PlainEntry = str | Mapping[str, Any]
"""An entry as plain data, ready to be written as YAML. In `include` it may be a test's name."""

_BY_HAND = "nothing was changed, so edit this list by hand: "


@dataclass
class Change:
    """What is to happen to one list of one target. Indices count the entries of all its files."""

    target: str
    key: str
    added: list[PlainEntry] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)
    dropped_tests: dict[int, str] = field(default_factory=dict)
    """By index, the entries that name several tests, and the test that each is to lose."""
    rewritten: dict[int, Mapping[str, Any]] = field(default_factory=dict)
    """By index, the entries that are edited where they stand, and the keys that each is to have."""

    @property
    def indices(self) -> list[int]:
        """The entries that the change removes or edits."""
        return sorted({*self.removed, *self.dropped_tests, *self.rewritten})


def as_plain_data(entry: Entry) -> dict[str, Any]:
    """Give an entry's keys, with a list of one as its item, and the reason last."""
    keys = entry.model_dump(exclude_unset=True)
    keys |= {key: keys.pop(key) for key in ("reason", "issue") if key in keys}
    return plain_keys(keys)


def plain_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Give keys as a person would write them: a list of one as its item, and no empty ones."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return plain_keys(value)
        return value[0] if isinstance(value, list) and len(value) == 1 else value

    return {key: plain(value) for key, value in keys.items() if value not in (None, [], {})}


def sharers(build: Build, target: Target, key: str) -> list[list[tuple[str, int]]]:
    """For each entry of a target's list, find every use of its text, as a target and an index."""

    def texts(one: Target) -> list[tuple[Place, str]]:
        """Tell entries apart by their line and, as one line may hold several, by their keys."""
        return [(one.place(key, i), repr(entry)) for i, entry in enumerate(getattr(one.spec, key))]

    uses = defaultdict(list)
    for name, one in build.targets.items():
        for index, text in enumerate(texts(one)):
            uses[text].append((name, index))
    return [uses[text] for text in texts(target)]


def editable(build: Build) -> Path:
    """Return the path of BUILD.yaml, or raise `BadInput` if the targets come from no file."""
    if build.path is None:
        raise BadInput("there is no BUILD.yaml here to edit; `tosa-harness init` starts one")
    return build.path


def why_not_removable(build: Build, target: Target, key: str, index: int) -> str:
    """Say why an entry must be changed by hand, being in an earlier list file, or return ""."""
    path = target.place(key, index).path
    if path not in target.list_files[:-1]:
        return ""
    users = ", ".join(name for name, one in build.targets.items() if path in one.list_files)
    last = place(target.list_files[-1])
    return f"tools edit only {last}, the last list file of {target.name}; this one serves {users}"


def apply(build: Build, changes: Sequence[Change], drops_bare_keys: bool = False) -> list[Path]:
    """Make all the changes, or none and raise `BadInput`. Return the files that were rewritten.

    A list may be left as a key with no value, which is what `disable` may have found there and
    `enable` must then restore. With `drops_bare_keys`, such a key goes with its last entry.
    """
    from filelock import FileLock  # slow to import, and most commands edit nothing

    # One lock serves all edits, since two BUILD.yaml files can name the same list file.
    with FileLock(cache_folder("locks") / "lists"):
        editor = _Editor(read_build(editable(build)))
        for change in changes:
            _check_removals(build, editor.build, change)
        try:
            editor.edit(changes, drops_bare_keys)
            _verify(editor.build, editor.read_back(), changes)
        except (BadInput, KeyError, yaml.YAMLError) as error:
            target, key = editor.build.target(changes[0].target), changes[0].key
            at = target.place(key, *changes[0].indices[:1])
            raise at.error(f"{_BY_HAND}{error}") from None
        return editor.save()


def _check_removals(planned: Build, current: Build, change: Change) -> None:
    """Raise `BadInput` if an index is out of date, or its entry is in a file that tools leave."""
    name, key = change.target, change.key
    target = planned.target(name)
    if change.indices and _entries(planned, name, key) != _entries(current, name, key):
        raise target.place(key).error("this list changed while the command ran: run it again")
    for index in change.indices:
        if cause := why_not_removable(planned, target, key, index):
            raise target.place(key, index).error(_BY_HAND + cause)


def _entries(build: Build, target: str, key: str) -> list[Entry]:
    return getattr(build.target(target).spec, key)


def _wanted(build: Build, target: str, key: str, changes: Sequence[Change]) -> list[Entry]:
    """Return the entries that one list is to have after the changes."""
    entries: dict[int, Entry] = dict(enumerate(_entries(build, target, key)))
    added: list[PlainEntry] = []
    for change in (one for one in changes if (one.target, one.key) == (target, key)):
        for index, test in change.dropped_tests.items():
            others = [name for name in entries[index].test if name != test]
            entries[index] = entries[index].model_copy(update={"test": others})
        gone = {*change.removed, *change.rewritten}
        entries = {index: entries[index] for index in entries.keys() - gone}
        added += [*change.rewritten.values(), *change.added]
    spec = TargetSpec.model_validate({"suite": ".", "backend": "", key: added})
    return [*entries.values(), *getattr(spec, key)]


def _same(some: Sequence[Entry], others: Sequence[Entry]) -> bool:
    """Compare without order: an entry added to a shared file may come before a target's own."""
    return Counter(map(repr, some)) == Counter(map(repr, others))


def _verify(before: Build, after: Build, changes: Sequence[Change]) -> None:
    """Raise `BadInput` if any target would differ from what was asked for."""

    def other_keys(build: Build, name: str) -> str:
        """Give them as text, since an option may be NaN, which is unequal to itself."""
        return repr(build.target(name).spec.model_dump(exclude={*LISTS}))

    def is_as_asked(name: str) -> bool:
        return other_keys(before, name) == other_keys(after, name) and all(
            _same(_entries(after, name, key), _wanted(before, name, key, changes)) for key in LISTS
        )

    if others := [name for name in before.targets if not is_as_asked(name)]:
        files = {path for one in changes for path in before.targets[one.target].list_files[-1:]}
        shared = [one for name in others for one in before.target(name).list_files if one in files]
        way = place(shared[0]) if shared else "an anchor"
        raise BadInput(
            f"through {way}, the change would also reach {', '.join(others)}. Name every target "
            "that shares it with --target, or end each target's `lists` with a file of its own"
        )


class _Editor:
    """The text of the files under edit. `build` is the targets as they were before the edit."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.path = editable(build)
        self.originals: dict[Path, bytes] = {}
        self.texts: dict[Path, Text] = {}

    def edit(self, changes: Sequence[Change], drops_bare_keys: bool) -> None:
        removals: dict[Path, list[Change]] = defaultdict(list)
        for change in changes:
            target = self.build.target(change.target)
            for path in {target.place(change.key, index).path for index in change.indices}:
                removals[path].append(change)
        for path, in_file in removals.items():
            self._rewrite(path, in_file)
            self._remove(path, in_file)
        for key in dict.fromkeys(change.key for change in changes if change.added):
            self._add(key, changes)
        for path, in_file in removals.items():
            for change in in_file:
                if path == self.path:
                    self._drop_needless_copies(change.key)
                list_text.unwrap(self._text(path), self._mapping(path, change.target), change.key)
                if drops_bare_keys:
                    mapping = self._mapping(path, change.target)
                    list_text.drop_if_bare(self._text(path), mapping, change.key)

    def read_back(self) -> Build:
        try:
            return read_build(self.path, self._contents())
        except BadInput as error:
            raise BadInput(f"the result would not be valid ({error})") from None

    def save(self) -> list[Path]:
        saved: list[Path] = []
        try:
            for path, contents in self._contents().items():
                if contents != self.originals[path]:
                    save(path, contents)
                    saved.append(path)
        except BadInput:
            for path in saved:
                save(path, self.originals[path])
            raise
        return saved

    def _contents(self) -> dict[Path, bytes]:
        return {
            path: text.text.encode(
                "utf-8-sig" if self.originals[path].startswith(codecs.BOM_UTF8) else "utf-8"
            )
            for path, text in self.texts.items()
        }

    def _text(self, path: Path) -> Text:
        if path not in self.texts:
            self.originals[path] = path.read_bytes()
            try:
                self.texts[path] = Text(self.originals[path].decode("utf-8-sig"))
            except UnicodeDecodeError:
                raise BadInput(f"save {place(path)} as UTF-8 to have it edited") from None
        return self.texts[path]

    def _mapping(self, path: Path, target: str, root: Span | None = None) -> Span:
        """Return the mapping in which a file has a target's lists."""
        root = root or spans(self._text(path).text)
        return root["targets"][target] if path == self.path else root

    def _rewrite(self, path: Path, changes: Sequence[Change]) -> None:
        """Edit entries where they stand, and each only once, though several targets share it."""
        text = self._text(path)
        root = spans(text.text)
        edits = {}
        for change in (change for change in changes if change.rewritten):
            in_file = self.build.target(change.target).indices_in(path, change.key)
            found = list_text.entry_spans(self._mapping(path, change.target, root), change.key)
            old = _entries(self.build, change.target, change.key)
            for index, span in zip(in_file, found, strict=True):
                if index in change.rewritten:
                    edits[span.resolved] = as_plain_data(old[index]), change.rewritten[index]
        for span in sorted(edits, key=lambda span: -span.start):
            entry_text.rewrite(text, span, *edits[span])

    def _remove(self, path: Path, changes: Sequence[Change]) -> None:
        """Delete from a file in one pass, since targets that share an entry share its text."""
        text = self._text(path)
        root = spans(text.text)
        removed: dict[Span, Span] = {}
        for change in changes:
            in_file = self.build.target(change.target).indices_in(path, change.key)
            position = {index: number for number, index in enumerate(in_file)}
            entries = [position[index] for index in change.removed if index in position]
            tests = {position[i]: test for i, test in change.dropped_tests.items() if i in position}
            mapping = self._mapping(path, change.target, root)
            removed |= list_text.spans_to_remove(text, mapping, change.key, entries, tests)
        for span in sorted(removed, key=lambda span: -span.start):
            text.remove(removed[span], span)

    def _add(self, key: str, changes: Sequence[Change]) -> None:
        """Go through the targets in order, as what one gains may reach those after it.

        A target that gets the list from another by `<<`, and is to differ from that one, is given
        a copy of what it had, in double brackets.
        """
        before = now = self.read_back()
        for name, target in self.build.targets.items():
            if _same(_entries(now, name, key), _wanted(self.build, name, key, changes)):
                continue
            added = [new for c in changes if (c.target, c.key) == (name, key) for new in c.added]
            goes_to_file = added and key in LISTS_IN_FILES and target.list_files
            path = target.list_files[-1] if goes_to_file else self.path
            text, mapping = self._text(path), self._mapping(path, name)
            if mapping.kind == "alias":
                raise BadInput(f"the target {name} is an alias: write it with `<<`")
            if mapping.own(key):
                if added:
                    list_text.extend_list(text, mapping, key, added)
            elif mapping.owner(key):
                inherited = before.target(name).indices_in(path, key)
                copy = [as_plain_data(_entries(before, name, key)[index]) for index in inherited]
                list_text.add_list(text, mapping, key, [copy, *added])
            elif added:
                list_text.add_list(text, mapping, key, added)
            now = self.read_back()

    def _drop_needless_copies(self, key: str) -> None:
        """Remove each copy that `_add` made, if the target would get the same list by `<<`."""
        text = self._text(self.path)
        for name in self.build.targets if "<<" in text.text else ():
            mapping = self._mapping(self.path, name)
            copy = list_text.only_item(mapping, key)
            if copy and copy.kind == "list" and not copy.anchor and mapping.own("<<"):
                with_copy, before = text.text, self.read_back()
                text.remove(mapping, mapping.definition(key)[1])
                after = self.read_back()
                if any(_entries(after, n, key) != _entries(before, n, key) for n in after.targets):
                    text.text = with_copy
