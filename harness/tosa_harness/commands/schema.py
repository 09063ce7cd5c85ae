"""`tosa-harness schema`: print the JSON Schema of manifests, of BUILD.yaml or of list files.

Editors complete and check those files by it. `targets/schema.py` builds the schemas, and `cli.py`
calls `declare` and `main`.
"""

import argparse
import json

from tosa_harness.targets.schema import SCHEMAS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind", nargs="?", choices=SCHEMAS, default="manifest", help="by default, manifest"
    )


def main(arguments: argparse.Namespace) -> int:
    print(json.dumps(SCHEMAS[arguments.kind](), indent=1))
    return 0
