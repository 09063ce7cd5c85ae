"""Reading one MLIR function as a test: a graph, the inputs that it states, and what it checks.

A function may be a model, with arguments and results. It may be one of IREE's tests, which computes
on constants and checks the results itself, or a test for `mlir-runner`, which prints them.

The result is a `Trial`: a graph with its data and expected
outputs. Calls are inlined. A TOSA graph's regions cannot use outer values, as MLIR's can, so those
become further operands of the control-flow node.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from tosa_harness.case import Expected, Trial
from tosa_harness.formats.mlir import checks, expectations, nodes, printing, unsigned
from tosa_harness.formats.mlir.checks import Value
from tosa_harness.formats.mlir.module import Function, Module
from tosa_harness.formats.mlir.operations import (
    BARRIER,
    CASTS,
    OPAQUE_CONSTANTS,
    RANGE_TESTS,
    WITHOUT_EFFECT,
    Operation,
    Region,
)
from tosa_harness.formats.mlir.scanner import MAX_NESTING, Unreadable
from tosa_harness.formats.mlir.scope import Scope, Tensors
from tosa_harness.formats.mlir.spelling import ALL_CHECKS_HOLD, ELEMENT_TYPES, RETURN_AS_IS
from tosa_harness.formats.mlir.values import Declared, declared, tensor
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, Tensor, TensorType
from tosa_harness.tosa.versions import Version, is_at_least

MAX_OPERATIONS = 200_000

Values = MutableMapping[str, Value]
"""What each `%name` that is in scope stands for."""
_VERDICT = TensorType(DType.BOOL, ())
"""The type of a *verdict*: a bool that a branch returns, which is true if all its checks held."""


class Misfit(Unreadable):
    """The function cannot be read with these sizes of its arguments, though others might do."""

    def __init__(self, op: Operation, clash: nodes.SizeClash, operations_read: int) -> None:
        super().__init__(op.at, str(op.fault(str(clash))))
        self.clash, self.operations_read = clash, operations_read


@dataclass
class Parsed:
    """What has been parsed of a file, kept while one function is read with several sizes."""

    version: Version
    bodies: dict[Function, Region] = field(default_factory=dict)
    constants: dict[int, tuple[TensorType, Tensor]] = field(default_factory=dict)
    """By the offset of the operation that states them."""

    def body(self, function: Function) -> Region:
        if function not in self.bodies:
            self.bodies[function] = function.body()
        return self.bodies[function]


def read_function(function: Function, arguments: Mapping[str, TensorType], parsed: Parsed) -> Trial:
    """Return the function as a `Trial`, which lacks only the data for its arguments.

    `arguments` has their types by name, with any dynamic dimensions settled. It may leave out those
    that nothing reads.
    """
    module, body = function.module, parsed.body(function)
    reader = _Reader(module, function, parsed, prints=any(map(printing.is_print, body.operations)))
    tensors, top = reader.tensors, reader.top
    for port in (port for port in function.arguments if port.name in arguments):
        stated_type, tensor_type = declared(module, port.type), arguments[port.name]
        dynamic = stated_type.dynamic_axes(tensor_type)
        top.inputs.append(tensors.new(port.name, tensor_type, dynamic=dynamic))
        reader.has_open_sizes |= not stated_type.static
    returned = body.operations[-1].operands if body.operations else []
    names = [port.name for port in function.results]
    # Each returned value will take its result's name. If it is returned twice, the first name wins.
    reader.names = dict(reversed(list(zip(returned, names, strict=False))))
    reader.reserved, reader.inputs_and_outputs = set(names), set(top.inputs)
    results = reader.block(top, body, [port.name for port in function.arguments], {}, "func.return")
    with reader.reported_at(body.operations[-1]):
        stated = reader.declared([port.type for port in function.results])
        nodes.check_fit("the function's results", stated, [tensors.types[n] for n in results])
    for result, name in zip(results, names, strict=True):
        reader.output(result, name)
    for printed in dict.fromkeys(reader.printed):
        if printed not in top.outputs:
            reader.output(printed)
    for checked, expected in reader.checks:
        reader.expect[reader.output(checked)] = expected
    if not top.outputs:
        raise Unreadable(function.at, "the function neither checks nor returns nor prints a result")
    top.nodes[:0] = reader.leading
    # The constants that are hidden from the compiler (`opaque`) become inputs with stated values.
    # Those in use are the tensors that the body reads, and that nothing in it defines.
    used = set(top.captured())
    inputs = {n: np.asarray(values, order="C") for n, values in tensors.opaque.items() if n in used}
    top.inputs += inputs
    return Trial(top.graph(), inputs, reader.expect)


@dataclass
class _Reader:
    """The state of reading one function, with the functions that it calls."""

    module: Module
    function: Function
    parsed: Parsed
    prints: bool
    """Whether the function prints tensors, as a test for `mlir-runner` does."""
    has_open_sizes: bool = False
    """Whether its arguments have dynamic dimensions, so that each operation must be seen to fit."""
    printed: list[str] = field(default_factory=list)
    tensors: Tensors = field(default_factory=Tensors)
    names: Mapping[str, str] = field(default_factory=dict)
    """For each `%value` that the function returns, the name of that result."""
    reserved: set[str] = field(default_factory=set)
    """The names of the function's results, which no other tensor may take."""
    inputs_and_outputs: set[str] = field(default_factory=set)
    """The function's arguments, and its outputs so far."""
    leading: list[Node] = field(default_factory=list)
    """Nodes that go before the others: declarations of variables, and constants under test."""
    checks: list[tuple[str, Expected]] = field(default_factory=list)
    expect: dict[str, Expected] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)
    """The module's variables that the graph declares so far."""
    depth: int = 0
    operations_read: int = 0

    def __post_init__(self) -> None:
        self.tensors.version = self.parsed.version
        self.top = Scope(self.tensors)

    @contextmanager
    def reported_at(self, op: Operation) -> Iterator[None]:
        """Turn a `ValueError` into an error at this operation's line."""
        try:
            yield
        except nodes.SizeClash as clash:
            raise Misfit(op, clash, self.operations_read) from None
        except ValueError as error:
            raise op.fault(str(error)) from None

    def output(self, name: str, wanted: str = "") -> str:
        """Make a tensor an output, under the name `wanted` if that is given, and return its name.

        Each output must be the result of a node, and be listed once, so this may add a node.
        """
        top, tensor_type = self.top, self.tensors.types[name]
        if (
            name in self.inputs_and_outputs
            or name in self.tensors.opaque
            or wanted not in ("", name)
        ):
            name = top.add(RETURN_AS_IS, [name], wanted or name)
        elif name in self.tensors.constants:
            values = np.asarray(self.tensors.constants[name], order="C")
            self.leading.append(constant_node(name, tensor_type.dtype, values))
        top.outputs.append(name)
        self.inputs_and_outputs.add(name)
        return name

    def block(
        self, scope: Scope, region: Region, arguments: list[str], outer: Values, end: str
    ) -> list[str]:
        """Add a region's operations to a scope, and return the tensors that it ends with.

        `outer` has the values that the region can see, and `end` names the operation that must end
        it.
        """
        if self.depth == MAX_NESTING:
            raise Unreadable(region.at, f"calls and regions nest over {MAX_NESTING} levels deep")
        if not region.operations or region.operations[-1].name != end:
            raise Unreadable(region.at, f"the block does not end in {end}")
        if len(region.arguments) != len(arguments):
            counts = f"{len(region.arguments)} arguments, and is given {len(arguments)}"
            raise Unreadable(region.at, f"the block takes {counts}")
        values: Values = ChainMap(dict(zip(region.arguments, arguments, strict=True)), outer)
        self.depth += 1
        for op in region.operations[:-1]:
            with self.reported_at(op):
                self._operation(scope, op, values)
        self.depth -= 1
        with self.reported_at(region.operations[-1]):
            return _tensors_only(_operands(region.operations[-1], values))

    def _operation(self, scope: Scope, op: Operation, values: Values) -> None:
        self.operations_read += 1
        if self.operations_read > MAX_OPERATIONS:
            raise ValueError(f"the function is over the limit of {MAX_OPERATIONS:,} operations")
        operands = _operands(op, values)
        results: list[Value] = []
        if op.name.startswith("check."):
            self._check(scope, op, operands)
        elif op.name in RANGE_TESTS:
            results.append(checks.range_test(op, operands, self.tensors))
        elif printing.prepares_printing(op, operands):
            results.append(checks.ForPrinting(printing.source_of(operands[0])))
        elif printing.is_print(op) and op.attrs["callee"] not in self.module.functions:
            if operands and scope is not self.top:
                raise ValueError("printing a tensor in a region is not supported")
            self.printed += map(printing.source_of, operands)
        else:
            inputs = _tensors_only(operands)
            if op.operand_types:
                types = [self.tensors.types[name] for name in inputs]
                nodes.check_fit("its operands", self.declared(op.operand_types), types)
            results += _STEPS.get(op.name, _Reader._node)(self, scope, op, inputs, values)
        if len(results) != len(op.results):
            raise ValueError(f"it has {len(results)} results, and names {len(op.results)}")
        for name, result in zip(op.results, results, strict=True):
            if name in values:
                raise ValueError(f"{name} is defined twice")
            values[name] = result

    def declared(self, types: list[str]) -> list[Declared]:
        stated, version = [declared(self.module, text) for text in types], self.parsed.version
        for dtype in (one.dtype for one in stated if not is_at_least(version, one.dtype.since)):
            raise ValueError(f"TOSA {version} has no type {ELEMENT_TYPES[dtype]}")
        return stated

    def _name(self, op: Operation, index: int = 0) -> str:
        """Choose the name of the tensor for one of an operation's results."""
        value = op.results[index] if index < len(op.results) else "%result"
        # Only in the function's own body, not in a callee or a region, is it the returned value.
        if self.depth == 1 and value in self.names:
            return self.names[value]
        return self._tensor_name(value)

    def _tensor_name(self, value: str) -> str:
        # A bare number would be hard to tell from the other numbers of a message.
        return value if value[1].isdigit() or value[1:] in self.reserved else value[1:]

    def _constant(self, scope: Scope, op: Operation, inputs: list[str], _: Values) -> list[str]:
        """Read a constant. One that the compiler may not fold becomes an input, outside regions."""
        if op.at not in self.parsed.constants:
            attribute = op.attrs.get("values", op.attrs.get("value"))
            self.parsed.constants[op.at] = tensor(self.module, attribute)
        tensor_type, values = self.parsed.constants[op.at]
        stated = self.declared(op.result_types)
        if stated:
            nodes.check_fit("its values", stated, [tensor_type])
        is_input = op.name in OPAQUE_CONSTANTS and scope is self.top
        dynamic = stated[0].dynamic_axes(tensor_type) if stated and is_input else ()
        name = self.tensors.new(self._name(op), tensor_type, dynamic=dynamic)
        (self.tensors.opaque if is_input else self.tensors.constants)[name] = values
        return [name]

    def _barrier(self, scope: Scope, op: Operation, inputs: list[str], _: Values) -> list[str]:
        """Make an input of each constant that the barrier hides from the compiler."""
        return [self._hidden(scope, name, self._name(op, n)) for n, name in enumerate(inputs)]

    def _hidden(self, scope: Scope, name: str, wanted: str) -> str:
        """Return an input that has a constant's values, or any other tensor as it is."""
        is_data = name in self.tensors.constants and self.tensors.types[name].dtype != "shape"
        return self.tensors.hidden(wanted, name) if is_data and scope is self.top else name

    def _cast(self, scope: Scope, op: Operation, inputs: list[str], _: Values) -> list[str]:
        """These casts change only how a type is written, so their results are their operands.

        A cast that hides a constant's sizes is the exception. Only an input can have dynamic axes
        and stated values, so the result is one.
        """
        types, stated = [self.tensors.types[n] for n in inputs], self.declared(op.result_types)
        nodes.check_fit("its results", stated, types)
        results = list(inputs)
        for index, (name, one) in enumerate(zip(inputs, stated, strict=True)):
            dynamic = one.dynamic_axes(types[index])
            if dynamic and scope is self.top and self.tensors.known(name) is not None:
                results[index] = self.tensors.hidden(self._name(op, index), name, dynamic)
        return results

    def _call(self, scope: Scope, op: Operation, inputs: list[str], _: Values) -> list[str]:
        """Inline the function that is called."""
        callee = self.module.functions.get(str(op.attrs.get("callee")))
        if callee is None:
            raise ValueError(f"the file has no body for @{op.attrs.get('callee')}")
        if self.prints and self.depth == 1:
            # A test for `mlir-runner` passes its data to a function to hide it from the compiler.
            names = (port.name for port in callee.arguments)
            inputs = [self._hidden(scope, name, next(names, name)) for name in inputs]
        return self.block(scope, self.parsed.body(callee), inputs, {}, "func.return")

    def _nothing(self, scope: Scope, op: Operation, inputs: list[str], _: Values) -> list[str]:
        return []

    def _node(self, scope: Scope, op: Operation, inputs: list[str], values: Values) -> list[str]:
        """Read a TOSA operation as a node."""
        record, tensors = nodes.record_for(op, self.parsed.version), self.tensors
        element = tensors.types[inputs[0]].dtype if inputs else DType.F32
        attrs = nodes.attributes(self.module, op, record, element)
        stated = self.declared(op.result_types) if op.results else []
        nodes.check_signs(record, attrs, self.declared(op.operand_types), stated)
        needs_flips = unsigned.only_orders(record) and any(one.unsigned for one in stated)
        if needs_flips:
            attrs |= unsigned.signed_limits(record, attrs, element)
        if record.is_variable:
            attrs["name"] = self._variable(record, attrs["name"])
        inputs = nodes.with_sizes_filled(record, inputs, tensors)
        added_types: list[Declared] = []
        if op.regions:
            names = [name for name, one in record.attributes.items() if one.kind == "graph"]
            graphs, inputs, added_types = self._regions(op, record, inputs, values)
            attrs |= dict(zip(names, graphs, strict=True))
        # The node may have more results than the operation: see `_regions`. The file has no names
        # for those, and a branch's last one is the verdict of the checks within it.
        stated_count = len(stated)
        stated += added_types
        types = nodes.fixed_types(record, attrs, inputs, stated, tensors, self.has_open_sizes)
        outputs = [
            tensors.new(self._name(op, index), tensor_type, dynamic=one.dynamic_axes(tensor_type))
            for index, (one, tensor_type) in enumerate(zip(stated, types, strict=True))
        ]
        location = self.module.where(op)
        node = Node(record.name, tuple(inputs), tuple(outputs), attrs, location)
        if needs_flips:
            unsigned.add_between_flips(scope, node)
        else:
            scope.nodes.append(node)
            nodes.note_computed_shapes(record, node, tensors)
        if record.role == "branch" and added_types:
            self._verdict(scope, outputs[-1])
        return outputs[:stated_count]

    def _variable(self, record: Operator, name: str) -> str:
        """Declare a module's variable at its first use. Return its name in the graph."""
        declaration = self.module.variables.get(name)
        if declaration and record.role != "declare_variable" and name not in self.variables:
            scope = Scope(self.tensors)
            with self.reported_at(declaration):
                self._node(scope, declaration, [], {})
            self.variables.add(name)
            self.leading += scope.nodes
        # Our own writer puts the function's name in front, which is dropped again here.
        short = name.removeprefix(f"{self.function.name}.")
        return name if short in self.module.variables else short

    def _regions(
        self, op: Operation, record: Operator, inputs: list[str], values: Values
    ) -> tuple[list[Graph], list[str], list[Declared]]:
        """Read the regions of a control-flow operation.

        Return them, the node's operands, and the types of any results that the node has beyond the
        operation's. The outer values that the regions use become more operands, and a loop must
        also return them. A branch with checks in it returns whether they held.
        """
        types, is_loop = self.tensors.types, record.role == "loop"
        # A branch's first operand is its condition, which its regions are not given.
        given, scopes = inputs if is_loop else inputs[1:], []
        for region in op.regions:
            scope = Scope(self.tensors, is_branch=not is_loop)
            # In MLIR a region may declare no arguments, but in a graph it takes all that it is
            # given.
            names = region.arguments or [f"%unused{index}" for index in range(len(given))]
            pairs = zip(names, given, strict=False)
            scope.inputs = [self.tensors.like(self._tensor_name(n), outer) for n, outer in pairs]
            arguments = scope.inputs if region.arguments else []
            scope.outputs = self.block(scope, region, arguments, values, "tosa.yield")
            scopes.append(scope)
        captured = list(dict.fromkeys(name for scope in scopes for name in scope.captured()))
        added = []
        if is_loop:
            # The second region is the loop's body.
            scopes[1].outputs += captured
            added = [Declared.of(types[n], self.tensors.dynamic.get(n, ())) for n in captured]
        elif any(scope.verdicts for scope in scopes):
            for scope in scopes:
                scope.outputs.append(self._all_of(scope))
            added = [Declared.of(_VERDICT)]
        for scope in scopes:
            scope.inputs += captured
        return [scope.graph() for scope in scopes], inputs + captured, added

    def _all_of(self, scope: Scope) -> str:
        """Return a bool that is true if all the checks in a region held."""

        def both(first: str, second: str) -> str:
            return scope.add(ALL_CHECKS_HOLD, [first, second], "checks_hold")

        return reduce(both, scope.verdicts or [self._truth(True)])

    def _truth(self, holds: bool) -> str:
        """Add a constant verdict, and return its name."""
        return self.tensors.new("checks_hold", _VERDICT, np.array(holds))

    def _verdict(self, scope: Scope, name: str) -> None:
        """Expect a bool to be true. A branch hands it outwards, as one more of its results."""
        if scope is self.top:
            self.checks.append((name, expectations.equal(np.array(True))))
        elif scope.is_branch:
            scope.verdicts.append(name)
        else:
            raise ValueError("a check in a loop is not supported")

    def _check(self, scope: Scope, op: Operation, operands: list[Value]) -> None:
        """Read one of IREE's `check` operations as an expectation, or as a branch's verdict."""
        if op.name in checks.OF_SCALARS:
            if not checks.holds(op, operands, self.tensors):
                if scope is self.top:
                    raise ValueError("it fails whatever the backend does")
                self._verdict(scope, self._truth(False))
        elif scope is self.top:
            self.checks.append(checks.expectation(self.module, op, operands, self.tensors))
        else:
            raise ValueError("a check of a tensor in a region is not supported")


def _operands(op: Operation, values: Values) -> list[Value]:
    try:
        return [values[name] for name in op.operands]
    except KeyError as error:
        raise ValueError(f"nothing before it defines {error.args[0]}") from None


def _tensors_only(values: list[Value]) -> list[str]:
    names = [value for value in values if isinstance(value, str)]
    if len(names) < len(values):
        raise ValueError("the result of an arith operation can only be checked or printed")
    return names


_TOSA_CONSTANTS = [f"tosa.{name}" for name, record in OPERATORS.items() if record.is_constant]
_STEPS: dict[str, Callable[[_Reader, Scope, Operation, list[str], Values], list[str]]] = {
    **dict.fromkeys((*_TOSA_CONSTANTS, "arith.constant", *OPAQUE_CONSTANTS), _Reader._constant),
    **dict.fromkeys(CASTS, _Reader._cast),
    **dict.fromkeys(WITHOUT_EFFECT, _Reader._nothing),
    BARRIER: _Reader._barrier,
    "func.call": _Reader._call,
}
"""How to read the operations that become no node. Each returns the tensors of its results."""
