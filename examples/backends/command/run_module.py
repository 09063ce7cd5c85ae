"""Runs a module that iree-compile made: run_module.py MODULE SIGNATURE INPUTS OUTPUTS."""

import json
import subprocess
import sys
from pathlib import Path

module, signature, inputs, outputs = sys.argv[1:]
tensors = json.loads(Path(signature).read_text())

for tensor in tensors["inputs"] + tensors["outputs"]:
    if tensor["dtype"] not in ("i8", "i16", "i32", "f32"):
        print(f"{tensor['dtype']} is not passed through .npy files here", file=sys.stderr)
        sys.exit(69)  # unsupported

words = ["iree-run-module", f"--module={module}", "--device=local-sync", "--function=main"]
words += [f"--input=@{inputs}/{tensor['name']}.npy" for tensor in tensors["inputs"]]
words += [f"--output=@{outputs}/{tensor['name']}.npy" for tensor in tensors["outputs"]]
sys.exit(subprocess.run(words).returncode)
