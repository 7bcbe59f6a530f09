#loc3 = loc("stateful-module/model.mlir":4:19)
"builtin.module"() <{sym_name = "module"}> ({
  "util.global"() <{initial_value = dense<0.000000e+00> : tensor<1x4xf32>, is_mutable, sym_name = "state", sym_visibility = "private", type = tensor<1x4xf32>}> : () -> () loc(#loc1)
  "func.func"() <{function_type = (!torch.vtensor<[1,4],f32>) -> !torch.vtensor<[1,4],f32>, sym_name = "step"}> ({
  ^bb0(%arg0: !torch.vtensor<[1,4],f32> loc("stateful-module/model.mlir":4:19)):
    %3 = "torch.constant.int"() <{value = 1 : i64}> : () -> !torch.int loc(#loc4)
    %4 = "torch.vtensor.literal"() <{value = dense_resource<gain> : tensor<4xf32>}> : () -> !torch.vtensor<[4],f32> loc(#loc5)
    %5 = "util.global.load"() <{global = @state}> : () -> tensor<1x4xf32> loc(#loc6)
    %6 = "torch_c.from_builtin_tensor"(%5) : (tensor<1x4xf32>) -> !torch.vtensor<[1,4],f32> loc(#loc7)
    %7 = "torch.aten.mul.Tensor"(%arg0, %4) : (!torch.vtensor<[1,4],f32>, !torch.vtensor<[4],f32>) -> !torch.vtensor<[1,4],f32> loc(#loc8)
    %8 = "torch.aten.add.Tensor"(%7, %6, %3) : (!torch.vtensor<[1,4],f32>, !torch.vtensor<[1,4],f32>, !torch.int) -> !torch.vtensor<[1,4],f32> loc(#loc9)
    %9 = "torch_c.to_builtin_tensor"(%8) : (!torch.vtensor<[1,4],f32>) -> tensor<1x4xf32> loc(#loc10)
    "util.global.store"(%9) <{global = @state}> : (tensor<1x4xf32>) -> () loc(#loc11)
    "func.return"(%8) : (!torch.vtensor<[1,4],f32>) -> () loc(#loc12)
  }) {torch.assume_strict_symbolic_shapes} : () -> () loc(#loc2)
  "func.func"() <{function_type = () -> !torch.vtensor<[1,4],f32>, sym_name = "read"}> ({
    %1 = "util.global.load"() <{global = @state}> : () -> tensor<1x4xf32> loc(#loc14)
    %2 = "torch_c.from_builtin_tensor"(%1) : (tensor<1x4xf32>) -> !torch.vtensor<[1,4],f32> loc(#loc15)
    "func.return"(%2) : (!torch.vtensor<[1,4],f32>) -> () loc(#loc16)
  }) : () -> () loc(#loc13)
  "func.func"() <{function_type = () -> (), sym_name = "reset"}> ({
    %0 = "arith.constant"() <{value = dense<0.000000e+00> : tensor<1x4xf32>}> : () -> tensor<1x4xf32> loc(#loc18)
    "util.global.store"(%0) <{global = @state}> : (tensor<1x4xf32>) -> () loc(#loc19)
    "func.return"() : () -> () loc(#loc20)
  }) : () -> () loc(#loc17)
}) : () -> () loc(#loc)
#loc = loc("stateful-module/model.mlir":2:1)
#loc1 = loc("stateful-module/model.mlir":3:3)
#loc2 = loc("stateful-module/model.mlir":4:3)
#loc4 = loc("stateful-module/model.mlir":5:12)
#loc5 = loc("stateful-module/model.mlir":6:13)
#loc6 = loc("stateful-module/model.mlir":7:10)
#loc7 = loc("stateful-module/model.mlir":8:12)
#loc8 = loc("stateful-module/model.mlir":9:15)
#loc9 = loc("stateful-module/model.mlir":10:12)
#loc10 = loc("stateful-module/model.mlir":11:10)
#loc11 = loc("stateful-module/model.mlir":12:5)
#loc12 = loc("stateful-module/model.mlir":13:5)
#loc13 = loc("stateful-module/model.mlir":15:3)
#loc14 = loc("stateful-module/model.mlir":16:10)
#loc15 = loc("stateful-module/model.mlir":17:10)
#loc16 = loc("stateful-module/model.mlir":18:5)
#loc17 = loc("stateful-module/model.mlir":20:3)
#loc18 = loc("stateful-module/model.mlir":21:10)
#loc19 = loc("stateful-module/model.mlir":22:5)
#loc20 = loc("stateful-module/model.mlir":23:5)

{-#
  dialect_resources: {
    builtin: {
      gain: "0x040000000000803F000000400000404000008040"
    }
  }
#-}

