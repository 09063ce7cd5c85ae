"""Reading a *formula*: a small graph that is written as an expression, such as `maximum(x, x * 2)`.

The notation is a part of Python's, and `ast` parses it. Nothing is ever executed. A call names an
operator, and the usual signs stand for the usual ones. Braces hold alternatives, so one line has a
*reading* for each way to choose among them. docs/reference/sketches.md describes it for users.
"""

import ast
import math
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from tosa_harness.cases.attributes import operator_named
from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.sketches.choices import check_argument_names, operator_groups
from tosa_harness.tosa.types import DType

# How the notation spells operators. Of several, the first that takes the operands' type is meant.
_SIGNS: dict[type, tuple[str, ...]] = {
    ast.Add: ("add",),
    ast.Sub: ("sub",),
    ast.Mult: ("mul",),
    ast.FloorDiv: ("intdiv",),
    ast.Pow: ("pow",),
    ast.MatMult: ("matmul",),
    ast.BitAnd: ("bitwise_and", "logical_and"),
    ast.BitOr: ("bitwise_or", "logical_or"),
    ast.BitXor: ("bitwise_xor", "logical_xor"),
    ast.LShift: ("logical_left_shift",),
    ast.RShift: ("arithmetic_right_shift",),
    ast.USub: ("negate",),
    ast.UAdd: ("identity",),
    ast.Invert: ("bitwise_not", "logical_not"),
    ast.Eq: ("equal",),
    ast.Gt: ("greater",),
    ast.GtE: ("greater_equal",),
    ast.Subscript: ("slice",),
    ast.Div: ("reciprocal",),  # of the divisor, by which the dividend is then multiplied
}
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE}
COMMUTATIVE = {
    name
    for sign in (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor, ast.Eq)
    for name in _SIGNS[sign]
}
COPY = _SIGNS[ast.UAdd]
_WORDS = {"inf": math.inf, "nan": math.nan, "true": True, "false": False} | {
    str(dtype): dtype for dtype in DType
}
_MOST_EXPRESSIONS = 2_000
"""The limit on the expressions of one reading, with those of the functions that it calls."""
_OWN_NAME = re.compile(r"(t|input|const)\d+")
"""The names of a formula's own results and tensors, which would hide a sketch's input."""

Option = TypeVar("Option")


class Term(NamedTuple):
    """One node of a formula, with only what the formula says of it."""

    ops: tuple[str, ...]
    """The operator is the first of these that fits."""
    of: tuple[Any, ...]
    """Its first operands: names of tensors, numbers, and lists of values."""
    args: Mapping[str, Any] = {}
    to: tuple[DType, ...] = ()
    spans: tuple[slice, ...] = ()
    """What a subscript keeps of each axis, from the first on."""


class Formula(NamedTuple):
    """One reading of a line. A name that is in neither mapping is one of the sketch's inputs."""

    terms: Mapping[str, Term]
    """By the name of its result, each node that an output needs, after those that it reads."""
    tensors: Mapping[str, Mapping[str, Any]]
    """The keys of each tensor that `input` or `const` makes."""
    outputs: tuple[str, ...]


class Function(NamedTuple):
    parameters: Sequence[str]
    body: str


def read_functions(written: Mapping[str, str]) -> dict[str, Function]:
    """Read a mapping from heads, such as `relu(v)`, to formulas."""
    functions = {}
    for head, body in written.items():
        match _statements(head):
            case [ast.Expr(ast.Call(ast.Name(name), parameters, []))]:
                functions[name] = Function([ast.unparse(one) for one in parameters], body)
            case _:
                raise ErrorAtKey((), f"write a function's head like relu(v), not {head!r}")
    return functions


def readings(line: str, functions: Mapping[str, Function]) -> Iterator[Formula]:
    """Yield a line's formula for each way to choose among its alternatives.

    The line is read again for each. The last choice that has an alternative left moves on, as the
    last digit of a counter does.
    """
    picks: list[int] = []
    while True:
        reader = _Reader(functions, picks)
        try:
            yield reader.formula(line)
        except RecursionError:
            raise ErrorAtKey((), "the formula is nested too deeply") from None
        while picks and picks[-1] == reader.counts[len(picks) - 1] - 1:
            picks.pop()
        if not picks:
            return
        picks[-1] += 1


