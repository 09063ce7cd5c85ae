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
        - test: max_pool2d
          case: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]",
            "constant_splat[dtype=fp8e4m3,data=minus_ones]",
            "constant_splat[dtype=fp8e5m2,data=lowest]", "nan_ignored[dtype=fp8e4m3,*]",
            "nan_ignored[dtype=fp8e5m2,*]", "values[dtype=fp8e4m3,*]", "values[dtype=fp8e5m2,*]",
            "windows[dtype=fp8e4m3,*]", "windows[dtype=fp8e5m2,layout=gaps]",
            "windows[dtype=fp8e5m2,layout=large]", "windows[dtype=fp8e5m2,layout=one_pixel]"]
          status: unsupported
          reason: &fp8_pool MAX_POOL2D has no lowering for fp8
        - test: [blocks, cond_if]
          op: [equal, maximum, while_loop]
          status: error
          reason: a condition of rank above 0 is read with no indices
        - test: const_shape
          case: holds_its_values
          status: error
          reason: a function cannot return a shape
        - test: conv2d
          dtype: i16
          status: error
          reason: &i48_lowering >-
            the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation
        - test: [resize, transpose_conv2d]
          case: ["layouts[dtype=i16-i48,mode=BILINEAR,layout=one_pixel]",
            "layouts[dtype=i16-i8-i48-i48,*]", "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
            "splat_weights[dtype=i16-i8-i48-i48,value=zeros]",
            "uneven_strides[dtype=i16-i8-i48-i48]", "values[dtype=i16-i8-i48-i48,*]"]
          status: error
          reason: *i48_lowering
        - test: depthwise_conv2d
          case: ["layouts[dtype=i16-i8-i48-i48,layout=dilated]",
            "layouts[dtype=i16-i8-i48-i48,layout=large]",
            "layouts[dtype=i16-i8-i48-i48,layout=pointwise]"]
          status: error
          reason: *i48_lowering
        - test: transpose_conv2d
          dtype: i4
          status: error
          reason: the lowering pads or reshapes i4 with operators that fail TOSA's validation
        - test: const
          dtype: i4
          status: error
          reason: &i4_odd an odd number of i4 elements has no size in bytes
        - test: identity
          case: ["constant[dtype=i4]", "constant_splat[dtype=i4,data=lowest]"]
          status: error
          reason: *i4_odd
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
        - test: blocks
          op: reduce_max
          dtype: f32
          reason: >-
            x * RECIPROCAL(y) becomes a division, so MUL is wrong on the operands that it was
            given
        - test: [fused_producers, rescale]
          dtype: i48
          case: ["*constant=all]", convolution_rescale]
          reason: negative i48 constants are widened to i64 with zeros
        - test: transpose_conv2d
          case: "*inputs=specials]"
          reason: >-
            strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the
            window
      - &iree_unsanitized
        - op: [avg_pool2d, "*conv*", matmul]
          dtype: [i48, f16, bf16, f32, "fp8*"]
          case: "*constant=none*"
          status: unsupported
          reason: &dynamic_zp these operators are lowered only with constant zero points
        - {test: avg_pool2d, case: "*constant=none]", status: unsupported, reason: *dynamic_zp}
        - case: nested
          status: unsupported
          reason: control flow inside control flow is not lowered
        - test: [argmax, cast]
          case: ["*dtype=fp8e4m3-f32]", "constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3]",
            "values[dtype=fp8e4m3,data=magnitudes]", "values[dtype=fp8e4m3,data=specials]",
            "values[dtype=fp8e4m3-f32,data=edges]", "values[dtype=fp8e4m3-f32,data=ties]"]
          reason: &fp8_nan the fp8e4m3 NaN is read as 480
        - {test: argmax, dtype: fp8e4m3, case: "*data=windows]", reason: *fp8_nan}
        - test: fused_elementwise
          case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
            "integer_pair[dtype=i8,pair=negate-negate,*]"]
          reason: NEGATE of NEGATE is folded away, although the first saturates
        - test: [reduce_product, resize]
          case: ["magnitudes[dtype=f16-f16,size=tiny]", "magnitudes[dtype=f32-f32,size=tiny]",
            "two_elements[dtype=f16,*]"]
          reason: subnormal partial results become zero, which takes the result outside its bound
        - test: variable_write
          case: "in_a_branch[dtype=f32,taken=true]"
          reason: a write to a variable inside a branch is lost
        - test: transpose_conv2d
          case: "*constant=none]"
          status: error
          reason: with zero points that are not constants, iree-compile fails with no diagnostic
      - test: max_pool2d
        case: ["padded_nan_ignored[dtype=fp8e4m3,data=specials]",
          "padded_nan_ignored[dtype=fp8e5m2,data=specials]"]
        status: unsupported
        reason: *fp8_pool
      - case: ["*dtype=f16-fp8e4m3]", "*dtype=f16-fp8e5m2]", "*dtype=fp8e4m3-f16]",
          "*dtype=fp8e4m3-fp8e4m3-f16-f16,*", "*dtype=fp8e4m3-fp8e4m3-f16-f16]",
          "*dtype=fp8e5m2-f16]", "*dtype=fp8e5m2-fp8e5m2-f16-f16,*",
          "*dtype=fp8e5m2-fp8e5m2-f16-f16]", "casts[dtype=f16,by=fp8e5m2,*]",
          "constant_splat[dtype=fp8e5m2-f16,data=lowest]", "sizes[dtype=f16-fp8e4m3,*]",
          "sizes[dtype=f16-fp8e5m2,*]", "sizes[dtype=fp8e4m3-f16,*]", "sizes[dtype=fp8e5m2-f16,*]",
          "test_set[dtype=fp8e5m2-f16,*]", "values[dtype=f16-fp8e4m3,*]",
          "values[dtype=f16-fp8e5m2,*]", "values[dtype=fp8e4m3-f16,*]",
          "values[dtype=fp8e5m2-f16,*]", "windows[dtype=fp8e5m2-f16,layout=gaps]",
          "windows[dtype=fp8e5m2-f16,layout=large]", "windows[dtype=fp8e5m2-f16,layout=one_pixel]"]
        status: error
        reason: &fp8_f16 llvm-cpu cannot convert between fp8 and f16
      - {test: matmul, dtype: [fp8e4m3, fp8e5m2], status: error, reason: *fp8_f16}
      - {test: avg_pool2d, dtype: fp8e4m3, status: error, reason: *fp8_f16}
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
    # What undefined behaviour decides cannot be an xfail. ABS runs, and shows this fault.
    exclude: &iree_half
      - dtype: f16
        where: "op not in ['abs', 'const', 'identity', 'reshape']"
        reason: &half without f16 on the target, f16 buffers are read and written as f32
      - {op: avg_pool2d, where: "acc_type == 'FP16'", reason: *half}
    xfail:
      - *iree_everywhere
      - &iree_in_spirv
        - test: [conv3d, depthwise_conv2d]
          case: "splat_weights[dtype=i8-i4-i32-i32,value=ones]"
          status: error
          reason: *i4_constant
        - test: cast
          case: ["constant[dtype=bf16-fp8e4m3]", "constant[dtype=bf16-fp8e5m2]"]
          reason: *fp8_subnormal
        - test: avg_pool2d
          case: ["*constant=input_zp]", "every_divisor[dtype=i16-i32,*]",
            "every_divisor[dtype=i8-i32,*]", ties_round_away_from_zero, "values[dtype=i16-i32,*]",
            "values[dtype=i8-i32,*]", "windows[dtype=i16-i32,layout=large]",
            "windows[dtype=i16-i32,layout=one_pixel]", "windows[dtype=i8-i32,layout=lopsided]",
            "windows[dtype=i8-i32,layout=same]"]
          status: error
          reason: the default Vulkan target cannot lower the 64-bit division in integer AVG_POOL2D
        - test: fused_producers
          dtype: i48
          status: error
          reason: &wide_vulkan the emulation of 64-bit integers on Vulkan does not compile here
        - test: [matmul, negate]
          case: ["*constant=none]", "sizes[dtype=i16-i48,size=1x64x32x128]"]
          status: error
          reason: *wide_vulkan
        - test: rescale
          case: "sizes[dtype=i48-i16,shape=16x32]"
          status: error
          reason: *wide_vulkan
        - test: [fft2d, rfft2d]
          case: ["*constant=input_imag]", "*local_bound=false,*", "*local_bound=true,*",
            "*shape=1x16x4]", "*shape=1x2x128]", "*shape=1x32x32]", "*shape=2x1x8]",
            "*shape=2x8x1]", "*shape=3x2x2]", a_shifted_impulse, half_of_the_spectrum,
            inverse_test_set, test_set, the_inverse_is_not_scaled]
          status: error
          reason: &fft_index "`index.mul` in the Fourier transforms has no lowering to SPIR-V"
        - {test: fft2d, case: "*constant=input_real]", status: error, reason: *fft_index}
        - test: [argmax, cast, gather, scatter]
          dtype: [bf16, i32]
          case: ["*dtype=fp8e4m3]", "*dtype=fp8e5m2]", "*shape=64]"]
          status: error
          reason: &fp8_vulkan fp8 constants and vectors have no lowering to SPIR-V
        - test: [cast, concat, pad, reverse, slice, tile, transpose]
          case: ["constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3-f32]",
            "constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2-bf16]",
            "constant[dtype=fp8e5m2-f32]", "constant[dtype=fp8e5m2]",
            "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
            "sizes[dtype=fp8e4m3-bf16,shape=16x32]", "values[dtype=fp8e4m3,data=edges,constants=1]",
            "values[dtype=fp8e4m3,data=edges,constants=3]",
            "values[dtype=fp8e5m2,data=edges,constants=1]",
            "values[dtype=fp8e5m2,data=edges,constants=3]"]
          status: error
          reason: *fp8_vulkan
        - test: matmul
          case: "sizes[dtype=bf16-f32,size=1x16x16x16]"
          status: error
          reason: a bitcast of bf16 vectors has no lowering to SPIR-V
        - test: [fused_elementwise, logical_right_shift_16]
          case: ["*op=clamp]", "*op=logical_right_shift]", broadcast,
            "identities[dtype=i16,constant=input2,value=highest]",
            "identities[dtype=i16,constant=input2,value=ones]",
            "identities[dtype=i16,constant=input2,value=splat]",
            "integer_pair[dtype=i16,pair=logical_left_shift-logical_right_shift,*]",
            "integer_pair[dtype=i16,pair=logical_right_shift-logical_left_shift,*]",
            "integer_pair[dtype=i8,pair=logical_left_shift-logical_right_shift,*]",
            "integer_pair[dtype=i8,pair=logical_right_shift-logical_left_shift,*]", negative_inputs,
            one_constant, "sizes[dtype=i16,shape=2x3x5x7]", "sizes[dtype=i16,shape=5]",
            "sizes[dtype=i16,shape=65]", values]
          reason: &unwrapped >-
            i8 and i16 are computed in 32 bits, and the bits above them are not cleared
        - test: logical_right_shift
          case: ["broadcast[dtype=i8,shapes=5x1-5x7]", "broadcast[dtype=i8,shapes=5x7-1x7]",
            "identities[dtype=i8,constant=input2,value=ones]", ignores_the_bits_above_an_i8,
            "one_constant[dtype=i8,*]", "sizes[dtype=i8,*]", "values[dtype=i8,*]"]
          reason: *unwrapped
        - test: fused_elementwise
          op: arithmetic_right_shift
          case: ["integer_pair[dtype=i16,*]", "integer_pair[dtype=i8,*]"]
          reason: *unwrapped
        - test: fused_elementwise
          op: [bitwise_not, reduce_max]
          dtype: [i16, i8]
          reason: *unwrapped
        - {test: fused_producers, op: table, dtype: i8, reason: *unwrapped}
        - test: [cast, concat, conv2d, conv3d, depthwise_conv2d, fused_elementwise, scatter,
            transpose_conv2d]
          case: ["*constant=bias]", "casts[dtype=i16,by=bf16,*]", "constant[dtype=bf16]",
            "every_value[dtype=fp8e4m3-bf16]", "every_value[dtype=fp8e5m2-bf16]",
            "every_value[dtype=i8-bf16]", rounds_once, "sizes[dtype=bf16-fp8e4m3,*]",
            "sizes[dtype=fp8e4m3-bf16,shape=2]", "values[dtype=bf16,data=edges,constants=1]",
            "values[dtype=bf16-fp8e4m3,*]", "values[dtype=bf16-fp8e5m2,*]",
            "values[dtype=fp8e4m3-bf16,*]", "values[dtype=fp8e5m2-bf16,*]",
            "values[dtype=i16-bf16,*]", "values[dtype=i32-bf16,*]", "values[dtype=i8-bf16,*]"]
          reason: &bf16_bits casts and inlined constants of bf16 use the wrong bits of a word
        - {test: cast, dtype: bf16, case: ["*shape=130x259]", "*shape=64]"], reason: *bf16_bits}
        - test: [depthwise_conv2d, pow]
          case: ["identities[dtype=bf16,constant=input1,value=zeros]",
            "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]"]
          reason: *bf16_bits
        - test: [fused_producers, matmul]
          case: ["*size=32,*", "sizes[dtype=i8-i32,size=1x16x16x16]"]
          reason: vectorised i8 MATMUL gives wrong sums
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
            floor, greater_equal, log, logical_and, logical_left_shift, logical_or,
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
          case: ["float_pair[dtype=f32,pair=add-sub,*]",
            "float_pair[dtype=f32,pair=reciprocal-reciprocal,data=edges]",
            "with_itself[dtype=bf16]", "with_itself[dtype=f32]"]
          reason: >-
            lavapipe simplifies x - x, (x + y) - y and 1 / (1 / x), as IREE's SPIR-V allows it to
        - test: conv2d
          case: "layouts[dtype=i8-i8-i32-i32,layout=only_padding]"
          reason: &barrier >-
            workgroup memory is read with no barrier after the writes of other invocations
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
    # BITWISE_NOT runs, and shows the second fault. iree_wgsl pads bindings, and runs them all.
    exclude: &iree_out_of_bounds
      - *iree_half
      - dtype: [bool, i8, i16, bf16, "fp8*"]
        where: >-
          op not in ['bitwise_not', 'identity', 'reshape'] and tensors | rejectattr('const') |
          list | length > 1 and tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby',
          4) | list | length
        reason: &odd >-
          shaders use whole words, and so pass the end of a binding whose size is no multiple of 4
    xfail:
      - *iree_everywhere
      - *iree_in_spirv
      - test: [log, pow]
        case: ["every_value[dtype=f32]", "one_constant[dtype=f32,*]",
          "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]"]
        reason: LOG and POW take a subnormal for the smallest normal number
      - test: abs
        case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]", "values[dtype=f16,*]"]
        status: error
        reason: *half
      - test: [concat, conv2d, logical_not, reduce_all, reduce_any, select]
        case: [constant, constant_splat, "strided_and_dilated[dtype=i8-i4-i32-i32]",
          "values[dtype=bool,*,constant=all]", "values[dtype=bool,data=edges,constants=3]"]
        status: error
        reason: *odd
      - test: [bitwise_not, cast, reverse, tile, transpose]
        case: ["constant[dtype=bf16-fp8e4m3]", "constant[dtype=bool]",
          "constant[dtype=f32-fp8e4m3]", "constant[dtype=i16-bool]", "constant[dtype=i32-bool]",
          "constant[dtype=i8-bool]", "every_value[dtype=i8]", "sizes[dtype=i16,shape=1]",
          "sizes[dtype=i16,shape=5]", "sizes[dtype=i16,shape=65]", "sizes[dtype=i8,shape=130x259]",
          "sizes[dtype=i8,shape=3]", "sizes[dtype=i8,shape=scalar]", "values[dtype=i16,*]",
          "values[dtype=i8,*]"]
        status: error
        reason: *odd
      - test: [equal, greater, greater_equal, logical_and, logical_or, logical_xor]
        case: [constant, "constant_splat[dtype=bool,data=splat]"]
        status: error
        reason: *odd
      - test: scatter
        case: ["constant[dtype=i8]", "constant_splat[dtype=fp8e4m3,data=lowest]",
          "constant_splat[dtype=fp8e5m2,data=highest]", "constant_splat[dtype=i8,data=zeros]"]
        status: error
        reason: *odd
      - test: tile
        case: ["constant_splat[dtype=bool,data=splat]", "constant_splat[dtype=fp8e4m3,data=lowest]",
          "constant_splat[dtype=fp8e5m2,data=highest]"]
        status: error
        reason: *odd
      - test: [arithmetic_right_shift, bitwise_and, bitwise_or, bitwise_xor, cast, equal, greater,
          greater_equal, logical_and, logical_left_shift, logical_or, logical_right_shift,
          logical_right_shift_16, logical_xor, mul]
        dtype: [bool, i16, i8]
        case: [every_pair, every_value]
        status: error
        reason: *vectors
      - test: [abs, bitwise_not, blocks, cast, ceil, clamp, cos, erf, exp, floor, log, negate,
          reciprocal, reduce_sum, rescale, rsqrt, sigmoid, sin, table, tanh, transpose]
        case: ["every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i32]",
          "every_value[dtype=bf16]", "every_value[dtype=f32-bf16]",
          "every_value[dtype=f32-fp8e4m3]", "every_value[dtype=f32-fp8e5m2]",
          "every_value[dtype=i16-i32,*,constant=table]", "every_value[dtype=i16]",
          "every_value[dtype=i32-bf16]", "every_value[dtype=i32-bool]",
          "layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]", quantised_conv,
          "test_set[dtype=bf16-f32,*]", "zero_points[dtype=i16-i16,*,end=1]",
          "zero_points[dtype=i16-i16,unsigned=output,end=0]", "zero_points[dtype=i16-i8,*,end=1]",
          "zero_points[dtype=i16-i8,unsigned=neither,end=0]",
          "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
        status: error
        reason: *vectors
      - test: avg_pool2d
        case: ["constant[dtype=i16-i32]", "constant[dtype=i8-i32]",
          "constant_splat[dtype=i16-i32,data=ones]", "constant_splat[dtype=i8-i32,data=zeros]"]
        status: error
        reason: *vectors
      - test: [argmax, reduce_all, reduce_any, reduce_max, reduce_min, reduce_product]
        case: ["*along=2x3x1x2x3x2-4]", "*dtype=fp8e4m3,*", "*dtype=fp8e5m2,*",
          "axes[dtype=bf16,along=2x3x4x5-3]", "axes[dtype=bf16,along=32x16-0]",
          "long[dtype=bf16,along=16x1030-1]", "long[dtype=i8,along=9x64-1]", only_nans_give_nan]
        status: error
        reason: &race_word a word is read while other invocations update its other bytes
      - dtype: [bool, i8]
        case: ["*along=16x1030-1]", "*along=3x4x7-0]", axes]
        status: error
        reason: *race_word
      - test: [argmax, max_pool2d]
        case: ["*along=3x4x7-0]", "*layout=gaps]", "*layout=large]", "windows[dtype=i8,*]"]
        status: error
        reason: *race_word
      - test: [reduce_max, reduce_min]
        case: "nan_ignored[dtype=f32,*]"
        status: error
        reason: *race_word
      - test: fused_layout
        op: [reduce_max, reduce_min]
        dtype: i8
        status: error
        reason: *race_word
      - test: matmul
        case: ["*constant=B]", "one_constant[dtype=bf16-f32,constant=A]", special_values,
          splat_weights, test_set, values]
        status: error
        reason: &race_write several invocations write the same element, with nothing to order them
      - test: [depthwise_conv2d, resize]
        case: ["extreme_zero_points[dtype=i8-i4-i32-i32,*]",
          "layouts[dtype=f32-f32,*,layout=one_pixel]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
          "values[dtype=i8-i4-i32-i32,*]"]
        status: error
        reason: *race_write
      - test: fused_producers
        op: [avg_pool2d, max_pool2d, transpose_conv2d]
        dtype: [f32, i32]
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
      - test: transpose_conv2d
        case: "layouts[dtype=i8-i8-i32-i32,layout=large]"
        status: error
        reason: *unwritten
      - op: [exp, sigmoid]
        dtype: f32
        case: "*data=edges]"
        status: error
        reason: &to_integer polynomial approximations convert NaN or a huge float to an integer
      - test: [cos, exp, sigmoid, sin]
        case: ["every_value[dtype=f32]", known_angles, "values[dtype=f32,data=edges]"]
        status: error
        reason: *to_integer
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
    exclude:
      - *iree_out_of_bounds
      - test: [concat, conv2d, depthwise_conv2d, equal, greater, greater_equal, logical_and,
          logical_xor, reduce_all, reduce_any, select]
        case: [constant, "constant_splat[dtype=bool,data=splat]",
          "extreme_zero_points[dtype=i8-i4-i32-i32,*]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
          "values[dtype=bool,*,constant=all]", "values[dtype=bool,data=edges,constants=3]",
          "values[dtype=i8-i4-i32-i32,*]"]
        reason: *odd
      - {test: [logical_not, reduce_all, reduce_any], case: constant_splat, reason: *odd}
      - test: [cast, scatter]
        case: ["constant[dtype=i16-bool]", "constant[dtype=i32-bool]", "constant[dtype=i8-bool]",
          "constant[dtype=i8]"]
        reason: *odd
      - test: [bitwise_not, reverse, tile, transpose]
        case: ["constant[dtype=bool]", "sizes[dtype=i16,shape=5]", "sizes[dtype=i16,shape=65]",
          "sizes[dtype=i8,shape=130x259]", "sizes[dtype=i8,shape=3]"]
        reason: *odd
      - test: tile
        case: ["constant_splat[dtype=bool,data=splat]", "constant_splat[dtype=fp8e4m3,data=lowest]",
          "constant_splat[dtype=fp8e5m2,data=highest]"]
        reason: *odd
    xfail:
      - *iree_everywhere
      - *iree_in_spirv
      - *iree_on_drivers
      - *iree_unsanitized
      - {test: abs, case: "values[dtype=f16,data=edges]", reason: *half}
      - test: bitwise_not
        case: ["every_value[dtype=i8]", "values[dtype=i16,*]", "values[dtype=i8,*]"]
        reason: *odd

  # For AMD's chips nothing runs, and only the assembly is checked.
  iree_gfx90a: &iree_amdgpu
    suite: suites/tosa_ops/mul_shift.yaml
    backend: iree
    options: {device: gfx90a}
    default: false
    include: ["*"]

  iree_gfx942: {<<: *iree_amdgpu, options: {device: gfx942}}

  iree_gfx1100: {<<: *iree_amdgpu, options: {device: gfx1100}}
