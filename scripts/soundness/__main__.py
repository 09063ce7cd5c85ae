"""The command line of the three measurements. It exits with 1 where one misses its goal."""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from scripts.soundness import faults, fuzzed
from scripts.soundness.judging import judge_of, prepare, read_model, start
from scripts.soundness.table import print_table
from tests.graphs import legal
from tosa_harness import Backend


def _run_models(
    manifests: Sequence[Path], backends: Mapping[str, Backend], full_messages: bool
) -> bool:
    """Print each model's result on each backend, and a table. Return whether all passed."""
    counts = {name: Counter[str]() for name in backends}
    for manifest in manifests:
        trial = read_model(manifest)
        judge = judge_of(trial)
        for name, backend in backends.items():
            prepare(backend, [trial])
            outcome = judge(backend)
            counts[name][outcome.status] += 1
            message = outcome.message if full_messages else outcome.message.split("\n")[0]
            print(
                f"[{outcome.status}] --model={manifest.stem} --backend={name} "
                f"{outcome.end_to_end} {message}",
                flush=True,
            )
    print_table("backend", counts, ["pass", "mismatch"])
    return all(count["pass"] == len(manifests) for count in counts.values())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m scripts.soundness")
    parts = parser.add_subparsers(dest="part", required=True)
    on_graphs = parts.add_parser("fuzzed", help="run random float graphs on legal backends")
    on_models = parts.add_parser("models", help="run the real models on legal backends")
    planted = parts.add_parser("faults", help="plant faults in the real models")
    for part in (on_graphs, on_models):
        part.add_argument(
            "--backend",
            action="append",
            help="such as wgsl, or a class of tests/graphs/legal.py; by default, all of those",
        )
    for part in (on_models, planted):
        part.add_argument("folder", type=Path, help="written by scripts.soundness.models")
        part.add_argument("--model", action="append", default=[], help="such as minilm_f16")
    for part, count in ((on_graphs, 2000), (planted, 200)):
        part.add_argument("--seed", type=int, default=0)
        part.add_argument("--count", type=int, default=count, help=f"by default, {count}")
        part.add_argument("--first", type=int, default=0, help="the index at which to start")
    for part in (on_graphs, on_models, planted):
        part.add_argument(
            "-v", dest="full_messages", action="store_true", help="print whole messages"
        )
    return parser


def main() -> bool:
    parser = _parser()
    given = parser.parse_args()
    if "backend" in given:
        backends = {name: start(name) for name in given.backend or legal.NAMES}
    if "count" in given:
        indices = range(given.first, given.first + given.count)
    if given.part == "fuzzed":
        return fuzzed.run(backends, given.seed, indices, given.full_messages)
    manifests = sorted(given.folder.resolve().glob("*.yaml"))
    if not manifests:
        parser.error(f"{given.folder} has no models: write them with scripts.soundness.models")
    if unknown := set(given.model) - {manifest.stem for manifest in manifests}:
        parser.error(f"{given.folder} has no model {', '.join(sorted(unknown))}")
    if given.part == "faults":
        return faults.run(manifests, given.model, given.seed, indices, given.full_messages)
    chosen = [manifest for manifest in manifests if not given.model or manifest.stem in given.model]
    return _run_models(chosen, backends, given.full_messages)


if __name__ == "__main__":
    # With one thread, BLAS sums in one order on any number of cores, as in the harness's workers.
    with threadpool_limits(1):
        sys.exit(0 if main() else 1)
