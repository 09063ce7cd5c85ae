"""Plants one fault in a model, and sizes it against what legal backends do to that model.

A fault's *strength* is how far it moves an element of an output, divided by the most that any
legal backend moves any element of that output from the oracle's. A fault counts only from a
strength of ten. The faults and the legal movements take minutes to find, so they are kept on disk.
"""

import hashlib
import json
import math
import random
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from scripts.soundness import fault_kinds
from scripts.soundness.fault_kinds import KINDS, Site
from scripts.soundness.judging import read_model, start
from tests.graphs import dot_products, legal
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import Tensor, round_to, unsigned

LEAST_STRENGTH = 10
_SIZINGS = 4
_DRAWS_OF_A_KIND = 3

Remembered = dict[tuple[str, ...], list[tuple[list[Tensor], list[Tensor]]]]
"""For each node, by the names of its results, the operands that it has had and what it gave."""


@dataclass(frozen=True)
class Fault:
    kind: str
    node: int
    """The faulty node's index in the model."""
    hidden: bool
    """Whether it is gone while the node's result is an output of the graph, like a fusion bug."""
    seed: int
    """Chooses the element, channel or term that goes wrong."""
    size: float = 0.0
    strength: float = 0.0


def _same(first: Tensor, second: Tensor) -> bool:
    return first is second or np.array_equal(unsigned(first), unsigned(second))


class Remembering(legal.Blocked):
    """A legal backend for one model, which computes no node twice on the same operands."""

    def __init__(self, model: Graph, remembered: Remembered | None = None) -> None:
        self.model = model
        self.remembered = {names: list(runs) for names, runs in (remembered or {}).items()}

    def compute(self, graph: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
        pairs = zip(node.inputs, operands, strict=True)
        varying = [operand for name, operand in pairs if name not in self.model.constants]
        runs = self.remembered.setdefault(node.outputs, [])
        for earlier, results in runs:
            if all(map(_same, earlier, varying)):
                return results
        runs.append((varying, super().compute(graph, node, operands)))
        return runs[-1][1]


class Faulty(Remembering):
    """Has one fault. It starts with all that a faultless run of the model has computed."""

    def __init__(self, faultless: Remembering, fault: Fault) -> None:
        super().__init__(faultless.model, faultless.remembered)
        self.fault = fault

    def compute(self, graph: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
        results, fault = super().compute(graph, node, operands), self.fault
        name = self.model.nodes[fault.node].outputs[0]
        if name not in node.outputs or (fault.hidden and name in graph.outputs):
            return results
        right, chance = results[0].astype(np.float64), np.random.default_rng(fault.seed)
        site = Site(graph, node, operands, right, fault.size, chance)
        return [round_to(graph.types[name].dtype, KINDS[fault.kind].spoil(site))]


def _distance(first: Tensor, second: Tensor) -> float:
    """Return the largest difference of two elements. A NaN is infinitely far from everything."""
    largest = float(np.abs(first.astype(np.float64) - second.astype(np.float64)).max())
    return math.inf if math.isnan(largest) else largest


def _digest(*files: str | Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(Path(file).read_bytes())
    return digest.hexdigest()[:16]


class Subject:
    """A model in which to plant faults."""

    def __init__(self, manifest: Path) -> None:
        self.trial = read_model(manifest)
        self.graph = self.trial.graph
        self._faultless = Remembering(self.graph)
        self._outputs = self._faultless.run(self.graph, self.trial.inputs)
        self._manifest = manifest
        model_files = sorted(manifest.parent.glob(f"{manifest.stem}.*"))
        legal_key = _digest(legal.__file__, dot_products.__file__, *model_files)
        self._movements_file = f"{legal_key}/movements.json"
        self._faults_folder = f"{legal_key}/{_digest(__file__, fault_kinds.__file__)}"

    def _cached(self, name: str, compute: Callable[[], Any]) -> Any:
        """Keep a result beside the model. Its name holds digests of the files that decide it."""
        path = self._manifest.parent / "cache" / self._manifest.stem / name
        if not path.exists():
            text = json.dumps(compute(), indent=1)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return json.loads(path.read_text())

    @cached_property
    def legal_movements(self) -> dict[str, dict[str, float]]:
        """For each legal backend, the most that it moves each output from the oracle's."""

        def measure() -> dict[str, dict[str, float]]:
            runs = {
                name: start(name).run(self.graph, self.trial.inputs)
                for name in ("reference", *legal.NAMES)
            }
            if not all(np.isfinite(x).all() for run in runs.values() for x in run.values()):
                raise SystemExit(f"{self._manifest} overflows, so no fault has a strength there")
            oracle = runs.pop("reference")
            return {
                name: {output: _distance(run[output], oracle[output]) for output in oracle}
                for name, run in runs.items()
            }

        return self._cached(self._movements_file, measure)

    def backend(self, fault: Fault) -> Faulty:
        return Faulty(self._faultless, fault)

    def _measured(self, fault: Fault) -> Fault:
        outputs = self.backend(fault).run(self.graph, self.trial.inputs)
        strength = max(
            _distance(outputs[name], self._outputs[name])
            / max(moved[name] for moved in self.legal_movements.values())
            for name in outputs
        )
        return replace(fault, strength=strength)

    def _sized(self, fault: Fault, wanted: float) -> Fault:
        """Scale a tunable fault until its strength is near `wanted`, or the tries run out."""
        dtype = self.graph.types[self.graph.outputs[0]].dtype
        size = math.copysign(300 * 2.0**-dtype.fraction_bits, fault.seed % 2 - 0.5)
        for _ in range(_SIZINGS):
            fault = self._measured(replace(fault, size=size))
            if max(LEAST_STRENGTH, wanted / 1.5) <= fault.strength <= wanted * 1.5:
                break
            size *= min(max(wanted / max(fault.strength, 1e-3), 1e-2), 1e2)
        return fault

    def _draw(self, chance: random.Random, hidden: bool) -> Fault:
        """Draw faults until one is strong enough. Each kind of operator is equally likely."""
        graph = self.graph
        # In an f32 model, only a tunable fault can be made subtle.
        weights = [2 if kind.tunable else 1 for kind in KINDS.values()]
        while True:
            [(name, kind)] = chance.choices(list(KINDS.items()), weights)
            places: dict[str, list[int]] = {}
            for index, node in enumerate(graph.nodes):
                result = node.outputs[0]
                fits = graph.types[result].dtype.is_float and kind.fits(graph, node)
                if fits and not (hidden and result in graph.outputs):
                    places.setdefault(node.op, []).append(index)
            for _ in range(_DRAWS_OF_A_KIND if places else 0):
                node_index = chance.choice(chance.choice(list(places.values())))
                fault = Fault(name, node_index, hidden, chance.getrandbits(32))
                wanted = LEAST_STRENGTH * 10 ** chance.uniform(0.05, 0.85)
                fault = self._sized(fault, wanted) if kind.tunable else self._measured(fault)
                if fault.strength >= LEAST_STRENGTH:
                    return fault

    def fault(self, seed: int, index: int) -> Fault:
        """Return the fault of this seed and index. About half of all faults are hidden."""
        chance = random.Random(f"{seed} {index}")
        hidden = chance.random() < 0.5
        name = f"{self._faults_folder}/{seed}-{index}.json"
        return Fault(**self._cached(name, lambda: asdict(self._draw(chance, hidden))))
