"""The user's cache folder, for a backend that keeps compiled code or downloads between runs."""

from tosa_harness.cache import cache_folder, sweep, write_entry

__all__ = ["cache_folder", "sweep", "write_entry"]
