// The block with which a ResNet halves its image. The weights are arguments, so that they can be random.
!image = !torch.vtensor<[1,8,8,8],f32>
!half = !torch.vtensor<[1,8,4,4],f32>
!point = !torch.vtensor<[8,8,1,1],f32>
!window = !torch.vtensor<[8,8,3,3],f32>

func.func @block(%x: !torch.vtensor<[1,8,8,8],f32>, %w0: !torch.vtensor<[8,8,1,1],f32>,
                 %w1: !torch.vtensor<[8,8,1,1],f32>, %w2: !torch.vtensor<[8,8,1,1],f32>,
                 %w3: !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,4,4],f32>
    attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %0 = torch.operator "onnx.Conv"(%x, %w0) : (!image, !point) -> !image loc("stem/conv")
  %1 = torch.operator "onnx.Add"(%0, %x) : (!image, !image) -> !image loc("stem/add")
  %2 = torch.operator "onnx.Relu"(%1) : (!image) -> !image loc("stem/relu")
  %3 = torch.operator "onnx.Conv"(%2, %w1) {torch.onnx.strides = [2 : si64, 2 : si64]}
    : (!image, !point) -> !half loc("shortcut/conv")
  %4 = torch.operator "onnx.Conv"(%2, %w2) : (!image, !point) -> !image loc("branch/conv1")
  %5 = torch.operator "onnx.Relu"(%4) : (!image) -> !image loc("branch/relu")
  %6 = torch.operator "onnx.Conv"(%5, %w3)
    {torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64], torch.onnx.strides = [2 : si64, 2 : si64]}
    : (!image, !window) -> !half loc("branch/conv2")
  %7 = torch.operator "onnx.Add"(%6, %3) : (!half, !half) -> !half loc("join/add")
  %8 = torch.operator "onnx.Relu"(%7) : (!half) -> !half loc("join/relu")
  return %8 : !half
}
