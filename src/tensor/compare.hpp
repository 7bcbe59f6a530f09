#pragma once

#include "tensor/tensor.hpp"

#include <optional>

namespace paceline {

// How far outputs may be from what is expected. A NaN matches only a NaN, and an infinity only itself.
//
// A float passes if |actual - expected| <= atol + rtol * |expected|, or if it is within `ulps`. Giving only
// `ulps` or `cosine` turns the first rule off. Otherwise atol and rtol default by element type, and the
// default atol shrinks for a tensor of small probabilities.
struct Tolerance {
  std::optional<double> atol;
  std::optional<double> rtol;
  std::optional<std::uint64_t> ulps;
  std::optional<double> cosine; // the most that 1 - cos(angle between the tensors) may be

  std::optional<std::uint64_t> int_atol; // for integers, which none of the others applies to

  bool operator==(const Tolerance&) const = default;
};

// If `given` has any float setting, it replaces all the float settings of `usual`. `int_atol` is overridden
// separately.
Tolerance overridden(const Tolerance& usual, const Tolerance& given);

// Why a comparison with some expected values could hardly have failed.
enum class Blindness : std::uint8_t { none, zero_would_match, nothing_finite };

Blindness blindness_of(const Tensor& expected, const ElementType& actual_type, const Tolerance& tolerance);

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
