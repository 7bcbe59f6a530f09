#pragma once

// How far a tensor is from the right one by its own scale, whatever the user's tolerance.

#include "tensor/tensor.hpp"

namespace paceline {

struct Deviation {
  double absolute = 0; // the largest; infinite if a NaN, an infinity or the shape is out of place
  double scale = 0;    // the largest finite magnitude of the right one, leaving out a mask such as -1e9
  double share = 0;    // of the elements that differ at all

  double relative() const { return absolute == 0 ? 0 : absolute / scale; }
};

Deviation deviation_of(const Tensor& actual, const Tensor& right);
// The same without regard to the order of the elements, which a kernel may have laid out in its own way.
Deviation unordered_deviation_of(const Tensor& actual, const Tensor& right);

// The distance from 1 to the next number. It is 0 for integers.
double epsilon_of(const ElementType& type);
bool has_nan(const Tensor& tensor);

// Both leave integers as they are. The second moves each float by one step at most, up or down.
Tensor with_floats_as(Tensor tensor, const ElementType& type);
Tensor nudged(Tensor tensor, std::uint64_t seed);

} // namespace paceline
