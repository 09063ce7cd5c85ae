"""Joins lowered graphs into one program for `mlir-runner`, whose `main` calls functions on request.

`mlir-runner` can pass no arguments, and takes longer to start than to compile a graph. So the
program first sends the addresses of `SERVICES` and of each graph's function, over the socket that
is its standard input. It then takes requests, each an address and arguments, until the socket
closes. It answers each with its process's id and the function's result. All these are 64-bit words.
"""

import re
import socket
from collections.abc import Sequence
from string import Template

from tosa_backends.mlir.memrefs import result_type
from tosa_harness import CompileError, Unsupported
from tosa_harness.toolkit.graphs import Graph

SERVICES = ("harness.fork", "harness.set_poison", "_exit", "malloc", "pread", "pwrite")
"""The functions that the program offers beside the graphs'.

`harness.fork` returns twice: at once in a new process, and when that has ended, with its status.
`harness.set_poison` takes the byte with which the graphs' new memory is filled.
"""
_ENTRY = "_mlir_ciface_main"
_ALLOCATORS = ("malloc", "aligned_alloc")
"""What `memref.alloc` can be lowered to. The graphs call versions that poison the new memory."""

_DECLARATION = re.compile(r"^ *llvm\.func [^@\n]*@([\w.$]+)\(.*(?<!\{)\n", re.MULTILINE)
_STRING_OR_SYMBOL = re.compile(r'(@?)"[^"]*"|@([\w.$]+)')
_OPERATION = re.compile(r'^ *(?:%[^=\n]*= )?"?((?!llvm\.)[a-z_]+\.[\w.]+)', re.MULTILINE)
_CAST = "builtin.unrealized_conversion_cast"

_C_LIBRARY = """
llvm.func @_exit(i32)
llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
llvm.func @fork() -> i32
llvm.func @getpid() -> i32
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @pread(i32, !llvm.ptr, i64, i64) -> i64
llvm.func @pwrite(i32, !llvm.ptr, i64, i64) -> i64
llvm.func @recv(i32, !llvm.ptr, i64, i32) -> i64
llvm.func @waitpid(i32, !llvm.ptr, i32) -> i32
llvm.func @write(i32, !llvm.ptr, i64) -> i64
"""
_SERVER = Template("""
llvm.mlir.global internal @harness.poison(0 : i8) : i8
llvm.func internal @harness.set_poison(%word: i64) {
  %place = llvm.mlir.addressof @harness.poison : !llvm.ptr
  %poison = llvm.trunc %word : i64 to i8
  llvm.store %poison, %place : i8, !llvm.ptr
  llvm.return
}
llvm.func internal @harness.fill(%memory: !llvm.ptr, %size: i64) {
  %place = llvm.mlir.addressof @harness.poison : !llvm.ptr
  %poison = llvm.load %place : !llvm.ptr -> i8
  "llvm.intr.memset"(%memory, %poison, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}
llvm.func internal @harness.malloc(%size: i64) -> !llvm.ptr {
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @harness.fill(%memory, %size) : (!llvm.ptr, i64) -> ()
  llvm.return %memory : !llvm.ptr
}
llvm.func internal @harness.aligned_alloc(%alignment: i64, %size: i64) -> !llvm.ptr {
  %memory = llvm.call @aligned_alloc(%alignment, %size) : (i64, i64) -> !llvm.ptr
  llvm.call @harness.fill(%memory, %size) : (!llvm.ptr, i64) -> ()
  llvm.return %memory : !llvm.ptr
}
llvm.func internal @harness.fork() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %status = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %child = llvm.call @fork() : () -> i32
  %is_parent = llvm.icmp "sgt" %child, %zero : i32
  llvm.cond_br %is_parent, ^wait, ^return(%child : i32)
^wait:
  llvm.call @waitpid(%child, %status, %zero) : (i32, !llvm.ptr, i32) -> i32
  %ended = llvm.load %status : !llvm.ptr -> i32
  llvm.br ^return(%ended : i32)
^return(%result: i32):
  llvm.return %result : i32
}
llvm.func internal @harness.send(%word: i64) {
  %socket = llvm.mlir.constant(0 : i32) : i32
  %size = llvm.mlir.constant(8 : i64) : i64
  %buffer = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.store %word, %buffer {alignment = 1} : i64, !llvm.ptr
  llvm.call @write(%socket, %buffer, %size) : (i32, !llvm.ptr, i64) -> i64
  llvm.return
}
llvm.func @main() {
$send_addresses
  %socket = llvm.mlir.constant(0 : i32) : i32
  %all = llvm.mlir.constant($wait_for_all : i32) : i32
  %size = llvm.mlir.constant($request_bytes : i64) : i64
  %request = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.br ^receive
^receive:
  %received = llvm.call @recv(%socket, %request, %size, %all) : (i32, !llvm.ptr, i64, i32) -> i64
  %is_whole = llvm.icmp "eq" %received, %size : i64
  llvm.cond_br %is_whole, ^call, ^end
^call:
  %function = llvm.load %request : !llvm.ptr -> !llvm.ptr
$load_arguments
  %result = llvm.call %function($arguments) : !llvm.ptr, ($argument_types) -> i64
  %id = llvm.call @getpid() : () -> i32
  %id_word = llvm.sext %id : i32 to i64
  llvm.call @harness.send(%id_word) : (i64) -> ()
  llvm.call @harness.send(%result) : (i64) -> ()
  llvm.br ^receive
^end:
  llvm.call @_exit(%socket) : (i32) -> ()
  llvm.return
}
""")
_SEND_ADDRESS = """\
  %address{0} = llvm.mlir.addressof @{1} : !llvm.ptr
  %word{0} = llvm.ptrtoint %address{0} : !llvm.ptr to i64
  llvm.call @harness.send(%word{0}) : (i64) -> ()
"""
_LOAD_ARGUMENT = """\
  %place{0} = llvm.getelementptr %request[{0}] : (!llvm.ptr) -> !llvm.ptr, i64
  %argument{0} = llvm.load %place{0} : !llvm.ptr -> i64
"""


