"""Writes the folder from which the SDK's runner runs one graph, and reads the outputs left there.

The folder holds the VGF file, a `.npy` file for each tensor, and the *scenario*: a JSON file that
binds those tensors to the graph. `vgf_dump` can write a scenario too, but that one gives each
output a tensor of its own. The converter reuses a binding where an output is an input or another
output, and the runner uses only one of two tensors on a binding. So this module makes just one.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tosa_backends.vgf.converter import DESCRIPTION, MODEL
from tosa_harness import CompileError
from tosa_harness.toolkit.graphs import Graph, Tensor
from tosa_harness.toolkit.tensor_files import load_npy, save_npy

SCENARIO = "scenario.json"


@dataclass(frozen=True)
class Scenario:
    """How a graph's inputs and outputs are bound to its VGF file."""

    graph: Graph
    model: bytes
    input_bindings: Mapping[str, int]
    output_bindings: Mapping[str, int]
    formats: Mapping[int, str]
    """The `VkFormat` of each binding."""

    @classmethod
    def of(cls, graph: Graph, files: Mapping[str, bytes]) -> "Scenario":
        """Bind a graph to the files that `Converter` made of it."""
        description = json.loads(files[DESCRIPTION])
        inputs, outputs = (description["model_sequence"][side] for side in ("inputs", "outputs"))
        if len(outputs) != len(graph.outputs):
            raise CompileError(f"the VGF file has {len(outputs)} of {len(graph.outputs)} outputs")
        resources = description["resources"]
        return cls(
            graph,
            files[MODEL],
            # An input's binding is its position. The converter may leave out one that is unused.
            {graph.inputs[slot["binding"]]: slot["binding"] for slot in inputs},
            {name: slot["binding"] for name, slot in zip(graph.outputs, outputs, strict=True)},
            {s["binding"]: resources[s["mrt_index"]]["vk_format"] for s in (*outputs, *inputs)},
        )

    @property
    def computed_outputs(self) -> list[str]:
        """The outputs that the graph must write, which are all but those that are inputs too."""
        given = set(self.input_bindings.values())
        return [name for name, binding in self.output_bindings.items() if binding not in given]

    @property
    def repeats_binding(self) -> bool:
        """Whether two outputs share a binding.

        The VGF file then declares that binding twice, which Vulkan forbids. lavapipe gives the
        right values, but writes past the end of a block of its heap.
        """
        return len(set(self.output_bindings.values())) < len(self.output_bindings)

    def text(self) -> str:
        """Return the contents of the file `SCENARIO`."""
        bound = (*self.output_bindings.items(), *self.input_bindings.items())
        names = {binding: name for name, binding in bound}
        tensors = [{"tensor": self._tensor(binding, name)} for binding, name in names.items()]
        bindings = [{"set": 0, "id": each, "resource_ref": f"tensor{each}"} for each in names]
        scenario = {
            "resources": [{"graph": {"uid": "model", "src": MODEL}}, *tensors],
            "commands": [{"dispatch_vgf": {"graph_ref": "model", "bindings": bindings}}],
        }
        return json.dumps(scenario, indent=1)

    def write(self, folder: Path, inputs: Mapping[str, Tensor], poison: int) -> None:
        """Write all that the runner reads. Each byte of a computed output starts as `poison`."""
        (folder / MODEL).write_bytes(self.model)
        (folder / SCENARIO).write_text(self.text())
        for name, binding in self.input_bindings.items():
            # Only an invalid graph has an input with no data, and the SDK may yet refuse that one.
            values = inputs[name] if name in inputs else self.graph.types[name].placeholder()
            save_npy(folder / f"before{binding}.npy", values)
        for name in self.computed_outputs:
            shape, dtype = self.graph.types[name].shape, self.graph.types[name].dtype.numpy
            filled = np.full(shape, bytes([poison]) * dtype.itemsize, f"V{dtype.itemsize}")
            save_npy(folder / f"before{self.output_bindings[name]}.npy", filled.view(dtype))

    def read_outputs(self, folder: Path) -> dict[str, Tensor]:
        outputs = {}
        for name, binding in self.output_bindings.items():
            dtype = self.graph.types[name].dtype
            # The view is for unsigned values, which the harness holds in a signed type.
            outputs[name] = load_npy(folder / f"after{binding}.npy", dtype).view(dtype.numpy)
        return outputs

    def _tensor(self, binding: int, name: str) -> dict[str, Any]:
        is_output = binding in self.output_bindings.values()
        shape = self.graph.types[name].shape
        # The runner infers a dynamic graph's shapes only if an output has "?" for all its sizes.
        is_inferred = bool(self.graph.dynamic) and binding not in self.input_bindings.values()
        return {
            "uid": f"tensor{binding}",
            "dims": ["?"] * len(shape) if is_inferred else shape,
            "format": self.formats[binding],
            "shader_access": "readwrite" if is_output else "readonly",
            "src": f"before{binding}.npy",
            **({"dst": f"after{binding}.npy"} if is_output else {}),
        }
