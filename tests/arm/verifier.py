"""Two verdicts on the same outputs: our diff's, and that of Arm's verifier."""

import subprocess

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.export.arm_writer import write_folder
from tosa_harness.formats import npy
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import round_to, unsigned

_COMPLIANT, _NOT_COMPLIANT = 0, 2


class Verdicts:
    """Exports a one-node graph, and has Arm's model compute its own fp64 results and bounds."""

    def __init__(self, folder, graph, inputs, test_set=None):
        trial = Trial(graph, inputs, test_set=test_set)
        self.folder, self.judge, self.name = folder, Judge(trial), graph.outputs[0]
        self.dtype = graph.types[self.name].dtype
        [node] = graph.nodes
        evaluation = Evaluation.of(graph, node, [self.judge.given[name] for name in node.inputs])
        self.outputs = dict(zip(graph.outputs, evaluation.results, strict=True))
        self.right, self.bound = evaluation.results[0], evaluation.bounds[0]
        write_folder(trial, folder)
        model = installed_file("bin/tosa_reference_model")
        command = [model, "--test_desc=desc.json", "--precise_mode=1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    def on(self, actual):
        """Return whether we accept this first output, and whether Arm does."""
        ours = self.judge.per_op(self.outputs | {self.name: actual}).difference is None
        npy.save(self.folder / "actual.npy", actual)
        command = [installed_file("bin/tosa_verify"), "--test_desc=desc.json"]
        command += [f"--ofm_name={self.name}", "--imp_result_file=actual.npy"]
        command += ["--ref_result_file=result-0.npy"]
        if (self.folder / "bounds_result-0.npy").exists():
            command += ["--bnd_result_file=bounds_result-0.npy"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode in (_COMPLIANT, _NOT_COMPLIANT), done.stderr
        return ours, done.returncode == _COMPLIANT

    def with_element(self, index, value):
        actual = self.right.copy()
        actual.flat[index] = value
        return self.on(actual)

    def around_limits(self, index):
        """Yield each value next to a limit of one element, on either side, with its verdicts."""
        for limit in self.bound.limits():
            limit = np.broadcast_to(limit, self.right.shape).flat[index : index + 1]
            if not self.dtype.is_float:
                limit = limit.astype(np.int64)
            bits = unsigned(round_to(self.dtype, limit))
            for value in (bits - 1, bits, bits + 1):
                [value] = value.view(self.dtype.numpy)
                yield value, self.with_element(index, value)
