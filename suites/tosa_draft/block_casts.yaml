# CAST to and from the block-scaled types. A backend may choose another scale than the stated one,
# and round otherwise, as far as the specification's rule allows.
spec: "1.1"
modes: new
op: cast
cases:
  - name: ties_go_to_even
    markers: smoke
    inputs:
      input: {dtype: f32, values: "{{ [48, -24, 2, 6, 10, 20, 40] + [0] * 25 }}"}
    expect:
      output: {dtype: bs32_fp8ue8m0_fp4e2m1, values: "{{ [6, -3, 0, 1, 1, 2, 4] + [0] * 25 }}", scales: 8}

  # Each row is a number that still rounds to the type's largest value, and then one that does not,
  # and so doubles the scale, with what it becomes.
  - name: scale_doubles_before_overflow
    matrix:
      row:
        fp4e2m1: [fp4e2m1, 6.99, 6, 7, 4]
        fp6e2m3: [fp6e2m3, 7.74, 7.5, 7.75, 4]
        fp6e3m2: [fp6e3m2, 29.9, 28, 30, 16]
        fp8e4m3: [fp8e4m3, 464, 448, 465, 240]
        fp8e5m2: [fp8e5m2, 61439, 57344, 61440, 32768]
        mxint8: [mxint8, 1.992, 1.984375, 1.9921875, 1]
    inputs:
      input: {dtype: f32, values: "{{ [0] * 31 + [-row[1], row[3]] + [0] * 31 }}"}
    expect:
      output:
        dtype: bs32_fp8ue8m0_{{ row[0] }}
        values: "{{ [0] * 31 + [-row[2], row[4]] + [0] * 31 }}"
        scales: [1, 2]

  # Zeros get the smallest scale. At either end the scale stops, and the values make up for it.
  - name: scales_stop_at_their_ends
    inputs:
      input: {dtype: f32, values: "{{ [[0] * 32, [2.0 ** -126] * 32, [3.4028235e38] * 32] }}"}
    expect:
      output:
        dtype: bs32_fp8ue8m0_mxint8
        values: "{{ [[0] * 32, [1] * 32, [1.984375] * 32] }}"
        scales: [0x00, 0x01, 0xFE]

  - name: the_smallest_scale_is_no_zero
    inputs:
      input: {dtype: bf16, values: "{{ [2.0 ** -126, -(2.0 ** -120)] * 16 }}"}
    expect:
      output: {dtype: bs32_fp8ue8m0_fp8e4m3, values: "{{ [2, -128] * 16 }}", scales: 0x00}

  - name: a_special_value_spoils_only_its_block
    matrix: {special: [nan, -inf]}
    inputs:
      input: {dtype: f16, values: "{{ [3] * 31 + [special] + [3] * 32 }}"}
    expect:
      output: {dtype: bs32_fp8ue8m0_fp6e2m3, values: "{{ [0] * 32 + [6] * 32 }}", scales: [nan, 0.5]}

  - name: each_block_has_its_own_scale
    markers: smoke
    inputs:
      input: {dtype: bs32_fp8ue8m0_fp6e3m2, values: "{{ [0.0625, -28] * 32 }}", scales: [4, 0.125]}
    expect:
      output: {dtype: f16, values: "{{ [0.25, -112] * 16 + [0.0078125, -3.5] * 16 }}"}

  - name: extreme_scales
    inputs:
      input:
        dtype: bs32_fp8ue8m0_fp8e5m2
        values: "{{ [[1024, 0] * 16, [0.5, -2] * 16, [1, 0] * 16] }}"
        scales: [0x00, 0xFE, nan]
    expect:
      output: {dtype: f32, values: "{{ [[2.0 ** -117, 0] * 16, [2.0 ** 126, '-inf'] * 16, ['nan'] * 32] }}"}

  - name: fp8e4m3_overflows_to_nan
    inputs:
      input: {dtype: bs32_fp8ue8m0_mxint8, values: "{{ [-2, 0.75] * 16 }}", scales: 512}
    expect:
      output: {dtype: fp8e4m3, values: "{{ ['nan', 384] * 16 }}"}

  - name: to_blocks
    matrix: {dtype: "{{ modes }}", data: "{{ share(['random', 'ties', 'magnitudes', 'edges', 'specials'], modes, dtype, 2) }}"}
    where: dtype.output in BLOCK_SCALED
    generate: {shapes: [[3, 2, 64]]}

  # Eight blocks have every edge scale, each with every edge value.
  - name: from_blocks
    matrix: {dtype: "{{ only(modes, BLOCK_SCALED) }}", data: [random, edges]}
    generate: {shapes: [[4, 64]]}

  - name: every_value
    matrix: {dtype: "{{ only(modes, BLOCK_SCALED) }}"}
    where: dtype.output == 'f32'
    generate: {shapes: [[257, 32]], data: exhaustive}

  - name: part_of_a_block
    matrix:
      dtype: [f32-bs32_fp8ue8m0_fp4e2m1, bs32_fp8ue8m0_mxint8-bf16]
      shape: [[], [32, 16], [48]]
    generate: {shapes: ["{{ shape }}"]}
    expect: error

  - name: no_such_mode
    matrix:
      types: [[i8, bs32_fp8ue8m0_mxint8], [bs32_fp8ue8m0_fp4e2m1, bs32_fp8ue8m0_fp6e2m3], [fp4e2m1, f32]]
    inputs:
      input: "{{ tensor(types[0], [32]) }}"
    outputs: {output: {dtype: "{{ types[1] }}", shape: [32]}}
    expect: error

  # A model quantizes its activations, multiplies them by quantized weights, and quantizes again.
  - name: quantized_layer
    matrix: {blocks: [bs32_fp8ue8m0_fp8e4m3, bs32_fp8ue8m0_fp4e2m1]}
    inputs:
      x: "{{ tensor('f32', [1, 3, 64]) }}"
      w: "{{ tensor(blocks, [1, 32, 64], const=true) }}"
    graph:
      - {op: cast, name: q, inputs: {input: x}, outputs: {output: {dtype: "{{ blocks }}"}}}
      - op: matmul_t
        name: y
        inputs: {A: q, B: w, A_zp: "{{ scalar('f32') }}", B_zp: "{{ scalar('f32') }}"}
        outputs: {output: {dtype: f32}}
      - {op: cast, name: z, inputs: {input: y}, outputs: {output: {dtype: "{{ blocks }}"}}}
