targets:
  reference:
    suite: &suites [suites/tosa_ops, suites/spirv_ops]
    backend: reference
    include: ["*"]

  spirv:
    suite: *suites
    backend: spirv
    include: ["*"]

  wgsl:
    suite: *suites
    backend: wgsl
    include: ["*"]

  vulkan:
    suite: *suites
    backend: vulkan
    default: false
    include: ["*"]

  # A WGSL backend before it gains the passes that expand what WGSL lacks.
  wgsl_unprepared:
    suite: suites/tosa_ops
    backend: wgsl
    options: {passes: []}
    default: false
    include: ["*"]
    exclude:
      - test: mul_shift
        reason: WGSL has no wide multiplication
        issue: https://github.com/gpuweb/gpuweb/issues/1565
      - test: logical_right_shift_16
        reason: WGSL has no 16-bit integers
      - dtype: [bool, i4, i8, i16, f16, bf16, "fp8*"]
        # Not the two tests above, nor the ops that the host runs.
        where: >-
          op not in ['cond_if', 'while_loop'] and not op.startswith('variable')
          and not (op == 'mul' and input1.dtype in ['i32', 'f32'])
          and not (op == 'logical_right_shift' and input1.dtype == 'i16')
        reason: WGSL has no 8- or 16-bit types
      - dtype: i48
        reason: WGSL has no 64-bit integers
      - {op: rescale, reason: WGSL has no wide multiplication}
      - {op: const_shape, where: size > 0, reason: a shape is held in 64-bit integers}

  # Arm's reference model. Where it parts from the specification, the specification wins.
  arm:
    suite: suites/tosa_ops
    backend: arm
    default: false
    include: ["*"]
    xfail:
      - test: cast
        case: [rounds_once, "every_value[dtype=i32-bf16]", "values[dtype=i32-bf16,data=ties]"]
        reason: &twice CAST from an integer must be within 0.5 ULP; the model rounds twice, by way of f32
      - test: rfft2d
        case: values[dtype=f32,local_bound=true,data=edges]
        reason: with local_bound, a term whose twiddle is zero may add no error; the model's are not exactly zero
      - test: matmul
        case: refused[fault=batches_differ,*
        reason: A and B share the dimension N; the model broadcasts B
      - test: [table, scatter]
        case: "refused[*fault=result_shape*"
        reason: the result has the shape of the first operand; the model does not check it
    # Whether other random data meets such a value depends on the seed, so no xfail can hold.
    tolerate:
      - op: cast
        case:
          - values[dtype=i32-bf16,data=random]
          - values[dtype=i32-bf16,data=magnitudes]
          - values[dtype=i32-bf16,data=powers]
          - values[dtype=i32-bf16,data=carries]
          - sizes[dtype=i32-bf16,*
          - constant_splat[dtype=i32-bf16,*
        ulp: 0.51
        reason: *twice

  # IREE 3.14, on lavapipe for Vulkan: see docs/iree.md, and docs/findings.md for the faults.
  iree_cpu:
    suite: suites/tosa_ops
    backend: iree
    default: false
    include: ["*"]
    xfail:
      - &iree_everywhere
        - where: "rounding_mode == 'INEXACT_ROUND'"
          status: unsupported
          reason: IREE does not claim EXT-INEXACTROUND
        - op: [avg_pool2d, "*conv*", matmul]
          dtype: [i48, f16, bf16, f32, "fp8*"]
          case: "*constant=none*"
          status: unsupported
          reason: &dynamic_zp these operators are lowered only with constant zero points
        - {test: avg_pool2d, case: "*constant=none]", status: unsupported, reason: *dynamic_zp}
        - op: max_pool2d
          dtype: "fp8*"
          where: "input.shape != shape or kernel != [1, 1]"
          status: unsupported
          reason: MAX_POOL2D has no lowering for fp8
        - case: nested
          status: unsupported
          reason: control flow inside control flow is not lowered
        - op: cond_if
          where: "condition.rank > 0 and condition.size == 1"
          status: error
          reason: &condition_rank a condition of rank above 0 is read with no indices
        - {op: while_loop, test: blocks, status: error, reason: *condition_rank}
        - test: conv2d
          dtype: i48
          where: "input_zp.const"
          status: error
          reason: &i48_lowering >-
            the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation
        - test: [resize, transpose_conv2d]
          case: ["*dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i48,mode=BILINEAR,layout=one_pixel]",
            "layouts[dtype=i16-i8-i48-i48,*]", "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
            "splat_weights[dtype=i16-i8-i48-i48,value=zeros]", "values[dtype=i16-i8-i48-i48,*]"]
          status: error
          reason: *i48_lowering
        - test: depthwise_conv2d
          case: ["deep[dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i8-i48-i48,layout=dilated]",
            "layouts[dtype=i16-i8-i48-i48,layout=large]",
            "layouts[dtype=i16-i8-i48-i48,layout=pointwise]"]
          status: error
          reason: *i48_lowering
        - test: transpose_conv2d
          dtype: i4
          status: error
          reason: the lowering pads or reshapes i4 with operators that fail TOSA's validation
        - test: [const, identity]
          case: ["constant[dtype=i4]", "constant_splat[dtype=i4,data=lowest]",
            "values[dtype=i4,layout=edges]", "values[dtype=i4,layout=large]",
            "values[dtype=i4,layout=rank_0]", "values[dtype=i4,layout=splat]"]
          status: error
          reason: an odd number of i4 elements has no size in bytes
        - test: conv2d
          case: ["one_constant[dtype=i8-i4-i32-i32,constant=weight]",
            "splat_weights[dtype=i8-i4-i32-i32,value=ones]"]
          status: error
          reason: &i4_constant constant i4 weights do not compile
        - test: [conv3d, depthwise_conv2d]
          case: "one_constant[dtype=i8-i4-i32-i32,constant=weight]"
          status: error
          reason: *i4_constant
        - test: [conv2d, conv3d, depthwise_conv2d]
          case: "one_constant[dtype=i8-i4-i32-i32,constant=all]"
          status: error
          reason: constant evaluation leaves a hoisted global with no value
        - test: [conv2d, pad, slice, tile]
          case: ["*fault=result_shape,*", "refused[fault=channels_differ,dtype=f32-f32-f32-f32]",
            "refused[fault=negative,dtype=f32]", "refused[fault=past_the_end,dtype=f32]",
            "refused[fault=size_zero,dtype=f32]", "refused[fault=start_negative,dtype=f32]"]
          status: error
          reason: &late_refusal the verifier takes the invalid graph, and a later pass fails on it
        - {test: identity, case: refused, status: error, reason: *late_refusal}
        - test: [matmul, pad, resize]
          case: ["refused[fault=batches_differ,dtype=f32-f32]",
            "refused[fault=border_x_too_high,dtype=f32-f32]",
            "refused[fault=border_y_too_low,dtype=f32-f32]",
            "refused[fault=numerator_too_large,dtype=f32-f32]",
            "refused[fault=offset_x_too_high,dtype=f32-f32]",
            "refused[fault=offset_y_too_low,dtype=f32-f32]",
            "refused[fault=result_shape,dtype=f32]", "refused[fault=side_too_long,dtype=f32-f32]"]
          reason: the verifier takes the invalid graph
        - test: [reduce_max, reduce_min]
          case: ["nan_ignored[*,data=windows]", rows, "values[dtype=bf16,data=windows]",
            "values[dtype=f16,data=windows]", "values[dtype=f32,data=windows]"]
          reason: &finite_start >-
            maxima and minima start from the largest finite value, not from infinity
        - test: max_pool2d
          case: [padding_never_wins, "values[dtype=bf16,data=specials]",
            "values[dtype=bf16,data=windows]", "values[dtype=f16,data=specials]",
            "values[dtype=f16,data=windows]", "values[dtype=f32,data=specials]",
            "values[dtype=f32,data=windows]"]
          reason: *finite_start
        - {test: reduce_max, case: "constant_splat[dtype=f16,data=lowest]", reason: *finite_start}
        - {test: reduce_min, case: "constant_splat[dtype=bf16,data=highest]", reason: *finite_start}
        - test: argmax
          dtype: [bf16, f16, f32, fp8e5m2]
          case: "*data=windows]"
          reason: ARGMAX gives index 0 where no element is above the lowest finite value
        - test: [cast, fused_elementwise]
          case: ["casts[dtype=f32,by=fp8e4m3,data=ties]", "casts[dtype=f32,by=fp8e5m2,data=ties]",
            "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
            "values[dtype=f32-fp8e4m3,data=ties]", "values[dtype=f32-fp8e5m2,data=powers]",
            "values[dtype=f32-fp8e5m2,data=ties]"]
          reason: &fp8_subnormal a value that rounds up to the smallest normal fp8 becomes zero
        - test: sin
          case: ["*data=edges]", "*data=magnitudes]", "*data=powers]", "*data=ties]", constant,
            "every_value[dtype=f16]", "every_value[dtype=f32]", known_angles]
          reason: &sin_cos >-
            SIN and COS give infinity for huge arguments, and SIN loses the sign of -0
        - test: cos
          case: ["constant[dtype=bf16]", "constant[dtype=f32]", "every_value[dtype=f32]",
            "values[dtype=bf16,data=edges]", "values[dtype=bf16,data=magnitudes]",
            "values[dtype=bf16,data=powers]", "values[dtype=f32,data=edges]",
            "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
          reason: *sin_cos
        - test: mul
          case: ["identities[dtype=bf16-bf16,*,value=zeros]",
            "identities[dtype=f16-f16,*,value=zeros]", "identities[dtype=f32-f32,*,value=zeros]"]
          reason: x * 0 is folded to 0, also for infinity and NaN
        - test: [fused_producers, rescale]
          dtype: i48
          case: ["*constant=all]", convolution_rescale]
          reason: negative i48 constants are widened to i64 with zeros
        - test: variable_write
          case: "in_a_branch[dtype=f32,taken=true]"
          reason: a write to a variable inside a branch is lost
        - test: fused_producers
          dtype: i48
          status: error
          reason: &wide_vulkan the emulation of 64-bit integers on Vulkan does not compile here
        - test: transpose_conv2d
          case: "*constant=none]"
          status: error
          reason: with zero points that are not constants, iree-compile fails with no diagnostic
        - test: transpose_conv2d
          case: "*inputs=specials]"
          reason: >-
            strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the
            window
      - &iree_unsanitized
        - test: [argmax, cast]
          case: ["*dtype=fp8e4m3-f32]", "constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3]",
            "nan_ignored[dtype=fp8e4m3,data=windows]", "values[dtype=fp8e4m3,data=magnitudes]",
            "values[dtype=fp8e4m3,data=specials]", "values[dtype=fp8e4m3,data=windows]",
            "values[dtype=fp8e4m3-f32,data=edges]", "values[dtype=fp8e4m3-f32,data=ties]"]
          reason: &fp8_nan the negative NaN of fp8e4m3 is read as -480
        - test: fused_elementwise
          case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
            "integer_pair[dtype=i8,pair=negate-negate,*]"]
          reason: NEGATE of NEGATE is folded away, although the first saturates
        - test: [reduce_product, resize]
          case: ["magnitudes[dtype=f16-f16,size=tiny]", "magnitudes[dtype=f32-f32,size=tiny]",
            "two_elements[dtype=f16,*]"]
          reason: subnormal partial results are flushed while other subnormals are kept
      - op: ["*conv*", matmul]
        dtype: "fp8*"
        status: error
        reason: &fp8_f16 llvm-cpu cannot convert between fp8 and f16
      - op: avg_pool2d
        dtype: "fp8*"
        where: "input.shape != shape or kernel != [1, 1]"
        status: error
        reason: *fp8_f16
      - op: cast
        dtype: "fp8*"
        where: "'f16' in [input.dtype, output.dtype] and not input.const"
        status: error
        reason: *fp8_f16
      - test: cast
        case: ["constant[dtype=f16-fp8e4m3]", "constant[dtype=f16-fp8e5m2]",
          "constant[dtype=fp8e4m3-f16]", "constant[dtype=fp8e5m2-f16]"]
        status: error
        reason: *fp8_f16
      - test: conv2d
        case: ["extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=-128x127]",
          "extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=127x-128]",
          "values[dtype=i8-i4-i32-i32,*]"]
        status: error
        reason: llvm-cpu cannot lower a masked load of i4
      - test: blocks
        op: reduce_max
        dtype: f16
        status: error
        reason: a fused f16 softmax calls `fmaxf`, which the link does not find
      - test: cast
        case: ["every_value[dtype=fp8e4m3-bf16]", "values[dtype=fp8e4m3-bf16,data=edges]",
          "values[dtype=fp8e4m3-bf16,data=magnitudes]", "values[dtype=fp8e4m3-bf16,data=ties]"]
        reason: *fp8_nan
      - test: cast
        case: ["every_value[dtype=f32-fp8e4m3]", "every_value[dtype=f32-fp8e5m2]",
          "values[dtype=bf16-fp8e4m3,data=magnitudes]", "values[dtype=bf16-fp8e4m3,data=ties]",
          "values[dtype=bf16-fp8e5m2,data=magnitudes]", "values[dtype=bf16-fp8e5m2,data=powers]",
          "values[dtype=bf16-fp8e5m2,data=ties]"]
        reason: *fp8_subnormal
      - test: cast
        case: ["every_value[dtype=i32-bf16]", rounds_once, "values[dtype=i32-bf16,data=ties]"]
        reason: i32 goes to bf16 through f32, and is rounded twice
      - {test: [cos, sin], case: "every_value[dtype=bf16]", reason: *sin_cos}
      - test: floor
        case: ["every_value[dtype=bf16]", "every_value[dtype=f32]", "values[dtype=bf16,data=edges]",
          "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
          "values[dtype=f32,data=magnitudes]"]
        reason: FLOOR returns a negative subnormal unchanged
      - test: fused_elementwise
        case: "casts[dtype=i16,by=bf16,*]"
        reason: a cast to bf16 and back is folded away

  iree_wgsl:
    suite: suites/tosa_ops
    backend: iree
    options: {executor: wgsl}
    default: false
    include: ["*"]
    # What undefined behaviour decides cannot be an xfail. ABS still shows the f16 fault.
    exclude: &iree_undefined
      - &iree_half
        - dtype: f16
          where: "op not in ['abs', 'const', 'identity', 'reshape']"
          reason: &half without f16 on the target, f16 buffers are read and written as f32
        - {op: avg_pool2d, where: "acc_type == 'FP16'", reason: *half}
      - test: conv2d
        case: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
        reason: &barrier >-
          workgroup memory is read with no barrier after the writes of other invocations
      - {test: transpose_conv2d, case: "deep[dtype=i8-i8-i32-i32]", reason: *barrier}
    xfail:
      - *iree_everywhere
      - &iree_in_spirv
        - test: [conv3d, depthwise_conv2d]
          case: "splat_weights[dtype=i8-i4-i32-i32,value=ones]"
          status: error
          reason: *i4_constant
        - op: avg_pool2d
          dtype: [i8, i16]
          where: "max(pad) > 0 and not input.const"
          status: error
          reason: the default Vulkan target cannot lower the 64-bit division in integer AVG_POOL2D
        - test: [matmul, negate]
          case: ["*constant=none]", "sizes[dtype=i16-i48,size=1x64x32x128]"]
          status: error
          reason: *wide_vulkan
        - test: rescale
          case: "sizes[dtype=i48-i16,shape=16x32]"
          status: error
          reason: *wide_vulkan
        - op: "*fft2d"
          case: ["*values*", "*test_set*", "*sizes*"]
          where: "size > 1"
          status: error
          reason: &fft_index "`index.mul` in the Fourier transforms has no lowering to SPIR-V"
        - test: fft2d
          case: ["*constant=input_imag]", "*constant=input_real]", a_shifted_impulse,
            the_inverse_is_not_scaled]
          status: error
          reason: *fft_index
        - {test: rfft2d, case: half_of_the_spectrum, status: error, reason: *fft_index}
        - test: [argmax, cast, concat, gather, pad, reverse, scatter, slice, tile, transpose]
          case: ["constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3-f32]",
            "constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2-bf16]",
            "constant[dtype=fp8e5m2-f32]", "constant[dtype=fp8e5m2]",
            "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
            "sizes[dtype=bf16-fp8e5m2,shape=64]", "sizes[dtype=fp8e4m3-bf16,shape=16x32]",
            "sizes[dtype=fp8e5m2-bf16,shape=64]", "values[dtype=fp8e4m3,data=edges,constants=1]",
            "values[dtype=fp8e4m3,data=edges,constants=3]",
            "values[dtype=fp8e5m2,data=edges,constants=1]",
            "values[dtype=fp8e5m2,data=edges,constants=3]"]
          status: error
          reason: fp8 constants and vectors have no lowering to SPIR-V
        - test: matmul
          case: "sizes[dtype=bf16-f32,size=1x16x16x16]"
          status: error
          reason: a bitcast of bf16 vectors has no lowering to SPIR-V
        - test: [fused_elementwise, fused_producers, logical_right_shift_16]
          case: ["*op=clamp]", "*op=logical_right_shift]", broadcast, by_a_constant,
            "identities[dtype=i16,constant=input2,value=highest]",
            "identities[dtype=i16,constant=input2,value=ones]",
            "identities[dtype=i16,constant=input2,value=splat]",
            "integer_pair[dtype=i16,pair=arithmetic_right_shift-logical_right_shift,data=edges]",
            "integer_pair[dtype=i16,pair=arithmetic_right_shift-logical_right_shift,data=random]",
            "integer_pair[dtype=i16,pair=bitwise_not-logical_right_shift,data=edges]",
            "integer_pair[dtype=i16,pair=bitwise_not-logical_right_shift,data=random]",
            "integer_pair[dtype=i16,pair=logical_left_shift-arithmetic_right_shift,data=edges]",
            "integer_pair[dtype=i16,pair=logical_left_shift-arithmetic_right_shift,data=random]",
            "integer_pair[dtype=i16,pair=logical_left_shift-logical_right_shift,*]",
            "integer_pair[dtype=i16,pair=logical_left_shift-reduce_max,data=edges]",
            "integer_pair[dtype=i16,pair=logical_left_shift-reduce_max,data=random]",
            "integer_pair[dtype=i16,pair=logical_right_shift-logical_left_shift,*]",
            "integer_pair[dtype=i8,pair=arithmetic_right_shift-logical_right_shift,data=edges]",
            "integer_pair[dtype=i8,pair=arithmetic_right_shift-logical_right_shift,data=random]",
            "integer_pair[dtype=i8,pair=bitwise_not-logical_right_shift,data=edges]",
            "integer_pair[dtype=i8,pair=bitwise_not-logical_right_shift,data=random]",
            "integer_pair[dtype=i8,pair=logical_left_shift-arithmetic_right_shift,data=edges]",
            "integer_pair[dtype=i8,pair=logical_left_shift-arithmetic_right_shift,data=random]",
            "integer_pair[dtype=i8,pair=logical_left_shift-logical_right_shift,*]",
            "integer_pair[dtype=i8,pair=logical_left_shift-reduce_max,data=edges]",
            "integer_pair[dtype=i8,pair=logical_left_shift-reduce_max,data=random]",
            "integer_pair[dtype=i8,pair=logical_right_shift-logical_left_shift,*]", negative_inputs,
            one_constant, "rescale_table[dtype=i8]", "sizes[dtype=i16,shape=2x3x5x7]",
            "sizes[dtype=i16,shape=5]", "sizes[dtype=i16,shape=65]", values]
          reason: &unwrapped >-
            i8 and i16 are computed in 32 bits, and the bits above them are not cleared
        - test: logical_right_shift
          case: ["broadcast[dtype=i8,shapes=5x1-5x7]", "broadcast[dtype=i8,shapes=5x7-1x7]",
            "by_a_constant[dtype=i8,value=4]", "identities[dtype=i8,constant=input2,value=ones]",
            ignores_the_bits_above_an_i8, "one_constant[dtype=i8,*]", "sizes[dtype=i8,*]",
            "values[dtype=i8,*]"]
          reason: *unwrapped
        - test: [cast, concat, conv2d, conv3d, depthwise_conv2d, fused_elementwise, scatter,
            transpose_conv2d]
          case: ["*constant=bias]", "casts[dtype=i16,by=bf16,*]", "constant[dtype=bf16-fp8e4m3]",
            "constant[dtype=bf16-fp8e5m2]", "constant[dtype=bf16]",
            "every_value[dtype=fp8e4m3-bf16]", "every_value[dtype=fp8e5m2-bf16]",
            "every_value[dtype=i8-bf16]", rounds_once, "sizes[dtype=bf16-fp8e4m3,*]",
            "sizes[dtype=bf16-fp8e5m2,shape=130x259]", "sizes[dtype=fp8e4m3-bf16,shape=2]",
            "sizes[dtype=fp8e5m2-bf16,shape=130x259]", "sizes[dtype=i16-bf16,shape=130x259]",
            "sizes[dtype=i16-bf16,shape=64]", "sizes[dtype=i32-bf16,shape=130x259]",
            "sizes[dtype=i32-bf16,shape=64]", "sizes[dtype=i8-bf16,shape=130x259]",
            "sizes[dtype=i8-bf16,shape=64]", "values[dtype=bf16,data=edges,constants=1]",
            "values[dtype=bf16-fp8e4m3,*]", "values[dtype=bf16-fp8e5m2,*]",
            "values[dtype=fp8e4m3-bf16,*]", "values[dtype=fp8e5m2-bf16,*]",
            "values[dtype=i16-bf16,*]", "values[dtype=i32-bf16,*]", "values[dtype=i8-bf16,*]"]
          reason: &bf16_bits casts and inlined constants of bf16 use the wrong bits of a word
        - test: [depthwise_conv2d, pow]
          case: ["identities[dtype=bf16,constant=input1,value=zeros]",
            "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]"]
          reason: *bf16_bits
        - test: [fused_producers, matmul]
          case: ["*size=32,*", "sizes[dtype=i8-i32,size=1x16x16x16]"]
          reason: vectorised i8 MATMUL extends negative operands with zeros
        - test: rescale
          case: ["zero_points[dtype=i16-i16,unsigned=input,end=0]",
            "zero_points[dtype=i8-i16,*,end=0]", "zero_points[dtype=i8-i32,unsigned=neither,end=0]",
            "zero_points[dtype=i8-i8,unsigned=output,end=0]"]
          status: error
          reason: a vector of rank 2 is left for SPIR-V, which has none
      - &iree_on_drivers
        - test: abs
          case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]",
            "values[dtype=f16,data=magnitudes]", "values[dtype=f16,data=powers]",
            "values[dtype=f16,data=random]", "values[dtype=f16,data=ties]"]
          reason: *half
        - test: [abs, arithmetic_right_shift, blocks, cast, ceil, clamp, cos, equal, erf, exp,
            floor, greater, greater_equal, log, logical_and, logical_left_shift, logical_or,
            logical_right_shift, logical_right_shift_16, logical_xor, mul, negate, reciprocal,
            reduce_sum, rescale, rsqrt, sigmoid, sin, table, tanh, transpose]
          case: [every_pair, "every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i16]",
            "every_value[dtype=bf16-i32]", "every_value[dtype=bf16-i8]", "every_value[dtype=bf16]",
            "every_value[dtype=f32-bf16]", "every_value[dtype=f32-fp8e4m3]",
            "every_value[dtype=f32-fp8e5m2]", "every_value[dtype=f32-i16]",
            "every_value[dtype=f32-i8]", "every_value[dtype=i16-bf16]",
            "every_value[dtype=i16-bool]", "every_value[dtype=i16-f32]",
            "every_value[dtype=i16-i32,*,constant=table]", "every_value[dtype=i16-i32]",
            "every_value[dtype=i16-i8]", "every_value[dtype=i16]", "every_value[dtype=i32-bf16]",
            "every_value[dtype=i32-bool]", "every_value[dtype=i32-i16]",
            "every_value[dtype=i32-i8]", "layouts[dtype=bool,layout=tiles]",
            "layouts[dtype=i8,layout=tiles]", quantised_conv, "test_set[dtype=bf16-f32,*]",
            "zero_points[dtype=i16-i16,*]", "zero_points[dtype=i16-i8,*,end=1]",
            "zero_points[dtype=i16-i8,unsigned=neither,end=0]",
            "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
          reason: &vectors >-
            vectors of narrow elements are read and written as if each element had 32 bits
        - test: [fused_elementwise, sub]
          case: ["float_pair[dtype=f32,pair=add-sub,data=edges]",
            "float_pair[dtype=f32,pair=reciprocal-reciprocal,data=edges]",
            "with_itself[dtype=bf16]", "with_itself[dtype=f32]"]
          reason: >-
            lavapipe simplifies x - x, (x + y) - y and 1 / (1 / x), as IREE's SPIR-V allows it to
        - test: transpose_conv2d
          case: ["extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=-128x127]",
            "extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=127x-128]",
            "layouts[dtype=i8-i8-i32-i32,layout=large]",
            "one_constant[dtype=i8-i8-i32-i32,constant=weight]",
            "splat_weights[dtype=i8-i8-i32-i32,value=zeros]", "values[dtype=i8-i8-i32-i32,*]"]
          reason: &unwritten >-
            strided i8 TRANSPOSE_CONV2D reads parts of an intermediate that nothing wrote
      - *iree_unsanitized
      - {test: blocks, op: conv2d, status: error, reason: *vectors}

  iree_spirv:
    suite: suites/tosa_ops
    backend: iree
    options: {executor: spirv}
    default: false
    include: ["*"]
    exclude: *iree_half
    xfail:
      - *iree_everywhere
      - *iree_in_spirv
      - test: [log, pow]
        case: [every_pair, "every_value[dtype=f32]", "one_constant[dtype=f32,*]",
          "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]"]
        reason: LOG and POW take a subnormal for the smallest normal number
      - test: abs
        case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]", "values[dtype=f16,*]"]
        status: error
        reason: *half
      - test: [add, arithmetic_right_shift, bitwise_and, bitwise_not, bitwise_or, bitwise_xor,
          blocks, cast, ceil, clamp, conv3d, cos, equal, erf, exp, floor, fused_elementwise,
          fused_producers, gather, greater, greater_equal, log, logical_left_shift, logical_not,
          logical_right_shift, logical_right_shift_16, matmul, max_pool2d, maximum, minimum, mul,
          mul_shift, negate, pow, reciprocal, reduce_max, reduce_min, reduce_product, reduce_sum,
          rescale, resize, rsqrt, scatter, sigmoid, sin, sub, table, tanh, tile, variable_read]
        case: ["*constant=none,*", "*dtype=bool,*", "*limits=-9x-2]", "*limits=0x6]",
          "*op=arithmetic_right_shift]", "*op=logical_right_shift]", "*op=mul]",
          "*rounding=DOUBLE_ROUND,*", "*rounding=SINGLE_ROUND,*", "*shape=1]", "*shape=3]",
          "*shape=5]", "*value=4]", "*value=splat]", along_the_depth, any_bit_is_true,
          "axes[dtype=i8,along=35x17-1]", bf16_adds_up_in_f32, "casts[dtype=i16,*]",
          "casts[dtype=i8,*]", "compare_and_select[dtype=i32,test=equal,negated=false,data=edges]",
          "constant[dtype=bf16-fp8e4m3]", "constant[dtype=bf16-fp8e5m2]", "constant[dtype=bool]",
          "constant[dtype=f32-fp8e4m3]", "constant[dtype=f32-fp8e5m2]", "constant[dtype=i16-bool]",
          "constant[dtype=i32-bool]", "constant[dtype=i8-bool]",
          "constant_splat[dtype=bool,data=splat]", every_value, "every_value[dtype=i8]",
          "extreme_zero_points[dtype=i8-i32,zero_points=-128x127]",
          "extreme_zero_points[dtype=i8-i32,zero_points=127x-128]",
          "float_pair[dtype=f32,pair=sub-greater,*]", i48_holds_the_sum,
          "identities[dtype=bf16,*,value=ones]", "identities[dtype=i16,constant=input1,value=ones]",
          "identities[dtype=i16,constant=input2,value=highest]",
          "identities[dtype=i16,constant=input2,value=ones]",
          "identities[dtype=i16-i32,constant=input1,value=ones]",
          "identities[dtype=i16-i32,constant=input2,value=lowest]",
          "identities[dtype=i16-i32,constant=input2,value=ones]",
          "identities[dtype=i8,*,value=ones]", "identities[dtype=i8,constant=input2,value=ones]",
          "identities[dtype=i8-i32,*,value=ones]", ignores_the_bits_above_an_i8, integer_pair,
          "layouts[dtype=bool,layout=one_element]",
          "layouts[dtype=i16-i8-i48-i48,layout=only_padding]",
          "layouts[dtype=i8,layout=beyond_16_bits]", "layouts[dtype=i8,layout=one_channel]",
          "layouts[dtype=i8-i32,mode=BILINEAR,layout=one_pixel]",
          "layouts[dtype=i8-i32,mode=BILINEAR,layout=shrink]", "layouts[dtype=i8-i8,*]",
          "layouts[dtype=i8-i8-i32-i32,layout=dilated]",
          "layouts[dtype=i8-i8-i32-i32,layout=only_padding]",
          "limits[dtype=bf16,limits=-65280x65280]", "limits[dtype=bf16,limits=-inf-0]",
          "limits[dtype=bf16,limits=0-inf]", "limits[dtype=bf16,limits=5x5]",
          "limits[dtype=i16,limits=-200x32767]", "limits[dtype=i16,limits=128x256]",
          "limits[dtype=i8,limits=-128x0]", long, "nan_ignored_limits[dtype=bf16,limits=-inf-inf]",
          narrow_types_wrap, "narrowed_then_used[dtype=i16,op=clamp]",
          "narrowed_then_used[dtype=i16,op=reduce_min]", "narrowed_then_used[dtype=i8,op=clamp]",
          "narrowed_then_used[dtype=i8,op=reduce_min]", narrowing_drops_high_bits, negative_offsets,
          "one_constant[dtype=i8,constant=indices]", "one_constant[dtype=i8,constant=values_in]",
          "one_constant[dtype=i8-i32,*]", outer_product, pad_max_pool, quantised_add,
          read_change_write, rounds_half_up_and_saturates, "simple_exponents[dtype=bf16,*]", sizes,
          "sizes[dtype=bf16,shape=65]", "sizes[dtype=i8,shape=scalar]", "sizes[dtype=i8-i8,*]",
          "splat_weights[dtype=i8-i32,value=zeros]", ties_go_to_even, true_is_one, truth_table,
          "two_clamps[dtype=i8,limits=-5x9x-2x20,nan_modes=PROPAGATE-PROPAGATE]",
          "two_clamps[dtype=i8,limits=-9x-5x2x7,nan_modes=PROPAGATE-PROPAGATE]",
          "two_clamps[dtype=i8,limits=3x9x-7x1,nan_modes=PROPAGATE-PROPAGATE]", two_elements,
          two_rescales, values, "values[dtype=bf16,*]", "values[dtype=bf16-f32,*]",
          "values[dtype=bool,data=random]", "values[dtype=i8-i32,*]", widens,
          "windows[dtype=i8,layout=same]", "with_itself[dtype=f32]", zeros_and_nans]
        where: &partial_word >-
          tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list | length
        status: error
        reason: &odd >-
          shaders use whole words, and so pass the end of a binding whose size is no multiple of 4
      - test: [add, argmax, arithmetic_right_shift, avg_pool2d, bitwise_and, bitwise_not,
          bitwise_or, bitwise_xor, cast, clamp, concat, conv2d, conv3d, depthwise_conv2d, equal,
          gather, greater, greater_equal, logical_and, logical_left_shift, logical_not, logical_or,
          logical_right_shift, logical_right_shift_16, logical_xor, matmul, max_pool2d, maximum,
          minimum, mul, pow, reduce_all, reduce_any, reduce_max, reduce_min, reduce_product,
          rescale, reverse, select, sub, table, transpose, transpose_conv2d]
        case: ["*along=7-0]", "*constant=input1]", "*constant=input2]", "*constant=input3,*",
          "*constants=0]", "*dtype=bf16-bf16-bf16-f32,*", "*dtype=bf16-bf16-bf16-f32]",
          "*dtype=i8-i8-i32-i32,*", "*dtype=i8-i8-i32-i32]", "*layout=global]", "*layout=last]",
          "*layout=many]", "*layout=ragged_tiles]", "*shape=130x259]", "*shape=1]", "*shape=2]",
          "*shape=2x3x5x7]", "*shape=5]", "*shape=65]", "axes[dtype=bool,along=35x17-1]", broadcast,
          broadcasts, "constant[dtype=bool]", "long[dtype=bool,along=257x9-0]",
          "long[dtype=bool,along=9x64-1]", "one_constant[dtype=i8,*]", rows, sizes,
          "values[dtype=bf16,data=edges,constants=1]", "values[dtype=bf16-f32,*]",
          "values[dtype=bool,*]", "values[dtype=i16,data=edges,constants=1]",
          "values[dtype=i8,data=edges,constants=1]", "windows[dtype=i16-i32,layout=unchanged]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: [cast, equal, fused_producers, greater, greater_equal, rescale, select, table]
        dtype: [f32, i32]
        case: ["*constant=none]", "*dtype=i8,*", identities, values]
        where: *partial_word
        status: error
        reason: *odd
      - test: [clamp, equal, greater, greater_equal, max_pool2d, maximum, pad, pow, reduce_all,
          reduce_any, rescale, reverse, transpose]
        case: ["*constant=none]", identities, "identities[dtype=bf16,*]",
          "nan_ignored[dtype=bf16,*]", values]
        where: *partial_word
        status: error
        reason: *odd
      - test: [conv2d, fused_layout, logical_not, reduce_all, reduce_any]
        case: ["*dtype=i8,*", "*dtype=i8-i4-i32-i32,*", constant, constant_splat]
        where: *partial_word
        status: error
        reason: *odd
      - test: [arithmetic_right_shift, equal, greater, greater_equal, logical_and, logical_or,
          logical_xor, scatter, select, tile]
        case: ["*constant=none]", "*dtype=bf16]", "constant_splat[dtype=bool,data=splat]",
          "constant_splat[dtype=fp8e4m3,data=lowest]", "constant_splat[dtype=fp8e5m2,data=highest]",
          "layouts[dtype=i8,*]", "layouts[dtype=i8,layout=one_element]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: [abs, bitwise_and, logical_and, minimum]
        case: ["*value=zeros]", "identities[dtype=bf16,*,value=zeros]",
          "identities[dtype=i8,constant=input2,value=lowest]", "nan_ignored[dtype=bf16,*]",
          "sizes[dtype=bf16,shape=65]", "values[dtype=bf16,*]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: [scatter, select]
        case: ["*constant=input2,*", "constant[dtype=i8]", constant_splat]
        where: *partial_word
        status: error
        reason: *odd
      - test: [add, logical_and, logical_or, logical_right_shift, logical_right_shift_16,
          logical_xor, sub]
        case: ["identities[dtype=bf16,constant=input2,value=highest]",
          "identities[dtype=i16,constant=input1,value=ones]",
          "identities[dtype=i16,constant=input1,value=zeros]",
          "identities[dtype=i8,constant=input1,value=ones]",
          "identities[dtype=i8,constant=input1,value=zeros]", values, "with_itself[dtype=bf16]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: [arithmetic_right_shift, logical_left_shift, sub]
        case: ["*constant=input1,*", "identities[dtype=bf16,constant=input1,value=zeros]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: mul
        case: ["*value=minus_ones]", with_itself]
        where: *partial_word
        status: error
        reason: *odd
      - test: [equal, greater, greater_equal, logical_or, logical_xor]
        case: ["*value=ones]", constant]
        where: *partial_word
        status: error
        reason: *odd
      - test: [bitwise_or, bitwise_xor]
        case: ["identities[dtype=i8,constant=input2,value=lowest]",
          "identities[dtype=i8,constant=input2,value=minus_ones]"]
        where: *partial_word
        status: error
        reason: *odd
      - test: conv2d
        case: "strided_and_dilated[dtype=i8-i4-i32-i32]"
        status: error
        reason: *odd
      - test: [abs, arithmetic_right_shift, bitwise_and, bitwise_not, bitwise_or, bitwise_xor,
          blocks, cast, ceil, clamp, cos, equal, erf, exp, floor, greater, greater_equal, log,
          logical_and, logical_left_shift, logical_or, logical_right_shift, logical_right_shift_16,
          logical_xor, mul, negate, reciprocal, reduce_sum, rescale, rsqrt, sigmoid, sin, table,
          tanh, transpose]
        case: [every_pair, "every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i16]",
          "every_value[dtype=bf16-i32]", "every_value[dtype=bf16-i8]", "every_value[dtype=bf16]",
          "every_value[dtype=f32-bf16]", "every_value[dtype=f32-fp8e4m3]",
          "every_value[dtype=f32-fp8e5m2]", "every_value[dtype=f32-i16]",
          "every_value[dtype=f32-i8]", "every_value[dtype=i16-bf16]", "every_value[dtype=i16-bool]",
          "every_value[dtype=i16-f32]", "every_value[dtype=i16-i32,*,constant=table]",
          "every_value[dtype=i16-i32]", "every_value[dtype=i16-i8]", "every_value[dtype=i16]",
          "every_value[dtype=i32-bf16]", "every_value[dtype=i32-bool]",
          "every_value[dtype=i32-i16]", "every_value[dtype=i32-i8]",
          "layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]", quantised_conv,
          "test_set[dtype=bf16-f32,*]", "zero_points[dtype=i16-i16,*,end=1]",
          "zero_points[dtype=i16-i16,unsigned=output,end=0]", "zero_points[dtype=i16-i8,*,end=1]",
          "zero_points[dtype=i16-i8,unsigned=neither,end=0]",
          "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
        status: error
        reason: *vectors
      - {test: fused_producers, op: table, dtype: i8, status: error, reason: *unwrapped}
      - test: [argmax, blocks, fused_elementwise, fused_layout, reduce_all, reduce_any, reduce_max,
          reduce_min, reduce_product]
        case: ["*along=2x3x1x2x3x2-4]", "*op=argmax]", "argmax_gather[dtype=i8]",
          "axes[dtype=bf16,along=32x16-0]", "axes[dtype=bool,along=2x3x4x5-3]",
          "axes[dtype=bool,along=32x16-0]", "axes[dtype=bool,along=3x4x7-0]",
          "axes[dtype=fp8e4m3,along=32x16-0]", "axes[dtype=fp8e5m2,along=35x17-1]",
          "axes[dtype=i8,along=3x4x7-0]", "constant_splat[dtype=fp8e4m3,data=minus_ones]",
          "constant_splat[dtype=fp8e5m2,data=lowest]", "long[dtype=bool,along=16x1030-1]",
          "long[dtype=fp8e5m2,along=9x64-1]", long_and_equal, long_inner_axis,
          "nan_ignored[dtype=bf16,*]", "nan_ignored[dtype=fp8e4m3,*]",
          "nan_ignored[dtype=fp8e5m2,*]", only_nans_give_nan, "pair[dtype=i8,pair=pad-reduce_min]",
          "pair[dtype=i8,pair=transpose-reduce_max]", "softmax[dtype=bf16,shape=17x24]",
          "softmax[dtype=bf16,shape=3x10]"]
        status: error
        reason: &race_word a word is read while other invocations update its other bytes
      - test: argmax
        case: ["*along=16x1030-1]", "*along=2x3x4x5-3]", "*along=3x4x7-0]", "*data=windows]",
          "axes[dtype=i8,along=35x17-1]", "long[dtype=i16,along=257x9-0]",
          "long[dtype=i8,along=9x64-1]", "values[dtype=bf16,*]", "values[dtype=fp8e4m3,*]",
          "values[dtype=fp8e5m2,*]", "values[dtype=i16,*]", "values[dtype=i8,*]"]
        status: error
        reason: *race_word
      - {test: [reduce_max, reduce_min], case: nan_ignored, status: error, reason: *race_word}
      - test: max_pool2d
        case: ["*layout=gaps]", "*layout=large]", "*layout=one_pixel]",
          "padded_nan_ignored[dtype=bf16,data=specials]", "windows[dtype=i8,layout=halving]",
          "windows[dtype=i8,layout=lopsided]"]
        status: error
        reason: *race_word
      - test: [fused_producers, matmul]
        case: ["convolution_activation[dtype=f32,op=transpose_conv2d,then=add]",
          "convolution_activation[dtype=f32,op=transpose_conv2d,then=clamp]",
          "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=1,rounding=DOUBLE_ROUND]",
          "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=1,rounding=SINGLE_ROUND]",
          "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=6,rounding=DOUBLE_ROUND]",
          "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=6,rounding=SINGLE_ROUND]",
          "extreme_zero_points[dtype=i8-i32,zero_points=0x0]", "one_constant[dtype=bf16-f32,*]",
          "one_constant[dtype=f32-f32,constant=B]", "one_constant[dtype=i16-i48,constant=B]",
          pad_avg_pool, "pad_max_pool[dtype=f32,value=-128]", "pad_max_pool[dtype=f32,value=0]",
          special_values, "splat_weights[dtype=bf16-f32,value=zeros]",
          "splat_weights[dtype=f32-f32,value=ones]", "splat_weights[dtype=i16-i48,value=ones]",
          test_set, "values[dtype=bf16-f32,data=edges]", "values[dtype=bf16-f32,data=random]",
          "values[dtype=f32-f32,data=edges]", "values[dtype=f32-f32,data=random]",
          "values[dtype=i16-i48,*]"]
        status: error
        reason: &race_write several invocations write the same element, with nothing to order them
      - test: [depthwise_conv2d, resize]
        case: ["extreme_zero_points[dtype=i8-i4-i32-i32,*]",
          "layouts[dtype=f32-f32,*,layout=one_pixel]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
          "values[dtype=i8-i4-i32-i32,*]"]
        status: error
        reason: *race_write
      - test: conv3d
        case: ["layouts[dtype=f32-f32-f32-f32,layout=dilated]",
          "strided_and_dilated[dtype=i8-i4-i32-i32]"]
        status: error
        reason: *race_write
      - test: conv2d
        case: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
        status: error
        reason: *barrier
      - {test: transpose_conv2d, case: "deep[dtype=i8-i8-i32-i32]", status: error, reason: *barrier}
      - test: transpose_conv2d
        case: "layouts[dtype=i8-i8-i32-i32,layout=large]"
        status: error
        reason: *unwritten
      - test: [cos, exp, fused_elementwise, sigmoid, sin]
        case: ["every_value[dtype=f32]", "float_pair[dtype=f32,pair=exp-log,data=edges]",
          "float_pair[dtype=f32,pair=log-exp,data=edges]",
          "float_pair[dtype=f32,pair=sigmoid-mul,data=edges]",
          "float_pair[dtype=f32,pair=sub-exp,data=edges]", known_angles,
          "values[dtype=f32,data=edges]"]
        status: error
        reason: &to_integer polynomial approximations convert NaN or a huge float to an integer
      - test: [cos, sin]
        case: ["values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
        status: error
        reason: *to_integer

  iree_vulkan:
    suite: suites/tosa_ops
    backend: iree
    options: {device: vulkan}
    default: false
    include: ["*"]
    # The driver decides these too. iree_spirv shows the fault, and iree_wgsl checks the values.
    exclude:
      - *iree_undefined
      - dtype: [bool, i8, i16, "*f16", "fp8*"]
        where: >-
          op not in ['identity', 'reshape'] and tensors | rejectattr('const') | list | length > 1
          and tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list |
          length
        reason: *odd
      - test: [concat, conv2d, depthwise_conv2d, equal, greater, greater_equal, logical_and,
          logical_or, logical_xor, reduce_all, reduce_any, select]
        case: [constant, "constant_splat[dtype=bool,data=splat]",
          "extreme_zero_points[dtype=i8-i4-i32-i32,*]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
          "values[dtype=bool,*,constant=all]", "values[dtype=bool,data=edges,constants=3]",
          "values[dtype=i8-i4-i32-i32,*]"]
        reason: *odd
      - {test: [logical_not, reduce_all, reduce_any], case: "constant*", reason: *odd}
      - test: [cast, scatter]
        case: ["constant[dtype=f32-fp8*]", "constant[dtype=i16-bool]",
          "constant[dtype=i32-bool]", "constant[dtype=i8-bool]", "constant[dtype=i8]"]
        reason: *odd
      - {test: [reverse, tile, transpose], case: "constant[dtype=bool]", reason: *odd}
      - test: tile
        case: ["constant_splat[dtype=bool,data=splat]", "constant_splat[dtype=fp8e4m3,data=lowest]",
          "constant_splat[dtype=fp8e5m2,data=highest]"]
        reason: *odd
    xfail:
      - *iree_everywhere
      - *iree_in_spirv
      - *iree_on_drivers
      - *iree_unsanitized

  # For AMD's chips nothing runs, and only the assembly is checked.
  iree_gfx90a: &iree_amdgpu
    suite: suites/tosa_ops/mul_shift.yaml
    backend: iree
    options: {device: gfx90a}
    default: false
    markers: smoke  # the case with checks
    include: ["*"]

  iree_gfx942: {<<: *iree_amdgpu, options: {device: gfx942}}

  iree_gfx1100: {<<: *iree_amdgpu, options: {device: gfx1100}}
