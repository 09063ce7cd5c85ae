"""Users' names as the names of files."""

import hashlib
import re

_MOST_BYTES = 120


def file_name(text: str, allowed: str = r"\w=,\[\]-") -> str:
    """Make any text one path component, of underscores and the `allowed` class of characters.

    A digest keeps apart the names that had to change.
    """
    plain = re.sub(f"[^_{allowed}]+", "_", text).lstrip("-_")
    plain = plain.encode()[:_MOST_BYTES].decode(errors="ignore")
    if plain == text != "":
        return plain
    digest = hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]
    return f"{plain.rstrip('_')}_{digest}"
