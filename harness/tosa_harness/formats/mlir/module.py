"""What an MLIR module declares: its functions, variables, aliases and resources.

A function's body is skipped, and parsed only when it is asked for. So a large file is quick to
list, and a fault in one function does not keep the others from running.
"""

import re
from bisect import bisect_left
from collections import ChainMap
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from tosa_harness.formats.mlir.foreign import skip_operation
from tosa_harness.formats.mlir.operations import (
    DECLARE_VARIABLE,
    Operation,
    Region,
    argument,
    block_arguments,
    operation,
    properties,
    region,
    result_names,
)
from tosa_harness.formats.mlir.scanner import (
    ALIAS,
    STRING,
    WORD,
    Location,
    Scanner,
    Signature,
    Unreadable,
    unquoted,
)
from tosa_harness.formats.mlir.spelling import NAME_ATTRIBUTE, TARGET_ATTRIBUTE, VERSION_ATTRIBUTE

_NAME_ATTRIBUTES = (NAME_ATTRIBUTE, "iree.abi.name", "tf_saved_model.index_path")
"""The attributes in which front ends put the name of an argument or a result."""
_VERSION_ATTRIBUTES = (VERSION_ATTRIBUTE, TARGET_ATTRIBUTE, "tosa.fbs_version")
"""The attributes that state a version: ours, MLIR's, and the one that `tosa-translate` writes."""
_VERSION = re.compile(r'(?:^|specification_version\s*=\s*"?)(\d+\.\d+)')
_VISIBILITY = re.compile(r"public|private|nested")
_RESOURCE = re.compile(rf'([\w$.-]++|{STRING})\s*:\s*(?="0x)')
_LOCATION_PART = re.compile(rf"<{STRING}>|({STRING})(?::(\d+))?|(#[\w$.-]+)")
"""In a location: metadata such as `<"x">`, which is skipped, `"text":line`, or an `#alias`."""
_MOST_LOCATION_PARTS = 30
"""How many parts of a location are looked at. It needs a limit, as aliases can form a cycle."""
_MOST_ORIGINS = 3
"""How many places in the model's source are named for one operation."""


@dataclass(frozen=True)
class Port:
    """An argument or a result of a function."""

    name: str
    type: str


@dataclass(frozen=True, eq=False)
class Function:
    """A function's header. `at` is its offset in the text, and `body_at` that of its body."""

    name: str
    at: int
    is_public: bool
    arguments: list[Port]
    results: list[Port]
    values: list[str]
    """The `%names` by which the body refers to the arguments."""
    body_at: int
    module: "Module" = field(repr=False)
    attrs: dict[str, Any] = field(repr=False)

    def stated_version(self) -> str | None:
        """Return the version of TOSA that the function or a module around it states, if any."""
        stated = ChainMap(self.attrs, self.module.attrs)
        found = (_VERSION.search(str(stated.get(name, ""))) for name in _VERSION_ATTRIBUTES)
        return next((version[1] for version in found if version), None)

    def body(self) -> Region:
        """Parse the body."""
        return region(self.module.scanner(self.body_at), self.values)


@dataclass
class _Lines:
    """Where a text's lines end. The modules of one file share it, so it is worked out once."""

    text: str = field(repr=False)

    @cached_property
    def ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


