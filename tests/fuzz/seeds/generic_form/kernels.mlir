"builtin.module"() ({
  "util.global"() <{initial_value = #hal.device.target<"local", [#hal.executable.target<"vmvx", "vmvx-bytecode-fb", {iree.encoding.resolver = #iree_cpu.vmvx_encoding_resolver<>, ukernels = "none"}>]> : !hal.device, sym_name = "__device_0", sym_visibility = "private", type = !hal.device}> : () -> () loc("out-of-range-index/model.mlir":0:0)
  "flow.executable"() <{sym_name = "lookup_dispatch_0", sym_visibility = "private"}> ({
    "flow.executable.export"() <{function_ref = @lookup_dispatch_0_elementwise_4_i64xf32, sym_name = "lookup_dispatch_0_elementwise_4_i64xf32"}> ({
      %10:3 = "iree_tensor_ext.dispatch.workgroup_count_from_slice"() : () -> (index, index, index) loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
      "flow.return"(%10#0, %10#1, %10#2) : (index, index, index) -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
    }) : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
    "builtin.module"() ({
      "func.func"() <{function_type = (!iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xi64>>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> (), sym_name = "lookup_dispatch_0_elementwise_4_i64xf32"}> ({
      ^bb0(%arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> loc("out-of-range-index/model.mlir":2:1), %arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xi64>> loc("out-of-range-index/model.mlir":2:1), %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>> loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))):
        %4 = "iree_tensor_ext.dispatch.tensor.load"(%arg2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 8>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>) -> tensor<8xf32> loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
        %5 = "iree_tensor_ext.dispatch.tensor.load"(%arg3) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!iree_tensor_ext.dispatch.tensor<readonly:tensor<4xi64>>) -> tensor<4xi64> loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
        %6 = "tensor.empty"() : () -> tensor<4xf32> loc(callsite("out-of-range-index/model.mlir":3:12 at "out-of-range-index/model.mlir":2:1))
        %7 = "linalg.generic"(%5, %6) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
        ^bb0(%arg5: i64 loc(callsite("out-of-range-index/model.mlir":6:8 at "out-of-range-index/model.mlir":2:1)), %arg6: f32 loc(callsite("out-of-range-index/model.mlir":6:18 at "out-of-range-index/model.mlir":2:1))):
          %8 = "arith.index_cast"(%arg5) : (i64) -> index loc(callsite("out-of-range-index/model.mlir":7:10 at "out-of-range-index/model.mlir":2:1))
          %9 = "tensor.extract"(%4, %8) : (tensor<8xf32>, index) -> f32 loc(callsite("out-of-range-index/model.mlir":8:10 at "out-of-range-index/model.mlir":2:1))
          "linalg.yield"(%9) : (f32) -> () loc(callsite("out-of-range-index/model.mlir":9:5 at "out-of-range-index/model.mlir":2:1))
        }) : (tensor<4xi64>, tensor<4xf32>) -> tensor<4xf32> loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
        "iree_tensor_ext.dispatch.tensor.store"(%7, %arg4) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xf32>, !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
        "func.return"() : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
      }) : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
    }) : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
    "flow.executable_end"() : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
  }) : () -> () loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
  "util.func"() <{function_type = (!hal.buffer_view, !hal.buffer_view) -> !hal.buffer_view, sym_name = "lookup"}> ({
  ^bb0(%arg0: !hal.buffer_view loc("out-of-range-index/model.mlir":2:1), %arg1: !hal.buffer_view loc("out-of-range-index/model.mlir":2:1)):
    %0 = "hal.tensor.import"(%arg0) <{name = "input0", operandSegmentSizes = array<i32: 1, 0, 0, 0>, target_encoding = tensor<8xf32>}> : (!hal.buffer_view) -> tensor<8xf32> loc("out-of-range-index/model.mlir":2:1)
    %1 = "hal.tensor.import"(%arg1) <{name = "input1", operandSegmentSizes = array<i32: 1, 0, 0, 0>, target_encoding = tensor<4xi64>}> : (!hal.buffer_view) -> tensor<4xi64> loc("out-of-range-index/model.mlir":2:1)
    %2 = "flow.dispatch"(%0, %1) <{entry_points = [@lookup_dispatch_0::@lookup_dispatch_0_elementwise_4_i64xf32], operandSegmentSizes = array<i32: 0, 2, 0, 0>, tied_operands = [-1 : index]}> : (tensor<8xf32>, tensor<4xi64>) -> tensor<4xf32> loc(callsite("out-of-range-index/model.mlir":4:8 at "out-of-range-index/model.mlir":2:1))
    %3 = "hal.tensor.export"(%2) <{name = "output0", source_encoding = tensor<4xf32>}> : (tensor<4xf32>) -> !hal.buffer_view loc("out-of-range-index/model.mlir":2:1)
    "util.return"(%3) : (!hal.buffer_view) -> () loc("out-of-range-index/model.mlir":2:1)
  }) {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @lookup(%input0: tensor<8xf32>, %input1: tensor<4xi64>) -> (%output0: tensor<4xf32>)"}} : () -> () loc("out-of-range-index/model.mlir":2:1)
}) {stream.affinity.default = #hal.device.affinity<@__device_0>} : () -> () loc("out-of-range-index/model.mlir":0:0)