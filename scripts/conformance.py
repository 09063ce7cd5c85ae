"""Generate tests with Arm's tools, outside the repository, and run them.

By default, the official TOSA 1.0.2 suite on `reference` and `arm`. Other arguments go to
`tosa-harness run`.
"""

import argparse
import subprocess
import sys

from tosa_harness import Unavailable
from tosa_harness.cases.arm_suite import official_suite, sample
from tosa_harness.tosa.versions import DEFAULT_VERSION, VERSIONS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--sample", type=int, metavar="SEED", help="run a few thousand small tests from this seed"
    )
    parser.add_argument(
        "--spec", choices=VERSIONS, default=DEFAULT_VERSION, help="the version of the sample"
    )
    arguments, passed_on = parser.parse_known_args()
    seed = arguments.sample
    if seed is None and arguments.spec != DEFAULT_VERSION:
        parser.error(f"Arm's official suite is for TOSA {DEFAULT_VERSION}: give --sample=SEED")
    try:
        tests = official_suite() if seed is None else sample(seed, arguments.spec)
    except Unavailable as error:
        sys.exit(str(error))
    if not any(word.startswith(("--backend", "--target")) for word in passed_on):
        passed_on += ["--backend=reference", "--backend=arm"]
    run = [sys.executable, "-m", "tosa_harness", "run", "-q", "--case-timeout=1800"]
    return subprocess.call([*run, *passed_on, str(tests)])


if __name__ == "__main__":
    sys.exit(main())
