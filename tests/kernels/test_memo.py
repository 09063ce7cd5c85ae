"""Compiled code on disk."""

from tosa_backends.memo import remembered


def test_code_is_made_once_for_its_inputs_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    assert remembered("code", ("a", 1), lambda: b"first") == b"first"
    assert remembered("code", ("a", 1), lambda: b"second") == b"first"
    [file] = (tmp_path / "code").iterdir()
    assert remembered("code", ("a", 2), lambda: b"other") == b"other"
    file.write_bytes(file.read_bytes()[:-1])
    assert remembered("code", ("a", 1), lambda: b"third") == b"third"
