"""Every benchmark, each row beside its peer or its target: `python -m benchmarks [GROUP ...]`.

Each group runs in a process of its own, so that its peak memory is its own too.
"""

import argparse
import compileall
import math
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.seed import VARIABLE, seed

GROUPS = {
    "small": ("arm", "small"),
    "default": ("suites", "default"),
    "shards": ("suites", "shards"),
    "official": ("arm", "official"),
    "oracle": ("oracle",),
    "judging": ("judging",),
    "interpreter": ("interpreter",),
    "commands": ("commands",),
    "formats": ("formats",),
    "scaling": ("scaling",),
    "iree": ("iree",),
    "iree_vulkan": ("iree_vulkan", 500),
    "iree_vulkan_all": ("iree_vulkan", math.inf),
    "mlir": ("mlir",),
    "vgf": ("vgf",),
}
ON_REQUEST = ("official", "commands", "formats", "scaling", "iree_vulkan_all")
"""The groups that run only if they are named."""


def run_group(module: str, *arguments: object) -> None:
    for what, peer, ours, theirs in import_module(f"benchmarks.{module}").rows(*arguments):
        usage = (
            resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        peak = max(used.ru_maxrss for used in usage) / 1024
        ratio = f"{theirs / ours:7.2f}x"
        print(f"{what:62}{ours:9.4f}{theirs:10.4f}{ratio}{peak:7.0f}  {peer}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--seed", type=int, help="repeat the run that printed this seed")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group is named {', '.join(unknown)}; there are {', '.join(GROUPS)}")
    if options.seed is not None:
        os.environ[VARIABLE] = str(options.seed)
    print(f"To pick the same inputs again, pass --seed={seed()}")
    # The peers' bytecode was compiled when they were installed; a checkout's may never be.
    for root in ("harness", "backends"):
        compileall.compile_dir(Path(__file__).parents[1] / root, quiet=1)
    print(f"{'what':62}{'ours, s':>9}{'peer, s':>10}{'faster':>8}{'MiB':>7}  peer", flush=True)
    for name in options.groups or [name for name in GROUPS if name not in ON_REQUEST]:
        with ProcessPoolExecutor(1, mp_context=get_context("fork")) as pool:
            pool.submit(run_group, *GROUPS[name]).result()


if __name__ == "__main__":
    main()
