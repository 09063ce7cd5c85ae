"""Compiled code on disk."""

import os

import pytest

from tosa_backends.memo import remembered
from tosa_harness import Unavailable
from tosa_harness.cache import sweep


def test_code_is_made_once_for_its_inputs_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    assert remembered("code", ("a", 1), lambda: b"first") == b"first"
    assert remembered("code", ("a", 1), lambda: b"second") == b"first"
    [file] = (tmp_path / "code").iterdir()
    assert remembered("code", ("a", 2), lambda: b"other") == b"other"
    file.write_bytes(file.read_bytes()[:-1])
    assert remembered("code", ("a", 1), lambda: b"third") == b"third"


def test_unused_code_is_deleted_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    for inputs in ("used", "unused"):
        remembered("code", inputs, lambda: b"old")
    (mine := tmp_path / "code" / "add.wgsl").touch()
    for path in mine.parent.iterdir():
        os.utime(path, (0, 0))
    remembered("code", "used", lambda: b"new")
    sweep(mine.parent)
    assert remembered("code", "used", lambda: b"new") == b"old"
    assert remembered("code", "unused", lambda: b"new") == b"new"
    assert mine.exists()


def test_a_cache_that_cannot_be_made_says_how_to_move_it(tmp_path, monkeypatch):
    (file := tmp_path / "file").touch()
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(file))
    with pytest.raises(Unavailable, match="export TOSA_HARNESS_CACHE"):
        remembered("code", 1, bytes)
