"""The manual's commands that no test of a page runs. Each key is a pattern of how they start."""

import re

RUN_BY_CI = {
    "make lint$": "make lint",
    "make docs$": "make docs",
    "make run$": "make run ",
    r"make test\b|pytest tests/(suite_power|spirv)\b": "make test",
    "pytest tests/browser$": '"$bin/pytest" -q -rs tests/browser',
    "sudo apt-get install mlir-22-tools$": "apt_install mlir-22-tools",
    "sudo apt-get install chromium ": "apt_install chromium chromium-driver",
    "python scripts/compare_filecheck.py ": 'scripts/compare_filecheck.py "$filecheck" --pairs=',
    "tosa-harness run --target=vulkan_validated ": "suite -m smoke --target=vulkan_validated",
    "tosa-harness run --build=examples/backends/vela/": "--build=examples/backends/vela/BUILD.yaml",
    r"(make conformance|python scripts/conformance.py) .*--sample": 'conformance ARGS="--sample=1"',
}
"""What `.ci/run` has in their place. It may give them other sizes, seeds or extras."""

LEFT_OUT = {
    "python3 -m venv |source .venv/|pip install": "an install, as `make test` and .ci/installs do",
    r"mkdir ~/mlir-22 |apt-get download |for deb in |mv usr/lib/|export PATH=~/mlir-22/"
    r"|mlir-opt --version": "an install of MLIR, which downloads 80 MB",
    "make conformance|python scripts/conformance.py": "Arm's suite takes 7 minutes to generate",
    r"(\w+=\S+ )?make bench|python -m benchmarks": "a benchmark, which takes minutes",
    r"python -m scripts\.soundness(\.models| models| faults) ": "it needs downloaded models",
    r"python -m scripts\.soundness fuzzed ": "a measurement, which takes minutes",
    r"python -m scripts\.causes ": "the same; tests/causes/test_sample.py runs a sample",
    r"python scripts/mlir_patterns.py": "the same, and it needs the whole suite of rewrites",
    "tosa-harness mutate --mutator=rewrites ": "the same, and 10 s on the smallest suite",
    r"python -m scripts\.status_table ": "it rewrites the README; see tests/test_status_table.py",
    r"python export_relu\.py": "it needs PyTorch and torch-mlir",
    "tosa-harness run .*--tx=ssh=": "it needs other hosts; tests/daily/test_ci.py has local ones",
}
"""Why they cannot run."""


def entry_for(command):
    """Return the key that excuses the command, if one does."""
    return next((key for key in RUN_BY_CI | LEFT_OUT if re.match(key, command.line)), None)
