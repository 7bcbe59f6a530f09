#pragma once

#include "tensor/tensor.hpp"

#include <optional>

namespace paceline {

// What a slice takes of one axis, as in NumPy. A negative number counts from the end.
struct AxisRange {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  bool is_index = false; // only `start`, and the axis is dropped

  bool operator==(const AxisRange&) const = default;
};

// Trailing axes without a range are taken whole.
using Slice = std::vector<AxisRange>;

// "[0, :, 2:-1]".
Result<Slice> parse_slice(std::string_view text);
std::string to_string(const Slice& slice);

// Unlike NumPy, part_of() and with_part() reject an empty or out-of-range slice, which would silently check
// fewer elements than the user wrote.
Result<Tensor> part_of(const Tensor& whole, const Slice& slice);
// `part` has the type that part_of() gives.
Result<Tensor> with_part(Tensor whole, const Slice& slice, const Tensor& part);

} // namespace paceline
