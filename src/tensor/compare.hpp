#pragma once

#include "tensor/tensor.hpp"

#include <optional>

namespace paceline {

// How far floats may be from what is expected. Integers must be equal, a NaN matches only a NaN, and an
// infinity only itself.
//
// An element passes if |actual - expected| <= atol + rtol * |expected|, or if it is within `ulps`. Giving
// only `ulps` or `cosine` turns the first rule off; otherwise atol and rtol default by element type.
struct Tolerance {
  std::optional<double> atol;
  std::optional<double> rtol;
  std::optional<std::uint64_t> ulps;
  std::optional<double> cosine; // the most that 1 - cos(angle between the tensors) may be

  bool operator==(const Tolerance&) const = default;
};

enum class Agreement : std::uint8_t { match, other_type, other_values };

struct TensorComparison {
  Agreement agreement = Agreement::match;
  double max_abs_error = 0; // over the finite elements
  std::uint64_t wrong_elements = 0;
  std::string explanation; // empty for a match
};

TensorComparison other_type(const TensorType& actual, const TensorType& expected);

// `expected` may be a wider float than `actual`, as references often are.
TensorComparison compare_tensors(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance);

} // namespace paceline
