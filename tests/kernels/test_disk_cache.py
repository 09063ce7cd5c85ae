"""Compiled code on disk."""

import os

import pytest

from tosa_backends.disk_cache import cached_on_disk
from tosa_harness import Unavailable
from tosa_harness.cache import sweep


def test_code_is_made_once_for_its_inputs_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    assert cached_on_disk("code", ("a", 1), lambda: b"first") == b"first"
    assert cached_on_disk("code", ("a", 1), lambda: b"second") == b"first"
    [file] = (tmp_path / "code").iterdir()
    assert cached_on_disk("code", ("a", 2), lambda: b"other") == b"other"
    file.write_bytes(file.read_bytes()[:-1])
    assert cached_on_disk("code", ("a", 1), lambda: b"third") == b"third"


def test_unused_code_is_deleted_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    for inputs in ("used", "unused"):
        cached_on_disk("code", inputs, lambda: b"old")
    (mine := tmp_path / "code" / "add.wgsl").touch()
    for path in mine.parent.iterdir():
        os.utime(path, (0, 0))
    cached_on_disk("code", "used", lambda: b"new")
    sweep(mine.parent)
    assert cached_on_disk("code", "used", lambda: b"new") == b"old"
    assert cached_on_disk("code", "unused", lambda: b"new") == b"new"
    assert mine.exists()


def test_a_cache_that_cannot_be_made_says_how_to_move_it(tmp_path, monkeypatch):
    (file := tmp_path / "file").touch()
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(file))
    with pytest.raises(Unavailable, match="export TOSA_HARNESS_CACHE"):
        cached_on_disk("code", 1, bytes)
