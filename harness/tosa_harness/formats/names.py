"""Making safe file names of the names that users give to cases and tensors.

Those names may hold any character, and be of any length. The files of exported tests, and those
saved for a failure, are named after them.
"""

import hashlib
import re

_MOST_BYTES = 120
"""Leaves room for a digest and suffixes within the 255 bytes that file systems allow."""


def file_name(text: str, allowed: str = r"\w=,\[\]-") -> str:
    """Turn any text into one path component.

    It holds only underscores and the characters of `allowed`, a regular expression's class. A name
    that had to change gets a digest of the original, so that different names stay different.
    """
    plain = re.sub(f"[^_{allowed}]+", "_", text).lstrip("-_")
    plain = plain.encode()[:_MOST_BYTES].decode(errors="ignore")
    if plain == text != "":
        return plain
    digest = hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]
    return f"{plain.rstrip('_')}_{digest}"
