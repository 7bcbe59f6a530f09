// The shape of a language model: `fill` and `append` write into a cache in place, and return the sum of its rows.
// `append_copy` returns a new cache instead, as a model from JAX or ONNX does.
!cache = !torch.vtensor<[6,2],f32>
!row = !torch.vtensor<[1,2],f32>

func.func @fill(%rows: !torch.vtensor<[2,2],f32>, %cache: !torch.tensor<[6,2],f32>) -> !torch.vtensor<[1,2],f32> {
  %zero = torch.constant.int 0
  %one = torch.constant.int 1
  %two = torch.constant.int 2
  %old = torch.copy.to_vtensor %cache : !cache
  %new = torch.aten.slice_scatter %old, %rows, %zero, %zero, %two, %one : !cache, !torch.vtensor<[2,2],f32>, !torch.int, !torch.int, !torch.int, !torch.int -> !cache
  torch.overwrite.tensor.contents %new overwrites %cache : !cache, !torch.tensor<[6,2],f32>
  %first = torch.constant.int 0
  %keep = torch.constant.bool true
  %none = torch.constant.none
  %axes = torch.prim.ListConstruct %first : (!torch.int) -> !torch.list<int>
  %sum = torch.aten.sum.dim_IntList %new, %axes, %keep, %none : !cache, !torch.list<int>, !torch.bool, !torch.none -> !row
  return %sum : !row
}

func.func @append(%row: !torch.vtensor<[1,2],f32>, %position: !torch.vtensor<[1],si64>, %cache: !torch.tensor<[6,2],f32>) -> !torch.vtensor<[1,2],f32> {
  %old = torch.copy.to_vtensor %cache : !cache
  %adds = torch.constant.bool false
  %where = torch.prim.ListConstruct %position : (!torch.vtensor<[1],si64>) -> !torch.list<optional<vtensor>>
  %new = torch.aten.index_put %old, %where, %row, %adds : !cache, !torch.list<optional<vtensor>>, !row, !torch.bool -> !cache
  torch.overwrite.tensor.contents %new overwrites %cache : !cache, !torch.tensor<[6,2],f32>
  %first = torch.constant.int 0
  %keep = torch.constant.bool true
  %none = torch.constant.none
  %axes = torch.prim.ListConstruct %first : (!torch.int) -> !torch.list<int>
  %sum = torch.aten.sum.dim_IntList %new, %axes, %keep, %none : !cache, !torch.list<int>, !torch.bool, !torch.none -> !row
  return %sum : !row
}

func.func @append_copy(%row: !torch.vtensor<[1,2],f32>, %position: !torch.vtensor<[1],si64>, %old: !torch.vtensor<[6,2],f32>) -> (!torch.vtensor<[1,2],f32>, !torch.vtensor<[6,2],f32>) {
  %adds = torch.constant.bool false
  %where = torch.prim.ListConstruct %position : (!torch.vtensor<[1],si64>) -> !torch.list<optional<vtensor>>
  %new = torch.aten.index_put %old, %where, %row, %adds : !cache, !torch.list<optional<vtensor>>, !row, !torch.bool -> !cache
  %first = torch.constant.int 0
  %keep = torch.constant.bool true
  %none = torch.constant.none
  %axes = torch.prim.ListConstruct %first : (!torch.int) -> !torch.list<int>
  %sum = torch.aten.sum.dim_IntList %new, %axes, %keep, %none : !cache, !torch.list<int>, !torch.bool, !torch.none -> !row
  return %sum, %new : !row, !cache
}
