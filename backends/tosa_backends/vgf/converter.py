"""Turns a graph into a VGF file with the SDK's model converter, for a `Library` to cache.

Each graph is converted by itself. A VGF file holds one graph, and the converter starts in 10 ms.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.library import Built, Compiler, Source
from tosa_backends.compiling.tool import Tool
from tosa_backends.fingerprints import digest
from tosa_backends.vgf.installed import program

MODEL = "model.vgf"
DESCRIPTION = "model.json"
"""The file in which `vgf_dump` describes the model, with the bindings of its inputs and outputs."""

_TIME_LIMIT = 240
"""Seconds for each program. The harness's own limit on a case is usually reached first."""


class Converter(Compiler):
    """The model converter, followed by `vgf_dump`."""

    name = "vgf"
    max_batch_size = 1

    def __init__(self) -> None:
        self._converter = Tool(program("model_converter", "model-converter"), is_release=True)
        self._dumper = Tool(program("vgf_lib", "vgf_dump"), is_release=True)
        self.is_cacheable = self._converter.is_cacheable and self._dumper.is_cacheable

    def identity(self) -> str:
        return digest(self._converter.identity() + self._dumper.identity())

    def compile(self, batch: Sequence[Source]) -> Built | Failure:
        [source] = batch
        with tempfile.TemporaryDirectory(prefix="tosa-harness-") as folder:
            model, description = Path(folder, MODEL), Path(folder, DESCRIPTION)
            return (
                self._converter.compile([source.contents.decode()], ["-o", model], _TIME_LIMIT)
                or self._dumper.compile([], ["-i", model, "-o", description], _TIME_LIMIT)
                or Built({file.name: file.read_bytes() for file in (model, description)}, ["main"])
            )

    def read_failure(self, source: Source, diagnostics: str) -> Failure:
        """Count the verifier of SPIR-V's TOSA instructions as refusing, like that of MLIR's."""
        failure = super().read_failure(source, diagnostics)
        is_refusal = failure.message.startswith("'spirv.Tosa.")
        return replace(failure, kind="refused") if is_refusal else failure
