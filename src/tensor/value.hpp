#pragma once

#include "tensor/slice.hpp"

#include <optional>

namespace paceline {

enum class ValueForm : std::uint8_t {
  scalar,    // 7, 7.5
  literal,   // 2x2xi32=1 2 3 4, 4xf32=1, 4xf32
  random,    // 4xf32=random, 8xi64=random:0..99
  raw_file,  // 4xbf16=@data.bin
  npy_first, // @data.npy
  npy_next,  // +data.npy
  npy_rest,  // *data.npy
  null,      // (null)
  ignored,   // (ignored), for an output that is not checked
};

// An input or an expected output in the syntax of iree-run-module, plus `random`.
struct Value {
  ValueForm form = ValueForm::literal;
  TensorType type;      // for the forms that spell one out
  std::string body;     // the elements, the range, or the file
  bool storage = false; // a leading &: a bare buffer, not a tensor

  std::string entry; // of an archive, as in @data.safetensors::name
  Slice slice;       // of the output that an expected value is for, as in [0, :16]=@rows.npy

  bool names_file() const { return form >= ValueForm::raw_file && form <= ValueForm::npy_rest; }
  bool has_type() const { return form >= ValueForm::literal && form <= ValueForm::raw_file; }
  bool operator==(const Value&) const = default;
};

// Checks everything that can be checked without opening a file.
Result<Value> parse_value(std::string_view text);
std::string to_string(const Value& value);

// Replaces sliced values with (ignored), because IREE's tools can only check a whole output.
std::vector<Value> with_slices_ignored(std::vector<Value> expected);

// The tensor that `elements` spells. One element fills it, and none gives zeros.
Result<Tensor> literal_tensor(const TensorType& type, std::string_view elements);

// `range` is "LOW..HIGH" or empty. Integers include HIGH, and floats do not.
Result<Tensor> random_tensor(const TensorType& type, std::string_view range, std::uint64_t seed);

} // namespace paceline
