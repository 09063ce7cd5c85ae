"""List files: YAML files, named by a target's `lists`, that hold more entries for its lists.

A list file has `exclude`, `xfail` and `tolerate` at its top level, written as in BUILD.yaml. Any
number of targets may name the same file. A target's entries are those in BUILD.yaml, and then those
of each of its files in order.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.cases.document import (
    MAX_BYTES,
    ErrorAtKey,
    Map,
    Place,
    Seq,
    locate,
    parse_document,
    read_document,
)
from tosa_harness.cases.validation import Several, StrictModel, parse
from tosa_harness.targets.selectors import Exclusion, ExpectedFailure, Toleration

Unsaved = Mapping[Path, bytes]
"""Contents to read in place of what these files hold, by which an edit is checked before saving."""

_BLANK_LINE = re.compile(rb"(\xef\xbb\xbf)?(---)?\s*(#.*)?")


class ListFileSpec(StrictModel):
    """The entries that a list file may hold."""

    exclude: Several[Exclusion] = []
    xfail: Several[ExpectedFailure] = []
    tolerate: Several[Toleration] = []


LISTS_IN_FILES = tuple(ListFileSpec.model_fields)
LISTS = ("include", *LISTS_IN_FILES)


@dataclass(frozen=True)
class ListFile:
    """A file's entries, and the YAML that they were read from, which knows their lines."""

    spec: ListFileSpec
    source: Map


def read_yaml(path: Path, unsaved: Unsaved) -> Map:
    return parse_document(unsaved[path], path) if path in unsaved else read_document(path)


def read_list_file(path: Path, unsaved: Unsaved) -> ListFile:
    try:
        source = read_yaml(path, unsaved)
    except BadInput:
        if not _is_blank(path, unsaved):
            raise
        source = parse_document(b"{}", path)
    flatten_lists(source)
    try:
        return ListFile(parse(ListFileSpec, source), source)
    except ErrorAtKey as error:
        cause = str(error)
        if error.at in (("include",), ("lists",), ("targets",)):
            cause = f"a list file holds only {', '.join(LISTS_IN_FILES)}; `{error.at[0]}` is for "
            cause += "BUILD.yaml"
        raise locate(source, error.at).error(cause) from None


def _is_blank(path: Path, unsaved: Unsaved) -> bool:
    """Say whether a file has only comments, as a new list file has, or one that was emptied."""
    try:
        if path not in unsaved and path.stat().st_size > MAX_BYTES:
            return False
        contents = unsaved[path] if path in unsaved else path.read_bytes()
    except OSError:
        return False
    return all(map(_BLANK_LINE.fullmatch, contents.splitlines()))


def without_list_files(found: list[Path], list_files: Collection[Path]) -> list[Path]:
    """Leave the list files out of the files that were found in a suite, as they are no tests."""
    names = {path.name for path in list_files}  # resolving every path would be slow
    return [path for path in found if path.name not in names or path.resolve() not in list_files]


def flatten_lists(mapping: Map) -> None:
    """Make each list of a target or a list file a flat sequence, in place.

    A list may be written as its only entry, or hold other lists, such as aliases. Once it is flat,
    an entry's index is also the way to its line.
    """
    for key in LISTS:
        if key in mapping:
            place = mapping.places[key]
            mapping[key] = _sequence(list(_entries(mapping[key], place)), place)


def joined_source(target: Map, files: Sequence[ListFile]) -> Map:
    """Return a copy of a target's YAML, with the files' entries after its own."""
    joined = Map(target)
    joined.place, joined.places = target.place, dict(target.places)
    for key in LISTS_IN_FILES:
        parts = [source for source in (target, *(file.source for file in files)) if key in source]
        if parts:
            place = joined.places[key] = parts[0].places[key]
            entries = [entry for part in parts for entry in _entries(part[key], place)]
            joined[key] = _sequence(entries, place)
    return joined


def _entries(value: Any, place: Place) -> Iterator[tuple[Any, Place]]:
    if isinstance(value, Seq):
        for index, item in enumerate(value):
            yield from _entries(item, locate(value, [index]))
    elif value is not None:
        yield value, place


def _sequence(entries: Sequence[tuple[Any, Place]], place: Place) -> Seq:
    sequence = Seq(entry for entry, _ in entries)
    sequence.place = place
    sequence.places = {index: entry_place for index, (_, entry_place) in enumerate(entries)}
    return sequence