@lru_cache(maxsize=4096)
def _statements(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text.strip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ErrorAtKey((), f"cannot read the formula: {getattr(error, 'msg', error)}") from None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _items_in(value: Any) -> int:
    return len(value) + sum(map(_items_in, value)) if isinstance(value, list) else 0


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and not isinstance(value, DType)


@dataclass
class _Reader:
    """Reads a line once. A value is a name, an element type, a number, or a list of values."""

    functions: Mapping[str, Function]
    picks: list[int]
    """Which alternative to take at each choice. Choices past its end take their first."""
    counts: list[int] = field(default_factory=list)
    """How many alternatives each choice so far has had."""
    terms: dict[str, Term] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The name of each term by its text, so that an expression written twice is one node."""
    tensors: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    expressions: int = 0

    def formula(self, line: str) -> Formula:
        result = self._result(line, {})
        outputs = result if isinstance(result, list) else [result]
        if not outputs or not all(map(_is_name, outputs)):
            raise ErrorAtKey((), "a formula ends with a tensor, or with several")
        needed = set(outputs)
        for name, term in reversed(self.terms.items()):
            if name in needed:
                needed.update(filter(_is_name, term.of))
        terms = {name: term for name, term in self.terms.items() if name in needed}
        return Formula(terms, self.tensors, tuple(dict.fromkeys(outputs)))

    def _result(self, text: str, scope: dict[str, Any]) -> Any:
        """Read assignments, and then the expression that gives the result."""
        match _statements(text):
            case [*assignments, ast.Expr(result)]:
                for assignment in assignments:
                    self._assign(assignment, scope)
                return self._value(result, scope)
        raise ErrorAtKey((), "a formula ends with an expression")

    def _assign(self, statement: ast.stmt, scope: dict[str, Any]) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                scope[name] = self._value(value, scope)
            case _:
                raise ErrorAtKey((), f"`{ast.unparse(statement)}` is no assignment to one name")

    def _choose(self, options: Sequence[Option]) -> Option:
        if len(self.counts) == len(self.picks):
            self.picks.append(0)
        self.counts.append(len(options))
        return options[self.picks[len(self.counts) - 1]]

    def _count(self, expressions: int) -> None:
        self.expressions += expressions
        if self.expressions > _MOST_EXPRESSIONS:
            raise ErrorAtKey((), f"the formula is over the limit of {_MOST_EXPRESSIONS:,} terms")

    def _value(self, node: ast.expr, scope: Mapping[str, Any]) -> Any:
        self._count(1)
        match node:
            case ast.Constant(int() as number) if number.bit_length() > sys.float_info.max_exp:
                raise ErrorAtKey((), "it has a number that no element type holds")
            case ast.Constant(int() | float() as number):
                return number
            case ast.Name(name) if name in scope:
                self._count(_items_in(scope[name]))  # or a list could double at each assignment
                return scope[name]
            case ast.Name(name) if _OWN_NAME.fullmatch(name):
                raise ErrorAtKey((), f"the name {name} is kept for a tensor that a formula makes")
            case ast.Name(name):
                return _WORDS.get(name, name)
            case ast.List(items) | ast.Tuple(items):
                return [self._value(item, scope) for item in items]
            case ast.Set(options):
                return self._value(self._choose(options), scope)
            case ast.UnaryOp(sign, operand) if type(sign) in _SIGNS:
                return self._signed(type(sign), self._value(operand, scope))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return self._signed(type(sign), self._value(left, scope), self._value(right, scope))
            case ast.Subscript(whole, index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                operand, spans = self._value(whole, scope), (self._span(p, scope) for p in parts)
                return self._term(Term(_SIGNS[ast.Subscript], (operand,), spans=tuple(spans)))
            case ast.Call(called, arguments, keywords):
                name, given = self._value(called, scope), [self._value(a, scope) for a in arguments]
                named = {str(one.arg): self._value(one.value, scope) for one in keywords}
                return self._call(str(name), given, named)
        raise ErrorAtKey((), f"a formula cannot have `{ast.unparse(node)}`")

    def _span(self, node: ast.expr, scope: Mapping[str, Any]) -> slice:
        if isinstance(node, ast.Slice) and not node.step:
            ends = [end and self._value(end, scope) for end in (node.lower, node.upper)]
            if all(isinstance(end, int | None) for end in ends):
                return slice(*ends)
        raise ErrorAtKey((), f"a subscript takes spans such as 1:3, not `{ast.unparse(node)}`")

    def _signed(self, sign: type, *operands: Any) -> Any:
        if sign is ast.USub and _is_number(operands[0]):
            return -operands[0]
        if sign in _MIRRORED:
            return self._signed(_MIRRORED[sign], *operands[::-1])
        if sign is ast.NotEq:
            return self._signed(ast.Invert, self._signed(ast.Eq, *operands))
        if sign is ast.Div:
            inverse = self._term(Term(_SIGNS[sign], operands[1:]))
            return self._signed(ast.Mult, operands[0], inverse)
        if sign not in _SIGNS:
            raise ErrorAtKey((), f"no operator stands for Python's {sign.__name__}")
        return self._term(Term(_SIGNS[sign], operands))

    def _call(self, name: str, given: list[Any], named: dict[str, Any]) -> Any:
        if function := self.functions.get(name):
            if named or len(given) != len(function.parameters):
                raise ErrorAtKey((), f"{name} takes ({', '.join(function.parameters)})")
            return self._result(function.body, dict(zip(function.parameters, given, strict=True)))
        dtypes = tuple(one for one in given if isinstance(one, DType))
        given = [one for one in given if not isinstance(one, DType)]
        if name in ("input", "const"):
            keys = {"dtype": dtypes[0]} if dtypes else {}
            tensor = f"{name}{len(self.tensors)}"
            shape = {"shape": given} if given else {}
            self.tensors[tensor] = {**keys, **shape, "const": name == "const", **named}
            return tensor
        group = operator_groups().get(name)
        record = self._choose(group) if group else operator_named(name, ())
        if record.role != "compute":
            raise ErrorAtKey((), f"a formula cannot have {name}: write the sketch as `steps`")
        count = len(given) if record.has_list else sum(not o.constant for o in record.operands)
        others = [*(one.name for one in record.operands if one.constant), *record.attributes]
        if len(given) > count + len(others):
            raise ErrorAtKey((), f"{record.name} takes at most {count + len(others)} arguments")
        check_argument_names(named, group or [record], ())
        args = dict(zip(others, given[count:], strict=False))
        for key in args.keys() & named.keys():
            raise ErrorAtKey((), f"{record.name} is given its {key} twice")
        args |= named
        return self._term(Term((record.name,), tuple(given[:count]), args, dtypes))

    def _term(self, term: Term) -> str:
        name = self.names.setdefault(repr(term), f"t{len(self.terms)}")
        self.terms[name] = term
        return name
