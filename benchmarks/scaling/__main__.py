"""Print how the features that are named grow, or all of them."""

import sys

from benchmarks.scaling import measured

for what, growth in measured(sys.argv[1:]):
    print(f"{what:56}{growth.in_words()}", flush=True)
