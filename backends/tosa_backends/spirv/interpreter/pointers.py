"""Lowers variables, and the loads, stores and atomics that reach them.

This is the part of the interpreter's lowering, from SPIR-V to register code, that handles memory.
In ordinary SPIR-V, the variable behind every pointer is known before the module runs. So a pointer
needs no register: it is a `Reference`, which is a variable, a fixed offset, and any indices that
are computed at run time. `variable_pointers` extends this to pointers that are chosen at run time.

A function or private variable is *promoted* to registers, unless it is large or is indexed at run
time. All other variables are in memory, and are accessed through `memory`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interpreter import atomics, barriers, memory
from tosa_backends.spirv.interpreter.code import Emitter, Move, Registers
from tosa_backends.spirv.interpreter.memory import AccessSite, IndexTerm, RunWithMemory, Variable
from tosa_backends.spirv.interpreter.races import (
    ATOMIC_READ,
    ATOMIC_WRITE,
    DEVICE,
    LOCAL_ATOMIC,
    READ,
    WRITE,
)
from tosa_backends.spirv.interpreter.rules import Rule
from tosa_backends.spirv.interpreter.run import BUILT_INS, Run
from tosa_backends.spirv.interpreter.scalar import CORE
from tosa_backends.spirv.interpreter.values import UNSIGNED, Data, data_of
from tosa_backends.spirv.layout import Place, largest_scalar_size, scalar_count
from tosa_backends.spirv.module import (
    BUFFERS,
    Instruction,
    Operand,
    Value,
    pointee,
    result_of,
    storage_of,
)
from tosa_backends.spirv.types import Struct, Type, part_count
from tosa_harness import Unsupported

MAX_PROMOTED = 4096
"""The most scalars that a variable may have and still live in registers."""

MAX_VARIABLE_BYTES = 1 << 20
"""The most bytes in one instance of a variable that is not a buffer."""
_INDEX = UNSIGNED[4]
_SATURATE = Rule(lambda index: np.minimum(index, 0xFFFFFFFF).astype(np.uint32))
"""Narrows a 64-bit index to 32 bits, such that one which is out of bounds stays so."""


@dataclass(eq=False)
class Promoted:
    """A variable that lives in registers, one for each of its scalars."""

    value: Value
    registers: Registers


class Reference(NamedTuple):
    """What a pointer points to.

    `place` is the type and the offset of that part of `root`, if every run-time index were 0.
    `indices` pairs the register of each such index with its stride and its bound.
    """

    root: Promoted | Variable
    place: Place
    indices: tuple[tuple[int, IndexTerm], ...] = ()


def _describe(value: Value) -> str:
    type_ = pointee(value)
    name = value.name or (type_.name if isinstance(type_, Struct) else "")
    if "Binding" in value.decorations:
        return f"binding {value.decorations['Binding'][0]}" + (f" ({name})" if name else "")
    return "the push constants" if storage_of(value) == "PushConstant" else f"%{name or value.id}"


class Pointers:
    """Knows what each pointer of the entry point refers to, and emits the accesses through them."""

    def __init__(self, code: Emitter, in_memory: set[Value]) -> None:
        self.code = code
        self.in_memory = in_memory
        """The variables found unfit for promotion. If this set grows, lowering starts again."""
        self.references: dict[Value, Reference] = {}
        self.variables: list[Variable] = []
        self.current_values: dict[int, int] = {}
        """For a promoted variable's register: one that holds the same value at this point of the
        code, and is never reassigned. A load returns that one, and so needs no copy."""
        self.has_fences = False
        """Whether the code has a barrier, a fence, or an atomic that orders memory.

        `lowering` sets it too.
        """

    def declare(self, instruction: Instruction) -> None:
        """Lower an OpVariable.

        A `Place` is a type with a layout. Its second argument is 1 for a variable in registers, so
        that offsets count scalars; None for a buffer, whose decorations give the layout; and
        otherwise the bytes that we give each scalar.
        """
        value, (storage, *initial) = result_of(instruction), instruction.operands
        code, type_, name = self.code, pointee(value), _describe(value)
        if storage == "Input":
            self.references[value] = Reference(
                Promoted(value, self._built_in(value)), Place(type_, 1)
            )
        elif storage in BUFFERS:
            if not isinstance(type_, Struct):
                raise Unsupported(f"{name} is an array of buffers, which is not supported")
            variable = self._variable(name, storage)
            members = (each for member in type_.members for each, *_ in member.decorations)
            variable.coherent = bool({"Coherent", "Volatile"} & {*value.decorations, *members})
            if storage != "PushConstant":
                (descriptor_set,) = value.decorations.get("DescriptorSet", (0,))
                variable.binding = descriptor_set, value.decorations["Binding"][0]
            self.references[value] = Reference(variable, Place(type_, None))
        elif storage not in ("Function", "Private", "Workgroup"):
            raise Unsupported(f"the storage class {storage} is not supported")
        elif (
            storage == "Workgroup" or value in self.in_memory or scalar_count(type_) > MAX_PROMOTED
        ):
            self._declare_in_memory(value, type_, storage, initial)
        else:
            self.references[value] = Reference(
                Promoted(value, code.registers(type_)), Place(type_, 1)
            )
            why = f"{name} is read before it is written"
            contents = (
                code.read(*initial)
                if initial
                else [code.undefined(d, why) for d in code.dtypes_of(type_)]
            )
            self.write(contents, self.references[value])

    def _declare_in_memory(
        self, value: Value, type_: Type, storage: str, initial: list[Any]
    ) -> None:
        variable, slot = self._variable(_describe(value), storage), largest_scalar_size(type_)
        variable.slot = slot
        variable.size = slot * max(scalar_count(type_), 1)
        if variable.size > MAX_VARIABLE_BYTES:
            raise Unsupported(
                f"{variable.name} has {variable.size} bytes; the limit is {MAX_VARIABLE_BYTES}"
            )
        if (
            storage == "Workgroup"
            and isinstance(type_, Struct)
            and type_.block
            and "Aliased" in value.decorations
        ):
            raise Unsupported(
                "aliased blocks of WorkgroupMemoryExplicitLayoutKHR are not supported"
            )
        self.references[value] = Reference(variable, Place(type_, slot))
        # The only initializer that Vulkan allows for workgroup memory is zero.
        if initial and storage == "Workgroup":
            self.code.effect(partial(_zero_initialize, variable.number))
        elif initial:
            self.write(self.code.read(*initial), self.references[value])
        elif storage == "Function":
            self.code.effect(partial(memory.forget, variable.number))

    def _variable(self, name: str, storage: str) -> Variable:
        self.variables.append(Variable(name, storage, len(self.variables)))
        return self.variables[-1]

    def _built_in(self, value: Value) -> Registers:
        (name,) = value.decorations.get("BuiltIn", ("none",))
        if name not in BUILT_INS:
            raise Unsupported(f"the input {_describe(value)} (BuiltIn {name}) is not supported")
        count, compute = BUILT_INS[name]
        if self.code.dtypes_of(pointee(value)) != (_INDEX,) * count:
            raise InvalidModule(f"BuiltIn {name} must be {count} integers of 32 bits")
        return [
            self.code.call(partial(_component, compute, axis), (), _INDEX) for axis in range(count)
        ]

    def chain(self, base: Reference, *indices: Operand) -> Reference:
        """Apply the indices of an access chain to a reference."""
        code, (root, place, terms) = self.code, base
        for index in indices:
            (register,) = code.read(index)
            if (size := code.dtypes[register].itemsize) != 4:
                register = code.apply(
                    _SATURATE if size == 8 else CORE["OpSConvert"], [register], _INDEX
                )
            number, length = code.known(register), part_count(place.type)
            # A constant index that is in bounds folds into the offset. One that is out of bounds is
            # kept for run time, since it is an error only if the access is executed.
            if number is not None and (length is None or number < length):
                place = place.part(int(number))
            else:
                terms += ((register, IndexTerm(place.stride(), length)),)
                place = place.part(0)
        return Reference(root, place, terms)

    def read(self, reference: Reference) -> Registers:
        """Emit a load of what a reference points to, and return the registers of its scalars."""
        code, (root, place, indices) = self.code, reference
        if isinstance(root, Variable):
            sites = self._sites(reference, READ)
            if root.is_buffer and not indices:
                loads = ((partial(memory.load_fixed, site), site.dtype) for site, _ in sites)
                return [code.effect(load, (), dtype, is_lane_local=True) for load, dtype in loads]
            return [
                code.effect(partial(memory.load, site), [at], site.dtype, is_lane_local=True)
                for site, at in sites
            ]
        if indices:
            return self._look_up(root, reference)
        registers = root.registers[place.offset : place.offset + scalar_count(place.type)]
        if "BuiltIn" in root.value.decorations:
            return registers
        for register in registers:
            if register not in self.current_values:
                self.current_values[register] = code.copy(register)
        return [self.current_values[register] for register in registers]

    def _look_up(self, root: Promoted, reference: Reference) -> Registers:
        """Read a promoted variable at an index that is computed at run time.

        This works for a built-in and for a table of constants. Any other variable is moved to
        memory, and the registers returned are placeholders, since lowering will start again.
        """
        code, (_, place, indices) = self.code, reference
        contents = [self.current_values.get(register, register) for register in root.registers]
        table = [code.known(register) for register in contents]
        dtypes = code.dtypes_of(place.type)
        # This variable is not in memory, so it has no number. It only gives messages a name.
        variable = Variable(_describe(root.value), "Function", -1)
        locate = partial(memory.address_of, variable, 0, tuple(term for _, term in indices))
        address = code.effect(locate, [register for register, _ in indices], is_lane_local=True)
        if "BuiltIn" in root.value.decorations:
            choose = Rule(lambda at, *parts: np.choose(at, parts, mode="clip"))
            return [code.apply(choose, [address, *contents], _INDEX)]
        if any(entry is None or entry.dtype != dtypes[0] for entry in table):
            self.in_memory.add(root.value)
            return code.registers(place.type)
        columns = (np.array(table[offset:]) for offset in place.offsets())
        return [code.apply(Rule(partial(c.take, mode="clip")), [address], c.dtype) for c in columns]

    def write(self, sources: Registers, reference: Reference) -> None:
        """Emit a store of the registers `sources` to what a reference points to.

        A promoted variable cannot be written at a run-time index, so it is marked to go in memory
        when lowering starts again.
        """
        code, (root, place, indices) = self.code, reference
        if isinstance(root, Variable):
            for (site, address), source in zip(self._sites(reference, WRITE), sources, strict=True):
                code.effect(partial(memory.store, site), [address, source], is_lane_local=True)
        elif indices:
            self.in_memory.add(root.value)
        else:
            code.charge(len(sources))
            for offset, source in enumerate(sources, place.offset):
                code.body.append(Move(root.registers[offset], source))
                self.current_values[root.registers[offset]] = source

    def _sites(self, reference: Reference, kind: str) -> Iterator[tuple[AccessSite, int]]:
        """Yield the site of each scalar of a reference, with the register that holds its address.

        This also records the access on the variable, from which `dispatch` sets up race detection.
        """
        code, (variable, place, indices) = self.code, reference
        assert isinstance(variable, Variable)
        users = variable.accesses.setdefault(kind, [])
        # A race report only asks whether exactly one instruction makes this kind of access, so it
        # is enough to look for repeats among the first two.
        if code.instruction not in users[:2]:
            users.append(code.instruction)
        # The string operands of a load or store are its memory operands. `coherent` says that other
        # workgroups can see the access: so it is for any atomic, and for NonPrivatePointer, which
        # replaces the decoration Coherent in the Vulkan memory model.
        flags = "".join(each for each in code.instruction.operands if isinstance(each, str))
        coherent = variable.coherent or kind not in (READ, WRITE) or "NonPrivatePointer" in flags
        addresses: dict[int, int] = {}
        for dtype, offset in zip(code.dtypes_of(place.type), place.offsets(), strict=True):
            size = dtype.itemsize
            if offset % size or any(term.stride % size for _, term in indices):
                raise InvalidModule(f"{code.instruction}: a scalar of {size} bytes is not aligned")
            if size not in addresses:
                addresses[size] = self._address(variable, size, indices)
                variable.narrowest_access = min(variable.narrowest_access, size)
            yield AccessSite(variable.number, dtype, offset // size, coherent), addresses[size]

    def _address(
        self, variable: Variable, size: int, indices: tuple[tuple[int, IndexTerm], ...]
    ) -> int:
        """Return the register of an address, which counts elements of `size` bytes."""
        terms = [IndexTerm(stride // size, length) for _, (stride, length) in indices]
        # With no index, or one into a runtime array of such elements, there is nothing to compute.
        if variable.is_buffer and terms in ([], [IndexTerm(1, None)]):
            return indices[0][0] if terms else self.code.constant(np.dtype(np.int64), 0)
        locate = partial(memory.address_of, variable, size, tuple(terms))
        return self.code.effect(locate, [register for register, _ in indices], is_lane_local=True)

    def array_length(self, member: int, reference: Reference) -> Registers:
        """Lower OpArrayLength, for the runtime array that is this member of a buffer's struct."""
        variable, place, _ = reference
        if not isinstance(variable, Variable) or not variable.is_buffer:
            raise InvalidModule(f"{self.code.instruction}: the array is not in a buffer")
        # This is no real access, but it marks the buffer as used, so that `dispatch` binds it.
        variable.accesses.setdefault("length", [])
        array = place.part(member)
        measure = partial(_array_length, variable.number, array.offset, array.stride())
        return [self.code.call(measure, (), _INDEX)]

    def atomic(self, op: str, arguments: tuple[Any, ...], reference: Reference) -> Registers:
        """Lower an atomic instruction. `arguments` are its operands after the pointer."""
        code, variable, (scope, semantics, *operands) = self.code, reference.root, arguments
        if not isinstance(variable, Variable) or variable.storage in ("Function", "Private"):
            raise InvalidModule(f"{code.instruction}: atomics need a buffer or workgroup memory")
        self.has_fences |= barriers.names_memory(semantics.number)
        scope, writes, kind = barriers.scope_of(scope), op != "OpAtomicLoad", ATOMIC_READ
        if writes:
            kind = LOCAL_ATOMIC if variable.is_buffer and scope < DEVICE else ATOMIC_WRITE
        ((site, address),) = self._sites(reference, kind)
        synchronize = partial(barriers.synchronize, scope, semantics.number, site, writes)
        if not writes:
            return [code.effect(partial(_atomic_load, site, synchronize), [address], site.dtype)]
        # The values are the last operands, of which there are two at most. An increment or a
        # decrement has none, and takes 1.
        inputs = [code.read(operand)[0] for operand in operands[-2:]] or [
            code.constant(site.dtype, 1)
        ]
        if op in ("OpAtomicISub", "OpAtomicIDecrement"):
            inputs = [code.apply(CORE["OpSNegate"], inputs, site.dtype)]
        update = partial(atomics.atomic, site, kind, atomics.COMBINE[op], synchronize)
        if_unused = partial(update, is_result_used=False)
        return [code.effect(update, [address, *inputs], site.dtype, if_unused)]


def _component(compute: Callable[[Run, int], Data], axis: int, run: Run) -> Data:
    return compute(run, axis)


def _zero_initialize(variable: int, run: RunWithMemory) -> None:
    """Initialize workgroup memory.

    Its bytes are zero already, so they only need to become defined.
    """
    run.memories[variable].allocation.undefined = None


def _array_length(variable: int, offset: int, stride: int, run: RunWithMemory) -> Data:
    return np.uint32(max(run.memories[variable].size - offset, 0) // stride)


def _atomic_load(
    site: AccessSite, synchronize: Callable[..., None], run: RunWithMemory, address: Any
) -> Any:
    found = memory.load(site, run, address, ATOMIC_READ)
    synchronize(run, data_of(address))
    return found
