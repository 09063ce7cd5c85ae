"""`--artifacts`, for names that are awkward as files."""

import numpy as np

from tests.command import run, write

WRONG = """
    op: identity
    cases:
      - name: "{name}"
        inputs: {{input1: {{dtype: fp8e5m2, values: [-{value}]}}}}
        expect: {{output: {{dtype: fp8e5m2, values: [0]}}}}
    """


def test_tests_of_one_name_keep_their_own_failures(tmp_path):
    for folder, value in {"a": 1, "b": 2}.items():
        write(tmp_path / "tests" / folder / "t.yaml", WRONG.format(name="語" * 120, value=value))
    for _ in range(2):
        done = run("tests", "--backend=reference", "--artifacts=kept", "--jobs=2", cwd=tmp_path)
        assert done.statuses == ["mismatch"] * 2
        kept = {
            np.load(log.with_name("inputs") / "input1.npy").item(): log.read_text()
            for log in tmp_path.glob("kept/reference/*/*/log.txt")
        }
        assert kept.keys() == {0xBC, 0xC0}
        assert all(f"{bits:#x}" in log for bits, log in kept.items())
