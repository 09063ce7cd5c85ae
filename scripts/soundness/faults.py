"""Looks for false passes: the harness must fail each planted fault, and name its operator."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from scripts.soundness.judging import judge_of
from scripts.soundness.planting import Fault, Subject
from scripts.soundness.table import print_table
from tosa_harness.engine.outcome import Outcome
from tosa_harness.tosa.graph import Graph

_LEAST_PLACED = 0.95


def _verdict(outcome: Outcome, graph: Graph, fault: Fault) -> str:
    if outcome.status != "mismatch":
        return outcome.status
    # The operator that a message blames is the first that it mentions.
    blamed = re.search(r"\bop (\d+) of \d+", outcome.message)
    right_place = blamed is not None and int(blamed[1]) == fault.node + 1
    return (
        "placed" if right_place and outcome.culprit == graph.nodes[fault.node].op else "misplaced"
    )


def _groups(model: str, fault: Fault) -> dict[str, str]:
    """Name the fault's row in each table."""
    strength = "10 to 100" if fault.strength <= 100 else "above 100"
    shows = "in the unmodified graph only" if fault.hidden else "always"
    return {"model": model, "kind": fault.kind, "strength": strength, "shows": shows, "all": "all"}


def run(
    manifests: Sequence[Path], chosen: Sequence[str], seed: int, indices: range, full_messages: bool
) -> bool:
    """Deal the faults to the models in turn, and judge those of the `chosen` models, or of all.

    Print each fault and the tables. Return whether none passed and 95% were placed.
    """
    tables: Mapping[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for turn, manifest in enumerate(manifests):
        dealt = [index for index in indices if index % len(manifests) == turn]
        if not dealt or (chosen and manifest.stem not in chosen):
            continue
        subject = Subject(manifest)
        judge, graph = judge_of(subject.trial), subject.graph
        for index in dealt:
            fault = subject.fault(seed, index)
            outcome = judge(subject.backend(fault))
            verdict = _verdict(outcome, graph, fault)
            for table, row in _groups(manifest.stem, fault).items():
                tables[table][row][verdict] += 1
            print(
                f"[{verdict}] --seed={seed} --first={index} --count=1 ({manifest.stem}): "
                f"{fault.kind} at {graph.nodes[fault.node].op}, op {fault.node + 1}, "
                f"{'hidden, ' * fault.hidden}strength {fault.strength:.3g}",
                flush=True,
            )
            if outcome.message and (full_messages or verdict != "placed"):
                print("   ", outcome.message if full_messages else outcome.message.split("\n")[0])
    for heading, rows in tables.items():
        print_table(heading, rows, ["placed", "misplaced", "pass"])
    total = tables["all"]["all"]
    return not total["pass"] and total["placed"] >= _LEAST_PLACED * total.total() > 0
