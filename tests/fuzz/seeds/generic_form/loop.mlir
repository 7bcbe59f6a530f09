#loc2 = loc("hang/model.mlir":2:18)
#loc7 = loc("hang/model.mlir":6:19)
#loc10 = loc("hang/model.mlir":10:8)
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<i32>) -> tensor<i32>, sym_name = "count"}> ({
  ^bb0(%arg0: tensor<i32> loc("hang/model.mlir":2:18)):
    %0 = "arith.constant"() <{value = 0 : i32}> : () -> i32 loc(#loc3)
    %1 = "arith.constant"() <{value = 10 : i32}> : () -> i32 loc(#loc4)
    %2 = "tensor.extract"(%arg0) : (tensor<i32>) -> i32 loc(#loc5)
    %3 = "scf.while"(%0) ({
    ^bb0(%arg2: i32 loc("hang/model.mlir":6:19)):
      %6 = "arith.cmpi"(%arg2, %1) <{predicate = 2 : i64}> : (i32, i32) -> i1 loc(#loc8)
      "scf.condition"(%6, %arg2) : (i1, i32) -> () loc(#loc9)
    }, {
    ^bb0(%arg1: i32 loc("hang/model.mlir":10:8)):
      %5 = "arith.addi"(%arg1, %2) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32 loc(#loc11)
      "scf.yield"(%5) : (i32) -> () loc(#loc12)
    }) : (i32) -> i32 loc(#loc6)
    %4 = "tensor.from_elements"(%3) : (i32) -> tensor<i32> loc(#loc13)
    "func.return"(%4) : (tensor<i32>) -> () loc(#loc14)
  }) : () -> () loc(#loc1)
}) : () -> () loc(#loc)
#loc = loc("hang/model.mlir":0:0)
#loc1 = loc("hang/model.mlir":2:1)
#loc3 = loc("hang/model.mlir":3:11)
#loc4 = loc("hang/model.mlir":4:12)
#loc5 = loc("hang/model.mlir":5:8)
#loc6 = loc("hang/model.mlir":6:8)
#loc8 = loc("hang/model.mlir":7:13)
#loc9 = loc("hang/model.mlir":8:5)
#loc11 = loc("hang/model.mlir":11:13)
#loc12 = loc("hang/model.mlir":12:5)
#loc13 = loc("hang/model.mlir":14:8)
#loc14 = loc("hang/model.mlir":15:3)

