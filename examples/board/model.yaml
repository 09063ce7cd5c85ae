# A small quantised network with random weights. A .tosa or .mlir file can stand in a suite too.
cases:
  - name: classifier
    inputs:
      image: {dtype: i8, shape: [1, 16, 16, 8], data: random}
    graph:
      - op: conv2d
        name: stem_sums
        inputs:
          <<: &zero_points {input_zp: "{{ scalar('i8', -3) }}", weight_zp: "{{ scalar('i8') }}"}
          input: image
          weight: "{{ tensor('i8', [8, 3, 3, 8], const=true) }}"
          bias: &bias {dtype: i32, shape: [8], data: random, range: [-9000, 9000], const: true}
        attrs: &window {pad: [1, 1, 1, 1], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
      - &requantise
        op: rescale
        name: stem
        inputs: &scale
          input: stem_sums
          multiplier: "{{ scalar('i32', 1518500250) }}"
          shift: "{{ scalar('i8', 40) }}"
          input_zp: "{{ scalar('i32') }}"
          output_zp: "{{ scalar('i8', -3) }}"
        attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false, input_unsigned: false, output_unsigned: false}
        outputs: {output: {dtype: i8}}
      - {op: clamp, name: relu, inputs: {input: stem}, attrs: {min_val: -3, max_val: 127}}

      - op: conv2d
        name: down_sums
        inputs:
          <<: *zero_points
          input: relu
          weight: "{{ tensor('i8', [16, 3, 3, 8], const=true) }}"
          bias: {<<: *bias, shape: [16]}
        attrs: {<<: *window, stride: [2, 2], pad: [0, 1, 0, 1]}
      - {<<: *requantise, name: down, inputs: {<<: *scale, input: down_sums}}

      - op: depthwise_conv2d
        name: depthwise_sums
        inputs:
          <<: *zero_points
          input: down
          weight: "{{ tensor('i8', [3, 3, 16, 1], const=true) }}"
          bias: {<<: *bias, shape: [16]}
        attrs: {<<: *window, stride: [1, 1], pad: [1, 1, 1, 1]}
      - {<<: *requantise, name: depthwise, inputs: {<<: *scale, input: depthwise_sums}}
      - {op: max_pool2d, name: pooled, inputs: {input: depthwise}, attrs: {kernel: [2, 2], stride: [2, 2], pad: [0, 0, 0, 0]}}

      - op: conv2d
        name: logits_sums
        inputs:
          <<: *zero_points
          input: pooled
          weight: "{{ tensor('i8', [10, 4, 4, 16], const=true) }}"
          bias: {<<: *bias, shape: [10]}
        attrs: {<<: *window, stride: [1, 1], pad: [0, 0, 0, 0]}
      - {<<: *requantise, name: logits, inputs: {<<: *scale, input: logits_sums}}
