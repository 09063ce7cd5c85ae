"""The versions of the TOSA specification that a graph can be written for.

A graph names its version, and is validated and judged by that version's definitions of the
operators.
"""

from typing import Final, TypeAlias

Version: TypeAlias = str
"""A major and a minor number, as in `1.0`. Patch releases change no graph's meaning."""

DEFAULT_VERSION: Final = "1.0"
VERSIONS: tuple[Version, ...] = (DEFAULT_VERSION,)
