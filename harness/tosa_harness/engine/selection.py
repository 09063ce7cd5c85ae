"""What a user asks to run, as plain data, and the meaning of `-k` and `-m` expressions."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tosa_harness.case import BadInput

_WORD = re.compile(r"[^\s()]+")
_OPERATORS = ("and", "or", "not")
_GRAMMAR = (ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.Name, ast.Load)


class Shard(NamedTuple):
    """One of several parts of a run."""

    number: int
    """Counted from 1."""
    out_of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.out_of}"


WHOLE_RUN = Shard(1, 1)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which cases to run on which targets. The defaults select the default targets' suites."""

    paths: Sequence[str] = ()
    """Each is a file, a folder, `builtin:NAME[/FILE]` or a test's name, perhaps with `::CASE`."""
    keywords: str = ""
    """An expression over parts of the names of a case, its file and its target, as `-k` takes."""
    markers: str = ""
    """An expression over a case's markers, as `-m` takes."""
    build: str | Path | None = None
    """BUILD.yaml; by default the nearest one."""
    targets: Sequence[str] = ()
    backends: Sequence[str] = ()
    """Each is the name of a target or, failing that, of a backend to run with no lists."""
    backend_options: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """`.npy` files for the inputs of models, by the input's name."""
    expected: Mapping[str, Path] = field(default_factory=dict)
    """`.npy` files with the values that the outputs of models must have, by the output's name."""
    spec: str | None = None
    """The version of the specification by which to read files. With None, each has its own."""
    seed: int | None = None
    """The seed of generated data. With None, each target has its own."""
    max_elements: int | None = None
    """Cases with a larger tensor are left out."""
    run_excluded: bool = False
    shard: Shard = WHOLE_RUN


class Expression:
    """Words joined by `and`, `or`, `not` and parentheses, as in pytest's `-k` and `-m`.

    A word is any run of other characters, such as `dtype=f32`. An empty expression is true.
    """

    def __init__(self, source: str) -> None:
        self._words = [word for word in _WORD.findall(source) if word not in _OPERATORS]
        self._tree: ast.expr | None = None
        if not source.strip():
            return
        # With an identifier in place of each word, the grammar is a part of Python's.
        names = {word: f"w{index}" for index, word in enumerate(self._words)}
        python = _WORD.sub(lambda word: names.get(word[0], word[0]), " ".join(source.split()))
        complaint = BadInput(f"bad expression {source!r}: join words by and, or, not and ( )")
        try:
            self._tree = ast.parse(python, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            raise complaint from None
        if not all(isinstance(node, _GRAMMAR) for node in ast.walk(self._tree)):
            raise complaint

    def __bool__(self) -> bool:
        """Say whether the expression can be false at all."""
        return self._tree is not None

    def holds(self, is_true: Callable[[str], bool]) -> bool:
        """Evaluate the expression, given the truth of each word."""

        def value(node: ast.expr) -> bool:
            if isinstance(node, ast.BoolOp):
                return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
            if isinstance(node, ast.UnaryOp):
                return not value(node.operand)
            assert isinstance(node, ast.Name)
            return is_true(self._words[int(node.id[1:])])

        return self._tree is None or value(self._tree)
