"""Adding entries to the lists of BUILD.yaml and removing them, with all else left as it was typed.

A list that cannot simply grow, such as an alias, is wrapped in another: `[*shared, {test: ...}]`.
Each way of growing leaves its own shape, from which the removal knows what to restore.
"""

import codecs
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tosa_harness.cache import cache_folder
from tosa_harness.case import BadInput
from tosa_harness.cases.document import parse_document
from tosa_harness.saving import save
from tosa_harness.targets.build import LISTS, Build, build_of
from tosa_harness.targets.selectors import Entry
from tosa_harness.targets.splice import Span, Text, block, flow, spans

Written = str | Mapping[str, Any]
"""An entry as the file has it."""


@dataclass
class Change:
    """What is to happen to one list of one target."""

    target: str
    key: str
    added: list[Written] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)
    unnamed: dict[int, str] = field(default_factory=dict)
    """Entries that name several tests, and the one that each is to lose."""


def written(entry: Entry) -> dict[str, Any]:
    """Give an entry's keys, with a list of one as its item, and the reason last."""
    keys = entry.model_dump(exclude_unset=True)
    keys |= {key: keys.pop(key) for key in ("reason", "issue") if key in keys}
    return {
        key: value[0] if isinstance(value, list) and len(value) == 1 else value
        for key, value in keys.items()
        if value not in (None, [])
    }


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock

    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    with FileLock(cache_folder("locks") / name):
        yield


def apply(build: Build, changes: Sequence[Change]) -> None:
    """Rewrite BUILD.yaml, provided that the new text reads back as just these changes."""
    path = editable(build)
    with _locked(path):
        source = path.read_bytes()
        now = _read(source, path)
        for change in changes:
            if (change.removed or change.unnamed) and (
                _meaning(now).get(change.target) != _meaning(build)[change.target]
            ):
                raise BadInput.at(path, None, "it changed while this command ran: run it again")
        mark = codecs.BOM_UTF8 if source.startswith(codecs.BOM_UTF8) else b""
        try:
            editor = _Editor(Text(source.removeprefix(mark).decode()), now)
        except UnicodeDecodeError:
            raise BadInput.at(path, 1, "save the file as UTF-8 to have it edited") from None
        try:
            editor.edit(changes)
            edited = mark + editor.text.text.encode()
            found = _meaning(_read(edited, path))
        except (BadInput, KeyError, yaml.YAMLError) as error:
            raise _refusal(now, changes, f"the result would not be valid ({error})") from None
        wanted = _meaning(now, changes)
        if others := [name for name in wanted if found[name] != wanted[name]]:
            cause = (
                f"through an anchor, the change would also reach {', '.join(others)}. "
                "Name every target that shares it with --target"
            )
            raise _refusal(now, changes, cause)
        save(path, edited)


def editable(build: Build) -> Path:
    if build.path is None:
        raise BadInput("there is no BUILD.yaml here to edit; `tosa-harness init` starts one")
    return build.path


def _refusal(build: Build, changes: Sequence[Change], cause: str) -> BadInput:
    place = build.targets[changes[0].target].place(changes[0].key)
    return place.error(f"nothing was changed, so edit this list by hand: {cause}")


def _read(source: bytes, path: Path) -> Build:
    return build_of(parse_document(source, path), path)


def _meaning(build: Build, changes: Sequence[Change] = ()) -> dict[str, dict[str, str]]:
    """Spell out what each target says, or is to say. As text, since NaN is unequal to itself."""
    meaning: dict[str, dict[str, Any]] = {
        name: dict(target.spec) | {key: [*getattr(target.spec, key)] for key in LISTS}
        for name, target in build.targets.items()
    }
    for change in changes:
        entries = meaning[change.target][change.key]
        for index, name in change.unnamed.items():
            others = [test for test in entries[index].test if test != name]
            entries[index] = entries[index].model_copy(update={"test": others})
        entries[:] = [entry for index, entry in enumerate(entries) if index not in change.removed]
        spec = build.targets[change.target].spec
        more = {"suite": spec.suite, "backend": spec.backend, change.key: change.added}
        entries += getattr(spec.model_validate(more), change.key)
    return {name: {k: repr(v) for k, v in keys.items()} for name, keys in meaning.items()}


def _leaves(parent: Span, value: Span) -> Iterator[tuple[Span, Span]]:
    """Yield each entry of a list, however nested, after the collection that holds it."""
    if value.meant.kind == "list":
        for item in value.meant.children:
            yield from _leaves(value.meant, item)
    elif not value.meant.is_null:
        yield parent, value


