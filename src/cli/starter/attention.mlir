// Scaled dot-product attention with a residual connection: 4 heads, 128 tokens, 64 features.
func.func @main(%queries: tensor<4x128x64xf32>, %keys: tensor<4x128x64xf32>,
                %values: tensor<4x128x64xf32>) -> tensor<4x128x64xf32> {
  %score_zeros = arith.constant dense<0.0> : tensor<4x128x128xf32>
  %value_zeros = arith.constant dense<0.0> : tensor<4x128x64xf32>
  %scale = arith.constant dense<0.125> : tensor<4x128x128xf32>

  %empty = tensor.empty() : tensor<4x64x128xf32>
  %keys_t = linalg.transpose ins(%keys : tensor<4x128x64xf32>) outs(%empty : tensor<4x64x128xf32>) permutation = [0, 2, 1]
  %products = linalg.batch_matmul ins(%queries, %keys_t : tensor<4x128x64xf32>, tensor<4x64x128xf32>)
                                  outs(%score_zeros : tensor<4x128x128xf32>) -> tensor<4x128x128xf32>
  %scores = arith.mulf %products, %scale : tensor<4x128x128xf32>
  %empty_weights = tensor.empty() : tensor<4x128x128xf32>
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<4x128x128xf32>)
                            outs(%empty_weights : tensor<4x128x128xf32>) -> tensor<4x128x128xf32>
  %mixed = linalg.batch_matmul ins(%weights, %values : tensor<4x128x128xf32>, tensor<4x128x64xf32>)
                               outs(%value_zeros : tensor<4x128x64xf32>) -> tensor<4x128x64xf32>
  %result = arith.addf %mixed, %queries : tensor<4x128x64xf32>
  return %result : tensor<4x128x64xf32>
}