def check_lowered(module: str, graph: Graph) -> None:
    """Raise unless a graph's module is wholly in the LLVM dialect, and `Runner` can call it."""
    # A cast that is left over only shows that some other operation is.
    left = sorted(set(_OPERATION.findall(module)), key=lambda op: (op == _CAST, op))
    if tosa := [op for op in left if op.startswith("tosa.")]:
        raise Unsupported(f"no pass lowers {tosa[0]}")
    if left:
        raise CompileError(f"no pass lowers {left[0]} to the LLVM dialect")
    if f"@{_ENTRY}(" not in module:
        raise CompileError(f"the passes made no function {_ENTRY}")
    types = [graph.types[name] for name in graph.outputs if name in graph.types]
    header = re.search(r"llvm\.func @main\(.*", module)
    if types and not (header and f"{result_type(types)} " in header[0]):
        raise CompileError("the lowered main does not return a memref descriptor for each output")


def link(modules: Sequence[str], argument_count: int) -> str:
    """Return the program for these lowered graphs.

    It passes `argument_count` arguments in every call. In C, a function ignores those it lacks.
    """
    declarations = {found[1]: found[0] for found in _DECLARATION.finditer(_C_LIBRARY)}
    definitions = []
    for index, module in enumerate(modules):
        declared = {found[1]: found[0] for found in _DECLARATION.finditer(module)}
        declarations = declared | declarations
        definitions.append(_renamed(_DECLARATION.sub("", module), f"graph{index}.", declared))
    functions = [*SERVICES, *(f"graph{index}.{_ENTRY}" for index in range(len(modules)))]
    places = range(1, argument_count + 1)
    server = _SERVER.substitute(
        send_addresses="".join(_SEND_ADDRESS.format(*each) for each in enumerate(functions)),
        wait_for_all=int(socket.MSG_WAITALL),
        request_bytes=8 * (1 + argument_count),
        load_arguments="".join(map(_LOAD_ARGUMENT.format, places)),
        arguments=", ".join(f"%argument{place}" for place in places),
        argument_types=", ".join(["i64"] * argument_count),
    )
    return "".join([*declarations.values(), *definitions, server])


def _renamed(module: str, prefix: str, declared: dict[str, str]) -> str:
    """Put a prefix on each symbol that a module defines, and make its functions internal.

    `mlir-runner` compiles a wrapper for every function that is not internal.
    """

    def rename(found: re.Match[str]) -> str:
        is_quoted_symbol, name = found.groups()
        if name in _ALLOCATORS:
            return f"@harness.{name}"
        if is_quoted_symbol:
            return f'@"{prefix}{found[0][2:]}'
        return f"@{prefix}{name}" if name and name not in declared else found[0]

    return _STRING_OR_SYMBOL.sub(rename, module).replace("llvm.func @", "llvm.func internal @")
