"""Redeclares variables as plain arrays of 32-bit words, and rewrites every access to match.

The bytes in a buffer stay where they were. This lets the emulation passes remove a type from a
buffer's declaration, and gives WGSL one declaration for a binding that SPIR-V aliases with several
types. A scalar narrower than a word is loaded by shifting and masking. It is stored by two atomics,
since other invocations may be storing to its neighbours.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tosa_backends.spirv.layout import Place, largest_scalar_size, packed_size
from tosa_backends.spirv.module import (
    BUFFERS,
    Instruction,
    Module,
    Operand,
    Value,
    is_alias,
    pointee,
    result_of,
    storage_of,
)
from tosa_backends.spirv.passes.rewrite import Rewriter, as_tuple, instructions
from tosa_backends.spirv.passes.words import Word
from tosa_backends.spirv.types import (
    BOOL,
    U32,
    Array,
    Constant,
    Member,
    Struct,
    Type,
    constant,
    part_count,
)
from tosa_harness import Unsupported

_RELAXED = constant(U32, 0)
"""The memory semantics of an atomic that orders nothing else."""

_SCOPES = {"GLSL450": 1, "Vulkan": 5}
"""The scope of our atomics, by memory model: 1 is Device, and 5 is QueueFamily.

In the Vulkan memory model, the scope Device would need a capability of its own.
"""


def flatten(module: Module, select: Callable[[Value], bool]) -> Module:
    """Flatten the selected variables. Those that share a binding become one."""
    chosen = {result_of(each) for each in module.variables if select(result_of(each))}
    return _Flatten(module, chosen).run() if chosen else module


def accesses(module: Module) -> dict[Value, set[str]]:
    """Return the opcodes that use each global variable, directly or through access chains."""
    roots = {result_of(each): result_of(each) for each in module.variables}
    found: dict[Value, set[str]] = {variable: set() for variable in roots}
    for instruction in instructions(module):
        for at, operand in enumerate(instruction.operands):
            if not isinstance(operand, Value) or operand not in roots:
                continue
            if is_alias(instruction):
                roots[result_of(instruction)] = roots[operand]
            else:
                is_source = instruction.op == "OpCopyMemory" and at == 1
                found[roots[operand]].add("OpLoad" if is_source else instruction.op)
    return found


def writes(ops: set[str]) -> bool:
    """Say whether any of these opcodes, as `accesses` gives them, may write to a variable."""
    return not ops <= {"OpLoad", "OpArrayLength"}


@dataclass(frozen=True)
class _Address:
    """What a pointer into a flattened variable has become.

    `words` is the new variable. `place` has the pointee's type and the constant part of its byte
    offset, and `indices` pairs each index that is computed at run time with its stride in bytes.
    """

    words: Value
    place: Place
    indices: tuple[tuple[Word, int], ...] = ()

    @property
    def type(self) -> Type:
        return self.place.type

    def part(self, index: Word | int) -> "_Address":
        if isinstance(index, int):
            return replace(self, place=self.place.part(index))
        return _Address(
            self.words, self.place.part(0), (*self.indices, (index, self.place.stride()))
        )

    def parts(self) -> Iterator["_Address"]:
        return map(self.part, range(part_count(self.type) or 0))


class _Flatten(Rewriter):
    """Rewrites the variables in `chosen`.

    An access chain emits nothing: it only computes an `_Address`.
    """

    def __init__(self, source: Module, chosen: set[Value]) -> None:
        super().__init__(source)
        self._chosen = chosen
        self._accesses = accesses(source)
        self._arrays: dict[Any, Value] = {}
        self._written: set[Value] = set()
        self._addresses: dict[Value, _Address] = {}
        self._scope_and_semantics = constant(U32, _SCOPES.get(source.memory_model, 1)), _RELAXED

    def lower(self, instruction: Instruction) -> Operand | None:
        """Rewrite the chosen variables and every use of a pointer into one, and copy the rest."""
        op, result = instruction.op, instruction.result
        if result in self._chosen:
            return self._declare_words(result_of(instruction))
        operands = [
            (isinstance(each, Value) and self._addresses.get(each)) or self.mapped(each)
            for each in instruction.operands
        ]
        if not any(isinstance(operand, _Address) for operand in operands):
            return self.copy(instruction, operands)
        match as_tuple(op, operands):
            case _, address, *indices if is_alias(instruction):
                for index in indices:
                    address = address.part(self._index(index))
                self._addresses[result_of(instruction)] = address
            case "OpLoad", address, *_:
                return self._load(address)
            case "OpStore", address, value, *_:
                self._store(address, value)
            case "OpCopyMemory", target, source, *_:
                value = self._load(source) if isinstance(source, _Address) else self.load(source)
                if isinstance(target, _Address):
                    self._store(target, value)
                else:
                    self.emit("OpStore", target, value)
            case "OpArrayLength", address, member:
                return self._length(address.part(member))
            case _, address, *rest if op.startswith("OpAtomic") and _is_integer_word_atomic(
                op, address.type
            ):
                words = [self.bitcast(operand, U32) for operand in rest]
                pointer = self._locate(address)[0]
                if result:
                    return self.bitcast(self.value(op, U32, pointer, *words), result.type)
                self.emit(op, pointer, *words)
            case _:
                raise Unsupported(f"{instruction}: {op} cannot work on memory held as 32-bit words")
        return None

    def _declare_words(self, variable: Value) -> Value:
        """Return the array of words that replaces a variable.

        Variables at one binding share one.
        """
        storage, type_ = storage_of(variable), pointee(variable)
        binding = {
            name: variable.decorations[name][0]
            for name in ("DescriptorSet", "Binding")
            if name in variable.decorations
        }
        if binding and not isinstance(type_, Struct):
            raise Unsupported(f"%{variable.name or variable.id} is an array of buffers")
        # A buffer keeps its layout. Elsewhere the layout is ours, and no scalars share a word.
        place = Place(type_, None if storage in BUFFERS else max(largest_scalar_size(type_), 4))
        key = tuple(binding.values()) or variable
        if key not in self._arrays:
            # A bound buffer becomes a runtime array. Anything else gets the words that reach to the
            # end of its last scalar.
            count = (
                None if binding else -(-(max(place.offsets()) + largest_scalar_size(type_)) // 4)
            )
            words: Type = Array(U32, count)
            if storage in BUFFERS:
                words = Struct((Member(Array(U32, count, 4), 0),), "Block")
            # The elements of a uniform buffer's arrays lie 16 bytes apart, so it cannot stay one.
            storage = "StorageBuffer" if binding else storage
            self._arrays[key] = self.variable(storage, words, variable.name, **binding)
        array = self._arrays[key]
        self._addresses[variable] = _Address(array, place)
        if writes(self._accesses[variable]):
            self._written.add(array)
        return array

    def _index(self, index: Operand) -> Word | int:
        whole = Word.of(self, index)
        word = whole.resize(32, signed=True)
        if whole.width > 32 and whole.known is None:  # an index that is out of bounds must stay so
            word = word.resize(whole.width, signed=True).equals(whole).choose(word, 0x7FFFFFFF)
        return word if word.known is None else word.known

    def _locate(self, address: _Address, word: int = 0) -> tuple[Value, Word]:
        """Return a pointer to the word that holds an address, and the bit position in it.

        `word` moves on by whole words, to reach the upper half of a 64-bit scalar.
        """
        # If every index steps by whole words, the position is counted in words and the shift is a
        # constant. Otherwise it is counted in bytes, and then split into a word and a shift.
        aligned = all(stride % 4 == 0 for _, stride in address.indices)
        unit = 4 if aligned else 1
        position = sum(
            (index * (stride // unit) for index, stride in address.indices),
            start=Word.literal(self, address.place.offset // unit),
        )
        if aligned:
            index, shift = position, position.like(address.place.offset % 4 * 8)
        else:
            index, shift = position >> 2, (position & 3) << 3
        # A buffer's array is wrapped in a struct, as SPIR-V requires, and other arrays are not.
        member = [Constant(U32, 0)] if isinstance(pointee(address.words), Struct) else []
        return self.access(address.words, *member, (index + word).operand), shift

    def _load(self, address: _Address) -> Operand:
        type_ = address.type
        if part_count(type_):
            return self.construct(type_, [self._load(part) for part in address.parts()])
        size = packed_size(type_)
        if size >= 4:
            pointers = [self._locate(address, word)[0] for word in range(size // 4)]
            bits = Word.join([Word(self, self.load(pointer)) for pointer in pointers])
            return (bits > 0).operand if type_ == BOOL else bits.cast(type_)
        pointer, shift = self._locate(address)
        # Other invocations may be storing to the rest of this word, and a plain load would race
        # with their atomics.
        if address.words in self._written:
            whole = self.value("OpAtomicLoad", U32, pointer, *self._scope_and_semantics)
        else:
            whole = self.load(pointer)
        # The mask keeps undefined neighbours, such as padding, out of later arithmetic.
        bits = Word(self, whole) >> shift & (1 << size * 8) - 1
        return bits.resize(size * 8).cast(type_)

    def _store(self, address: _Address, value: Operand) -> None:
        if part_count(address.type):
            for place, part in zip(address.parts(), self.parts(value), strict=True):
                self._store(place, part)
            return
        if value.type == BOOL:
            value = self.pure("OpSelect", U32, value, Constant(U32, 1), Constant(U32, 0))
        bits = Word.of(self, value)
        if bits.width >= 32:
            for word, piece in enumerate(bits.split(32)):
                self.emit("OpStore", self._locate(address, word)[0], piece.operand)
            return
        pointer, shift = self._locate(address)
        # One atomic clears the scalar's bits, and the other sets the new ones.
        mask = shift.like((1 << bits.width) - 1) << shift
        self.value("OpAtomicAnd", U32, pointer, *self._scope_and_semantics, (~mask).operand)
        self.value(
            "OpAtomicOr",
            U32,
            pointer,
            *self._scope_and_semantics,
            (bits.resize(32) << shift).operand,
        )

    def _length(self, array: _Address) -> Operand:
        """Lower OpArrayLength, by converting the buffer's length from words to elements."""
        if array.place.stride() < 4:
            raise Unsupported(
                "OpArrayLength of 8- or 16-bit elements is lost when a buffer is padded to whole "
                "words: pass the length as a parameter"
            )
        words = Word(self, self.value("OpArrayLength", U32, array.words, 0))
        return ((words * 4 - array.place.offset) // array.place.stride()).operand


def _is_integer_word_atomic(op: str, type_: Type) -> bool:
    """Say whether an atomic works on a u32 as it is. Those that end in EXT are float arithmetic."""
    return packed_size(type_) == 4 and not op.endswith("EXT")