@dataclass(eq=False)
class Module:
    """An MLIR file's text, with an index of the names that one module in it can use.

    `declare` fills the index. The first map of each table has the module's own names, and any
    others have those of the file's other parts.
    """

    text: str = field(repr=False)
    file: str
    has_lines: bool = True
    """False where the text was made from bytecode, so that its lines mean nothing to a user."""
    functions: ChainMap[str, Function] = field(default_factory=ChainMap)
    variables: ChainMap[str, Operation] = field(default_factory=ChainMap)
    aliases: ChainMap[str, Any] = field(default_factory=ChainMap)
    resources: ChainMap[str, slice] = field(default_factory=ChainMap)
    """Where the hexadecimal string of each `dense_resource` lies in the text."""
    attrs: ChainMap[str, Any] = field(default_factory=ChainMap)
    """The attributes of the module, and then of those around it."""
    to_run: list[tuple[str, Function | Unreadable]] = field(default_factory=list)
    """The public functions by name, those of inner modules too. TOSA code that stands in anything
    but a function is listed as a fault, so that it is not passed over in silence."""
    span: slice = field(default_factory=lambda: slice(None))
    """The part of the text that the module lies in."""
    lines: _Lines | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.lines = self.lines or _Lines(self.text)

    def part(self, span: slice) -> "Module":
        """Return a module for a part of the text, which looks here for the names that it lacks."""
        return replace(
            self,
            functions=self.functions.new_child(),
            variables=self.variables.new_child(),
            aliases=self.aliases.new_child(),
            resources=self.resources.new_child(),
            to_run=[],
            span=span,
        )

    def adopt_names(self, part: "Module") -> None:
        """Make a part's names known to the other parts."""
        self.functions.update(part.functions.maps[0])
        self.variables.update(part.variables.maps[0])
        self.aliases.update(part.aliases.maps[0])
        self.resources.update(part.resources.maps[0])

    def scanner(self, at: int) -> Scanner:
        """Return a scanner that starts at an offset in the text."""
        scanner = Scanner(self.text, self.aliases, self.span.stop or len(self.text))
        scanner.move(at)
        return scanner

    def line(self, at: int) -> int | None:
        """Return the line number of an offset."""
        return bisect_left(self.lines.ends, at) + 1 if self.has_lines and self.lines else None

    def where(self, op: Operation) -> str:
        """Give an operation's place in this file, and in the source that it was made from."""
        here = f"{self.file}:{self.line(op.at)}" if self.has_lines else self.file
        # A location may nest, as in `loc(fused["conv1", #loc2])` with `#loc2 =
        # loc("model.py":12:4)`. Its parts are followed depth first, and the names and `file:line`s
        # in them are collected.
        origins: dict[str, None] = {}
        pending: list[Any] = [op.location] if op.location else []
        for _ in range(_MOST_LOCATION_PARTS):
            if not pending or len(origins) == _MOST_ORIGINS:
                break
            if isinstance(part := pending.pop(), Location):
                found = islice(_LOCATION_PART.finditer(part.text), _MOST_LOCATION_PARTS)
                pending += reversed([self._origin(*one.groups()) for one in found])
            elif part and isinstance(part, str):
                origins[part] = None
        return f"{here}, from {', '.join(origins)}" if origins else here

    def _origin(self, text: str | None, line: str | None, alias: str | None) -> Any:
        """Turn one part of a location into a name, a `file:line`, or what its alias stands for."""
        if alias:
            return self.aliases.get(alias)
        # Line 0 stands for a file that has no lines.
        return text and line != "0" and unquoted(text) + (f":{line}" if line else "")

    def declare(self) -> None:
        """Index the module's text, skipping the functions' bodies. Call it once, before use."""
        scanner = self.scanner(self.span.start or 0)
        while scanner.at < scanner.end:
            if alias := scanner.match(ALIAS):
                if alias in self.aliases.maps[0]:
                    raise Unreadable(scanner.at, f"{alias} is defined twice")
                scanner.need("=")
                self.aliases[alias] = scanner.type() if alias[0] == "!" else scanner.attribute()
            elif scanner.sees("{-#"):
                self._resources(scanner.skip_brackets())
            else:
                self.read_member(scanner)

    def _resources(self, span: slice) -> None:
        """Note where each blob lies within the file's metadata section, `{-# ... #-}`."""
        at = span.start
        while found := _RESOURCE.search(self.text, at, span.stop):
            at = self.text.find('"', found.end() + 1, span.stop) + 1 or span.stop
            self.resources[found[1]] = slice(found.end(), at)

    def read_member(self, scanner: Scanner) -> None:
        """Read one operation that stands outside any function."""
        at = scanner.at
        if scanner.sees((DECLARE_VARIABLE, f'"{DECLARE_VARIABLE}"')):
            variable = operation(scanner)
            name = variable.attrs.get("sym_name", variable.attrs.get("name"))
            _add(self.variables, str(name), variable, at)
            return
        result_names(scanner)
        is_generic = scanner.sees('"')
        name = scanner.name() if is_generic else scanner.need(WORD, "a module or a function")
        if name in ("module", "builtin.module"):
            self._module(scanner, is_generic)
        elif name in ("func.func", "util.func"):
            if function := (_generic_function if is_generic else _function)(self, scanner, at):
                _add(self.functions, function.name, function, at)
                self.to_run += [(function.name, function)] if function.is_public else []
        elif "." not in name or name.startswith("func."):
            raise Unreadable(at, f"expected a module or a function, found {name!r}")
        elif skip_operation(scanner) or name.startswith("tosa."):
            self.to_run.append((name, Unreadable(at, f"{name}: TOSA is run only in a func.func")))
        scanner.location()

    def _module(self, scanner: Scanner, is_generic: bool) -> None:
        if not is_generic and scanner.sees("@"):
            scanner.symbol()
        attrs = self.attrs.new_child((_generic_start if is_generic else _attributes)(scanner))
        opening = scanner.at
        scanner.need("{")
        block_arguments(scanner)
        inner = replace(self, functions=ChainMap(), variables=ChainMap(), attrs=attrs)
        with scanner.nested():
            while scanner.at < scanner.end and not scanner.sees("}"):
                inner.read_member(scanner)
        if scanner.at >= scanner.end:
            raise Unreadable(opening, "this '{' is never closed")
        scanner.need("}")
        if is_generic:
            attrs.update(_generic_end(scanner))


