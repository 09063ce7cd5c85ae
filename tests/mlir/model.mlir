!activation = !quant.uniform<i8:f32, 0.05:-3>
!weight = !quant.uniform<i8<-127:127>:f32:0, {0.01, 0.02}>

module @classifier attributes {tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<?x1x2x1xui8> loc("image")) -> tensor<?x4x!activation>
      attributes {tf.entry_function = {inputs = "image", outputs = "scores"}} {
    %0 = "tosa.const"() <{values = dense<"0x00000040"> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = "tosa.const"() <{values = dense_resource<kernel> : tensor<2x1x1x1xi8>}> : () -> tensor<2x1x1x1x!weight>
    %5 = "tosa.const"() <{values = dense<"0x0A000000F6FFFFFF"> : tensor<2xi32>}> : () -> tensor<2xi32>
    %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %7 = "tosa.const_shape"() <{values = dense<[-1, 4]> : tensor<2xindex>}> : () -> !tosa.shape<2>
    %8 = "tosa.rescale"(%arg0, %0, %1, %2, %3) <{input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = true}> : (tensor<?x1x2x1xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x1x2x1x!activation> loc(unknown)
    %9 = "tosa.conv2d"(%8, %4, %5, %3, %3) <{acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x1x!activation>, tensor<2x1x1x1x!weight>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x1x2x2xi32> loc(#conv)
    %10 = "tosa.rescale"(%9, %0, %1, %6, %3) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>, scale32 = true}> : (tensor<?x1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<?x1x2x2x!activation> loc(#conv)
    %11 = "tosa.reshape"(%10, %7) : (tensor<?x1x2x2x!activation>, !tosa.shape<2>) -> tensor<?x4x!activation>
    return %11 : tensor<?x4x!activation>
  }
}
#source = loc("net.py":12:8)
#conv = loc("stem/conv"(#source))

{-#
  dialect_resources: {
    builtin: {
      kernel: "0x0100000002FF"
    }
  }
#-}
