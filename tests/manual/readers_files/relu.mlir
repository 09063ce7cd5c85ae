// Stands for torch-mlir's ReLU: a clamp at the largest finite float.
func.func @main(%arg0: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tosa.clamp %arg0 {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32} : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
