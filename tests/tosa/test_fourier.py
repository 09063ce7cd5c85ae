"""What an FFT with `local_bound` may return, through the command line."""

from tests.command import run, write

BACKENDS = """
    import itertools

    import numpy as np

    from tosa_harness import Backend


    class Pseudocode(Backend):
        "Sums each output as the specification writes it, in fp64, and rounds once."

        def twiddle(self, value):
            return value

        def run(self, graph, inputs):
            [node] = graph.nodes
            real, *imag = (inputs[name].astype(np.float64) for name in node.inputs)
            _, height, width = real.shape
            sums = np.zeros((2, *graph.types[node.outputs[0]].shape))
            sign = -1 if node.attrs.get("inverse") else 1
            for oy, ox, iy, ix in itertools.product(*map(range, (*sums.shape[2:], height, width))):
                ay, ax = iy * oy % height, ix * ox % width
                angle = sign * 2 * np.pi * (ay / height + ax / width)
                cos, sin = self.twiddle(np.cos(angle)), self.twiddle(np.sin(angle))
                with np.errstate(all="ignore"):
                    sums[0, :, oy, ox] += real[:, iy, ix] * cos
                    if imag or 2 * ay % height or 2 * ax % width:
                        sums[1, :, oy, ox] -= real[:, iy, ix] * sin
                    if imag:
                        sums[:, :, oy, ox] += np.outer([sin, cos], imag[0][:, iy, ix])
            with np.errstate(all="ignore"):
                return dict(zip(node.outputs, sums.astype(np.float32)))


    class ExactZeros(Pseudocode):
        def twiddle(self, value):
            return value if abs(value) > 1e-9 else 0.0


    class AlmostZeros(Pseudocode):
        def twiddle(self, value):
            return value if abs(value) > 1e-9 else 1e-13


    class NoisyCorner(Pseudocode):
        def run(self, graph, inputs):
            outputs = super().run(graph, inputs)
            outputs[graph.outputs[1]][:, 0, 0] += 1e-20
            return outputs
"""
FINITE = """
    cases:
      - name: impulse
        op: rfft2d
        attrs: {local_bound: true}
        inputs: {input_real: {dtype: f32, values: [[[0, 0, 0, 3], [0, 0, 0, 0]]]}}
      - name: complex_impulse
        op: fft2d
        matrix: {inverse: [false, true]}
        attrs: {local_bound: true, inverse: "{{ inverse }}"}
        inputs:
          input_real: {dtype: f32, values: [[[0, 0], [0, 0]]]}
          input_imag: {dtype: f32, values: [[[0, 0], [0, 1e20]]]}
      - name: sparse_test_set
        op: fft2d
        attrs: {local_bound: true, inverse: false}
        inputs:
          input_real: {dtype: f32, shape: [1000, 1, 2], data: set0}
          input_imag: {dtype: f32, shape: [1000, 1, 2], data: set0}
"""
INFINITE = """
    op: fft2d
    cases:
      - name: infinity_at_a_whole_turn
        matrix: {local_bound: [false, true]}
        attrs: {local_bound: "{{ local_bound }}", inverse: false}
        inputs:
          input_real: {dtype: f32, values: [[[0, 0], [0, .inf]]]}
          input_imag: {dtype: f32, values: [[[0, 0], [0, 0]]]}
"""


def run_on(folder, manifest, *backends):
    write(folder / "fourier_backends.py", BACKENDS)
    write(folder / "t.yaml", manifest)
    words = [f"--backend=fourier_backends:{name}" for name in backends]
    done = run("t.yaml", *words, "--jobs=0", cwd=folder)
    assert done.results, done.output
    return done


def test_the_pseudocode_in_fp64_and_exact_zeros_both_pass(tmp_path):
    done = run_on(tmp_path, FINITE, "Pseudocode", "ExactZeros")
    assert done.statuses == ["pass"] * 8, done.output


def test_the_pseudocode_decides_where_an_infinity_gives_a_nan(tmp_path):
    done = run_on(tmp_path, INFINITE, "Pseudocode")
    assert done.statuses == ["pass"] * 2, done.output


def test_more_than_the_residue_of_fp64_is_a_mismatch(tmp_path):
    done = run_on(tmp_path, FINITE, "AlmostZeros")
    assert done.statuses == ["mismatch"] * 4, done.output


def test_an_imaginary_part_that_has_no_terms_must_be_zero(tmp_path):
    assert run_on(tmp_path, FINITE, "NoisyCorner").by_case()["impulse"]["status"] == "mismatch"
