# Every type mode of MATMUL_T and the convolutions in which a factor is block-scaled. There are over
# 1,600, so each gets a few sums of one block. block_dot_products.yaml has larger cases.
#
# A sum in bf16 may be off by a quarter of its terms' magnitudes, so there the terms are positive.
# Where two narrow factors add up in f32 to a result of 16 bits, the draft allows an error larger
# than the sum. It still asks for a NaN to stay one, and one channel's bias checks that.
spec: "1.1"
modes: new
cases:
  - name: matmul_t
    op: matmul_t
    matrix: {dtype: "{{ modes }}"}
    where: dtype.A in BLOCK_SCALED or dtype.B in BLOCK_SCALED
    let:
      positive: {shape: [1, 3, 32], data: random, range: [0.25, 3]}
    generate:
      shapes: [[1, 3, 32], [1, 3, 32]]
      stated: "{{ {'A': positive, 'B': positive} if dtype.output == 'bf16' else {} }}"

  - name: conv2d
    op: conv2d
    matrix: {dtype: "{{ modes }}"}
    where: &has_blocks dtype.input in BLOCK_SCALED or dtype.weight in BLOCK_SCALED
    let: {shape: [3, 1, 1, 32], positive: {data: random, range: [0.25, 3]}}
    generate:
      shapes: &shapes "{{ [shape, shape, [3]] }}"
      attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], local_bound: true}
      stated: &stated >-
        {{ {'input': dict(positive, shape=shape), 'weight': dict(positive, shape=shape)}
           if dtype.acc == 'bf16'
           else {'bias': [0.5, 'nan', -1]}
           if dtype.acc == 'f32' != dtype.output
              and dtype.input not in ['f16', 'bf16'] and dtype.weight not in ['f16', 'bf16']
           else {} }}

  - name: conv3d
    op: conv3d
    matrix: {dtype: "{{ modes }}"}
    where: *has_blocks
    let: {shape: [3, 1, 1, 1, 32], positive: {data: random, range: [0.25, 3]}}
    generate:
      shapes: *shapes
      attrs: {pad: [0, 0, 0, 0, 0, 0], stride: [1, 1, 1], dilation: [1, 1, 1], local_bound: true}
      stated: *stated

  - name: transpose_conv2d
    op: transpose_conv2d
    matrix: {dtype: "{{ modes }}"}
    where: *has_blocks
    let: {shape: [3, 1, 1, 32], positive: {data: random, range: [0.25, 3]}}
    generate:
      shapes: *shapes
      attrs: {out_pad: [0, 0, 0, 0], stride: [1, 1], local_bound: true}
      stated: *stated