def _add(symbols: ChainMap[str, Any], name: str, declared: Any, at: int) -> None:
    if symbols.maps[0].setdefault(name, declared) is not declared:
        raise Unreadable(at, f"@{name} is defined twice")


def _attributes(scanner: Scanner) -> dict[str, Any]:
    return scanner.dictionary() if scanner.take("attributes") else {}


def _generic_start(scanner: Scanner) -> dict[str, Any]:
    scanner.need("()")
    attrs = properties(scanner)
    scanner.need("(")
    return attrs


def _generic_end(scanner: Scanner) -> dict[str, Any]:
    scanner.need(")")
    attrs = scanner.dictionary()
    scanner.need(":")
    scanner.signature()
    return attrs


def _function(module: Module, scanner: Scanner, at: int) -> Function | None:
    """Read a function's header in the custom form, and skip its body. None if it has no body."""
    visibility, name = scanner.match(_VISIBILITY), scanner.symbol()
    arguments, results = scanner.listed("(", lambda: argument(scanner)), []
    if scanner.take("->"):
        listed = scanner.sees("(")
        results = (
            scanner.listed("(", lambda: argument(scanner)) if listed else [("", scanner.type(), {})]
        )
    # Give the header the attributes that the generic form has, so that one function reads both.
    # Each argument and result is a name, a type and its attributes.
    attrs = _attributes(scanner) | {
        "sym_name": name,
        "sym_visibility": visibility or "public",
        "function_type": Signature([a[1] for a in arguments], [r[1] for r in results]),
        "arg_attrs": [a[2] for a in arguments],
        "res_attrs": [r[2] for r in results],
    }
    body_at = scanner.at
    if not scanner.sees("{") or scanner.sees("{-#"):
        if visibility in ("", "public"):
            raise scanner.expected(f"the body of @{name}")
        return None
    scanner.skip_brackets()
    return _function_from(module, attrs, [a[0] for a in arguments], at, body_at)


def _generic_function(module: Module, scanner: Scanner, at: int) -> Function | None:
    attrs = _generic_start(scanner)
    body_at = scanner.at
    scanner.need("{")
    is_empty, values = scanner.sees("}"), block_arguments(scanner)
    scanner.move(body_at)
    scanner.skip_brackets()
    attrs |= _generic_end(scanner)
    return None if is_empty else _function_from(module, attrs, values, at, body_at)


def _function_from(
    module: Module, attrs: dict[str, Any], values: list[str], at: int, body_at: int
) -> Function:
    signature, name = attrs.get("function_type"), attrs.get("sym_name")
    if not isinstance(signature, Signature) or not isinstance(name, str):
        raise Unreadable(at, "the function lacks its function_type or its sym_name")
    if len(values) != len(signature.operands) or not all(values):
        raise Unreadable(at, f"@{name} does not name each of its arguments")
    count = len(signature.results)
    outputs = ["output"] if count == 1 else [f"output{index}" for index in range(count)]
    inputs = _names(attrs, "arg_attrs", "inputs", [value[1:] for value in values])
    return Function(
        name,
        at,
        attrs.get("sym_visibility", "public") == "public",
        list(map(Port, inputs, signature.operands)),
        list(map(Port, _names(attrs, "res_attrs", "outputs", outputs), signature.results)),
        values,
        body_at,
        module,
        attrs,
    )


def _names(
    attrs: dict[str, Any], per_port_key: str, entry_key: str, defaults: list[str]
) -> list[str]:
    """Name the arguments or the results as the front end did, if it gave each its own name.

    The names may be in each one's attributes, under `per_port_key`, or listed together in
    TensorFlow's `tf.entry_function`, under `entry_key`.
    """
    entry, own = attrs.get("tf.entry_function"), attrs.get(per_port_key)
    stated = [str(entry.get(entry_key, "")).split(",")] if isinstance(entry, dict) else []
    if isinstance(own, list):
        stated = [[_name(one, key) for one in own] for key in _NAME_ATTRIBUTES] + stated
    # Take the first list that has a distinct name, not empty, for every one.
    fitting = (n for n in stated if all(n) and len(set(n)) == len(n) == len(defaults))
    return next(fitting, defaults)


def _name(attrs: Any, key: str) -> str:
    name = attrs.get(key) if isinstance(attrs, dict) else None
    name = name[0] if isinstance(name, list) and name else name
    return name if isinstance(name, str) else ""
