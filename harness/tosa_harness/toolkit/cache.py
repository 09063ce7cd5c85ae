"""The user's cache folder, for a backend that keeps compiled code or downloads between runs.

`cache_folder` gives a subfolder of the cache, `write_entry` writes a file there in one step, and
`sweep` deletes the entries that have not been modified for two weeks.
"""

from tosa_harness.cache import cache_folder, sweep, write_entry

__all__ = ["cache_folder", "sweep", "write_entry"]
