// An image classifier: convolution, max pooling, convolution, global average, dense layer.
func.func @main(%image: tensor<1x66x66x3xf32>, %filter1: tensor<3x3x3x16xf32>,
                %filter2: tensor<3x3x16x32xf32>, %weights: tensor<32x10xf32>) -> tensor<1x10xf32> {
  %zeros1 = arith.constant dense<0.0> : tensor<1x64x64x16xf32>
  %conv1 = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %filter1 : tensor<1x66x66x3xf32>, tensor<3x3x3x16xf32>)
      outs(%zeros1 : tensor<1x64x64x16xf32>) -> tensor<1x64x64x16xf32>
  %relu1 = arith.maximumf %conv1, %zeros1 : tensor<1x64x64x16xf32>

  %window = tensor.empty() : tensor<2x2xf32>
  %floor = arith.constant dense<0.0> : tensor<1x32x32x16xf32>
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%relu1, %window : tensor<1x64x64x16xf32>, tensor<2x2xf32>)
      outs(%floor : tensor<1x32x32x16xf32>) -> tensor<1x32x32x16xf32>

  %zeros2 = arith.constant dense<0.0> : tensor<1x30x30x32xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%pooled, %filter2 : tensor<1x32x32x16xf32>, tensor<3x3x16x32xf32>)
      outs(%zeros2 : tensor<1x30x30x32xf32>) -> tensor<1x30x30x32xf32>
  %relu2 = arith.maximumf %conv2, %zeros2 : tensor<1x30x30x32xf32>

  %channel_zeros = arith.constant dense<0.0> : tensor<1x32xf32>
  %pixels = arith.constant dense<900.0> : tensor<1x32xf32>
  %sums = linalg.reduce { arith.addf } ins(%relu2 : tensor<1x30x30x32xf32>)
                                       outs(%channel_zeros : tensor<1x32xf32>) dimensions = [1, 2]
  %means = arith.divf %sums, %pixels : tensor<1x32xf32>

  %class_zeros = arith.constant dense<0.0> : tensor<1x10xf32>
  %logits = linalg.matmul ins(%means, %weights : tensor<1x32xf32>, tensor<32x10xf32>)
                          outs(%class_zeros : tensor<1x10xf32>) -> tensor<1x10xf32>
  return %logits : tensor<1x10xf32>
}
