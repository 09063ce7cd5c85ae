"""Generate tests with Arm's tools, outside the repository, and run them.

By default, the official TOSA 1.0.2 suite on `reference` and `arm`. Other arguments go to
`tosa-harness run`.
"""

import argparse
import subprocess
import sys

from tosa_harness import Unavailable
from tosa_harness.cases.arm_suite import official_suite, sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--sample", type=int, metavar="SEED", help="run about 2,300 small tests from this seed"
    )
    arguments, passed_on = parser.parse_known_args()
    seed = arguments.sample
    try:
        tests = official_suite() if seed is None else sample(seed)
    except Unavailable as error:
        sys.exit(str(error))
    if not any(word.startswith(("--backend", "--target")) for word in passed_on):
        passed_on += ["--backend=reference", "--backend=arm"]
    run = [sys.executable, "-m", "tosa_harness", "run", "-q", "--case-timeout=1800"]
    return subprocess.call([*run, *passed_on, str(tests)])


if __name__ == "__main__":
    sys.exit(main())
