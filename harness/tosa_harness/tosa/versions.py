"""The versions of the TOSA specification that a graph can be written for.

A graph names its version, and is validated and judged by that version's definitions of the
operators. All versions come from one set of definitions, in which `revised` marks what differs.
"""

from dataclasses import dataclass
from typing import Any, Final, TypeAlias

Version: TypeAlias = str
"""A major and a minor number, as in `1.0`. Patch releases change no graph's meaning."""

DEFAULT_VERSION: Final = "1.0"
DRAFT: Final = "1.1"
VERSIONS: tuple[Version, ...] = (DEFAULT_VERSION, DRAFT)
"""The versions that we know, oldest first."""


@dataclass(frozen=True)
class Revision:
    """The exact text of a version that the records follow."""

    specification: str
    """A tag or a commit of the specification's repository."""
    tosa_tools: str = ""
    """The release of Arm's tools that we follow where it goes further than that text."""


REVISIONS: dict[Version, Revision] = {
    DEFAULT_VERSION: Revision("v1.0.2"),
    DRAFT: Revision("cd5acdd00c4101c2d8a45c3398abc881fdb9a1c6", tosa_tools="2026.11"),
}


def is_at_least(version: Version, since: Version) -> bool:
    return VERSIONS.index(version) >= VERSIONS.index(since)


@dataclass(frozen=True)
class Revised:
    """A part of a definition that is `before` in the older versions, and `after` from `since`."""

    before: Any
    after: Any
    since: Version


def revised(before: Any, *, in_draft: Any) -> Any:
    """Mark a part of a definition that the draft changes. It stands where either value could."""
    return Revised(before, in_draft, DRAFT)


def in_version(part: Any, version: Version) -> Any:
    """Return what a part of a definition, revised or not, is in one version."""
    while isinstance(part, Revised):
        part = part.after if is_at_least(version, part.since) else part.before
    return part
