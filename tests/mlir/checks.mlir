// Operators with their attributes in braces, as MLIR printed them up to LLVM 22.
#twos = dense<2> : tensor<2xi32>
!pair = tensor<2xi32>

tosa.variable @total = dense<[10.0, 20.0]> : tensor<2xf32>

func.func @pools() {
  %image = util.unfoldable_constant dense<[[[[1], [-7], [3]],  // a brace } in a comment
                                            [[4], [0], [-6]]]]> : tensor<1x2x3x1xi8>
  %most = tosa.max_pool2d %image {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 0, 0>} : (tensor<1x2x3x1xi8>) -> tensor<1x1x2x1xi8>
  check.expect_eq_const(%most, dense<[[[[4], [3]]]]> : tensor<1x1x2x1xi8>) : tensor<1x1x2x1xi8>
  return
}

func.func @clamps_a_type_outside_the_profiles() {
  %x = util.unfoldable_constant dense<[-9, 0x7FFFFFFF]> : !pair
  %y = tosa.clamp %x {min_val = -2 : i32, max_val = 70000 : i32} : (!pair) -> !pair
  %want = arith.constant dense<[-2, 70000]> : !pair
  check.expect_eq(%want, %y) : !pair
  return
}

func.func @rescales() {
  %x = util.unfoldable_constant dense<[200, 3]> : tensor<2xui8>
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> (tensor<1xi8>)
  %y = tosa.rescale %x, %m, %s, %z, %z {scale32 = true, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = true, output_unsigned = false}
      : (tensor<2xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  check.expect_eq_const(%y, dense<[100, 2]> : tensor<2xi8>) : tensor<2xi8>
  return
}

func.func @ignores_nan() {
  %x = flow.tensor.dynamic_constant dense<[0x7FC00000, 1.5]> : tensor<2xf32> -> tensor<?xf32>
  %y = tosa.reduce_max %x {axis = 0 : i32, nan_mode = "IGNORE"} : (tensor<?xf32>) -> tensor<1xf32>
  check.expect_almost_eq_const(%y, dense<1.6> : tensor<1xf32>, atol 0.05, rtol 0.04) : tensor<1xf32>
  return
}

func.func @branches() {
  %take = util.unfoldable_constant dense<false> : tensor<i1>
  %x = util.unfoldable_constant dense<[5, 6]> : !pair
  %never = util.unfoldable_constant 0 : i32
  %y = tosa.cond_if %take : tensor<i1> -> !pair {
    check.expect_true(%never) : i32
    tosa.yield %x : !pair
  } else {
    %two = arith.constant #twos
    %less = tosa.sub %x, %two : (!pair, !pair) -> !pair
    tosa.yield %less : !pair
  }
  check.expect_eq_const(%y, dense<[3, 4]> : !pair) : !pair
  return
}

func.func @loops() {
  %limit = util.unfoldable_constant dense<20> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %start = util.optimization_barrier %one : tensor<i32>
  %end:2 = tosa.while_loop (%n = %start, %steps = %start)
      : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %more = tosa.greater %limit, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%n: tensor<i32>, %steps: tensor<i32>):
    %doubled = func.call @sum(%n, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %next = func.call @sum(%steps, %start) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %doubled, %next : tensor<i32>, tensor<i32>
  }
  check.expect_eq_const(%end#0, dense<32> : tensor<i32>) : tensor<i32>
  check.expect_eq_const(%end#1, dense<6> : tensor<i32>) : tensor<i32>
  return
}

func.func private @sum(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %c = tosa.add %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %c : tensor<i32>
}

func.func @"keeps a \22variable\22"() {
  %before = tosa.variable_read @total : tensor<2xf32>
  %twice = tosa.add %before, %before : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @total, %twice : tensor<2xf32>
  %after = tosa.variable_read @total : tensor<2xf32>
  %grew = tosa.greater %after, %before : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  check.expect_all_true(%grew) : tensor<2xi1>
  check.expect_almost_eq_const(%after, dense<[20.0, 40.0]> : tensor<2xf32>) : tensor<2xf32>
  return
}
