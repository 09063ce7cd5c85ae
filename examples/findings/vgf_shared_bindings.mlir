// Outputs that Arm's ML SDK for Vulkan 0.11.0 puts on a binding that is in use: see docs/findings.md.
// The backend `vgf` works round both faults, so these show only under the SDK's own commands.

func.func @input_is_an_output(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %x, %y : tensor<2xf32>, tensor<2xf32>
}

// -----

func.func @output_twice(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %same = tosa.transpose %y {perms = array<i32: 0>} : (tensor<2xf32>) -> tensor<2xf32>
  return %y, %same : tensor<2xf32>, tensor<2xf32>
}