@dataclass
class _Editor:
    text: Text
    build: Build

    def edit(self, changes: Sequence[Change]) -> None:
        self._remove(changes)
        for change in changes:
            if change.added:
                self._add(change)
        for key in dict.fromkeys(change.key for change in changes):
            for name in self.build.targets:
                self._unpin(name, key)
        for change in changes:
            if change.removed:
                self._unwrap(change.target, change.key)

    def _target(self, name: str, root: Span | None = None) -> Span:
        return (root or spans(self.text.text))["targets"][name]

    def _lists(self, key: str) -> dict[str, list[Entry]]:
        assert self.build.path
        targets = _read(self.text.text.encode(), self.build.path).targets
        return {name: getattr(target.spec, key) for name, target in targets.items()}

    def _remove(self, changes: Sequence[Change]) -> None:
        root = spans(self.text.text)
        doomed: dict[Span, Span] = {}
        for change in (change for change in changes if change.removed or change.unnamed):
            holder, key, value = self._target(change.target, root).written(change.key)
            leaves = list(_leaves(holder, value))
            for index, name in change.unnamed.items():
                tests = leaves[index][1]["test"].meant
                doomed |= {test: tests for test in tests.children if test.meant.value == name}
            gone = {leaves[index][1]: leaves[index][0] for index in change.removed}
            whole = value in gone or self._ends_with_its_key(key, value, gone)
            doomed |= {key: holder} if whole else gone
        for span in sorted(doomed, key=lambda span: -span.start):
            self.text.remove(doomed[span], span)

    def _ends_with_its_key(self, key: Span, value: Span, gone: Mapping[Span, Span]) -> bool:
        """Say whether a block list loses all its entries, and nothing else would be left of it."""
        if value.flow or value.kind != "list" or value.anchor:
            return False
        ends = [key.end, *(item.end for item in value.children)]
        return all(
            item in gone and not item.flow and "#" not in self.text.text[end : item.start]
            for end, item in zip(ends, value.children, strict=False)
        )

    def _add(self, change: Change) -> None:
        """Add the entries, and keep the targets that merge this one from inheriting them."""
        before = self._lists(change.key)
        target = self._target(change.target)
        if target.kind == "alias":
            raise BadInput(f"the target {change.target} is an alias: write it with `<<`")
        if pair := target.own(change.key):
            self._extend(target, *pair, change.added)
        else:
            inherited = [*map(written, before[change.target])]
            pin: list[Any] = [inherited] if target.holder(change.key) else []
            self._add_key(target, change.key, [*pin, *change.added])
        for name in (name for name in before if name != change.target):
            if target.anchor and self._lists(change.key)[name] != before[name]:
                heir = self._target(name)
                if heir.kind == "map" and not heir.own(change.key):
                    self._add_key(heir, change.key, [[*map(written, before[name])]])

    def _add_key(self, target: Span, key: str, items: Sequence[Any]) -> None:
        if target.flow:
            is_entry = len(items) == 1 and not isinstance(items[0], list)
            self.text.add_to_flow(target, [f"{key}: {flow(items[0] if is_entry else items)}"])
        else:
            lines = [f"{key}:", *(f"  {line}" for item in items for line in block(item))]
            self.text.add_lines(target.end, self.text.column(target.children[0].start), lines)

    def _extend(self, target: Span, key: Span, value: Span, items: Sequence[Written]) -> None:
        text, column = self.text, self.text.column(key.start)
        lines = [line for item in items for line in block(item)]
        one_line_each = [f"- {flow(item)}" for item in items]
        if value.kind == "list" and not self._is_shared(value):
            if value.flow:
                text.add_to_flow(value, [*map(flow, items)])
            else:
                last = value.children[-1]
                is_terse = last.flow and last.kind == "map"
                column = text.column(text.dash(last))
                text.add_lines(value.end, column, one_line_each if is_terse else lines)
        elif value.start == value.end and not target.flow:
            text.add_lines(key.end, column + 2, one_line_each)
        elif value.flow:
            old = text.text[value.start : value.end]
            old = old if value.meant.kind == "list" or value.meant.is_null else f"[{old}]"
            new = ", ".join(filter(None, [old, *map(flow, items)]))
            text.replace(value.start, value.end, f"[{new}]")
        else:
            colon = text.text.index(":", key.end) + 1
            text.add_lines(value.end, column + 2, lines)
            text.shift(colon, value.end, 4)
            text.replace(colon, colon, f"{text.newline}{' ' * column}  -")

    def _is_shared(self, value: Span) -> bool:
        return bool(value.anchor) and f"*{value.anchor}" in self.text.text

    def _only_item(self, target: Span, key: str) -> tuple[Span, Span, Span] | None:
        pair = target.own(key)
        if pair and pair[1].kind == "list" and not pair[1].anchor and len(pair[1].children) == 1:
            return *pair, pair[1].children[0]
        return None

    def _unpin(self, name: str, key: str) -> None:
        """Drop a copy of an inherited list once it says no more than the original."""
        if "<<" not in self.text.text:
            return
        target = self._target(name)
        found = self._only_item(target, key)
        if found and target.own("<<") and found[2].kind == "list" and not found[2].anchor:
            pinned, before = self.text.text, self._lists(key)
            self.text.remove(target, found[0])
            if self._lists(key) != before:
                self.text.text = pinned

    def _unwrap(self, name: str, key: str) -> None:
        if not (found := self._only_item(self._target(name), key)):
            return
        text, (name_span, value, item) = self.text, found
        if (
            value.flow
            and text.text[value.start : value.end] == f"[{text.text[item.start : item.end]}]"
        ):
            is_wrapped_entry = (
                item.kind == "list" and not item.anchor and len(item.children) == 1
            ) and item.children[0].meant.kind != "list"
            if item.meant.kind == "list" or item.meant.is_null:
                inner = item.children[0] if is_wrapped_entry else item
                text.replace(value.start, value.end, text.text[inner.start : inner.end])
        elif not value.flow and not item.flow:
            colon, dash = text.text.index(":", name_span.end) + 1, text.dash(item)
            starts_below = text.line_end(dash) < item.children[0].start
            if starts_below and not text.text[colon:dash].strip():
                text.shift(dash, item.end, -4)
                text.replace(colon, dash + 1)
