#pragma once

// The error of a tensor relative to the reference's magnitude, independent of the user's tolerance.

#include "tensor/tensor.hpp"

namespace paceline {

struct Deviation {
  double absolute = 0; // the largest error; infinite if a NaN, an infinity or the shape differs
  double scale = 0;    // the reference's largest finite magnitude, ignoring masks such as -1e9
  double share = 0;    // the fraction of elements that differ at all

  double relative() const { return absolute == 0 ? 0 : absolute / scale; }
};

Deviation deviation_of(const Tensor& actual, const Tensor& right);
// Like deviation_of(), but ignores the order of the elements, since a kernel may use a layout of its own.
Deviation unordered_deviation_of(const Tensor& actual, const Tensor& right);

// The machine epsilon of a float type, or 0 for an integer type.
double epsilon_of(const ElementType& type);
bool has_nan(const Tensor& tensor);

// Both leave integer tensors unchanged. nudged() randomly moves each float up or down by at most one ULP.
Tensor with_floats_as(Tensor tensor, const ElementType& type);
Tensor nudged(Tensor tensor, std::uint64_t seed);

} // namespace paceline
